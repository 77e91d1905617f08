"""What all figures share: their colours, and that words in them stay text."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure

# The first six are Okabe and Ito's, which colour-blind readers can tell apart. All show on black and white.
COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #8a63d2 #a07d3a #999999 #8aa800 #e0405a"
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "text.usetex": False, "font.size": 9}


@contextmanager
def svg_style(name: str) -> Iterator[None]:
    # A fixed salt gives the same ids, and so the same file, every time.
    with matplotlib.rc_context({**_STYLE, "svg.hashsalt": name}), warnings.catch_warnings():  # type: ignore[dict-item]
        # The viewer's fonts draw the words, so it does not matter that matplotlib's lack some.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def svg_of(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + text.getvalue().partition("<svg")[2]
