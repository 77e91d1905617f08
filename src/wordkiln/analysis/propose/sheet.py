"""Writes the review sheet, so that a spreadsheet opens it as it was meant."""

import re
from collections.abc import Iterable, Iterator, Sequence

from wordkiln.analysis.propose.examples import EXAMPLES
from wordkiln.analysis.propose.proposals import HYPERNYMS, Proposal, Suggestion
from wordkiln.formats.spreadsheets import guarded

HYPERNYM_COLUMNS = [f"hypernym_{number}" for number in range(1, HYPERNYMS + 1)]
EXAMPLE_COLUMNS = [f"example_{number}" for number in range(1, EXAMPLES + 1)]
COLUMNS = [
    *("word", "pos", "count", "kind", "respelling_of", "confidence", "accept"),
    *HYPERNYM_COLUMNS,
    "synset",
    *EXAMPLE_COLUMNS,
    "definition",
]
# LibreOffice cuts at commas and semicolons as well as tabs, unless it is told not to.
_NEEDS_QUOTES = re.compile('[\t,;"]')


def sheet_lines(proposals: Iterable[Proposal], delimiter: str) -> Iterator[str]:
    # Without a byte order mark, Excel does not take the file for UTF-8.
    yield "\ufeff" + _line(COLUMNS, delimiter)
    for each in proposals:
        cells = {
            "word": each.word,
            "pos": each.part_of_speech,
            "count": str(each.count),
            "kind": each.kind,
            "respelling_of": each.respelling_of or "",
            # With three decimals, it would be read as thousands where the comma is the decimal mark.
            "confidence": "" if each.confidence is None else f"{each.confidence:.2f}",
            "synset": _described(each.synset) if each.synset else "",
            **dict(zip(HYPERNYM_COLUMNS, map(_described, each.hypernyms), strict=False)),
            **dict(zip(EXAMPLE_COLUMNS, each.examples, strict=False)),
        }
        yield _line([cells.get(name, "") for name in COLUMNS], delimiter)


def _described(suggestion: Suggestion) -> str:
    """Such as `dog, domestic dog (31%): a member of the genus Canis [02086723-n]`."""
    synset, probability = suggestion
    words = ", ".join(synset.lemmas).replace("_", " ")
    share = "" if probability is None else f" ({probability:.0%})"
    return f"{words}{share}: {synset.definition} [{synset.id}]"


def _line(cells: Sequence[str], delimiter: str) -> str:
    return delimiter.join(map(_as_text, cells)) + "\n"


def _as_text(cell: str) -> str:
    cell = guarded(cell)
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
