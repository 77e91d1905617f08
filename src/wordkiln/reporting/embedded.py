"""What an offline page carries inside itself: its script, and data that the script unpacks."""

import base64
import gzip
import hashlib
import json
from collections.abc import Sequence
from typing import Any

from wordkiln.arrays import Ints
from wordkiln.reporting.templating import source_of

# They take about 1 MB of a page.
_MOST_WORDS = 200_000


def page_script(name: str) -> dict[str, str]:
    """The script after what all pages share, and the hash by which the page allows it and no other."""
    script = source_of("words.js") + source_of(name)
    digest = hashlib.sha256(script.encode()).digest()
    return {"script": script, "script_hash": base64.b64encode(digest).decode()}


def compressed(value: Any) -> str:
    """JSON, in the form that `unpacked` in words.js reads."""
    text = json.dumps(value, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def compressed_vocabulary(words: Sequence[str], counts: Ints | None = None) -> str:
    """The first words, by which a page tells a rare word from a misspelling."""
    return compressed(
        {
            "words": list(words[:_MOST_WORDS]),
            "counts": None if counts is None else counts[:_MOST_WORDS].tolist(),
            "isWhole": 0 < len(words) <= _MOST_WORDS,
        }
    )
