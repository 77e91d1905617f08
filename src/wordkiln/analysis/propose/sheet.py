"""Writes the review sheet, so that a spreadsheet opens it as it was meant."""

from collections.abc import Iterable

from wordkiln.analysis.propose.examples import EXAMPLES
from wordkiln.analysis.propose.proposals import HYPERNYMS, Proposal, Suggestion
from wordkiln.formats.result_tables import Cell, Table, as_csv

HYPERNYM_COLUMNS = [f"hypernym_{number}" for number in range(1, HYPERNYMS + 1)]
EXAMPLE_COLUMNS = [f"example_{number}" for number in range(1, EXAMPLES + 1)]
COLUMNS = [
    *("word", "pos", "count", "kind", "respelling_of", "confidence", "accept"),
    *HYPERNYM_COLUMNS,
    "synset",
    *EXAMPLE_COLUMNS,
    "definition",
]


def sheet_text(proposals: Iterable[Proposal], delimiter: str) -> str:
    # Without a byte order mark, Excel does not take the file for UTF-8.
    return "\ufeff" + as_csv(Table(COLUMNS, list(map(_row, proposals))), delimiter)


def _row(proposal: Proposal) -> list[Cell]:
    cells: dict[str, Cell] = {
        "word": proposal.word,
        "pos": proposal.part_of_speech,
        "count": proposal.count,
        "kind": proposal.kind,
        "respelling_of": proposal.respelling_of,
        # With three decimals, it would be read as thousands where the comma is the decimal mark.
        "confidence": None if proposal.confidence is None else f"{proposal.confidence:.2f}",
        "synset": proposal.synset and _described(proposal.synset),
        **dict(zip(HYPERNYM_COLUMNS, map(_described, proposal.hypernyms), strict=False)),
        **dict(zip(EXAMPLE_COLUMNS, proposal.examples, strict=False)),
    }
    return [cells.get(name) for name in COLUMNS]


def _described(suggestion: Suggestion) -> str:
    """Such as `dog, domestic dog (31%): a member of the genus Canis [02086723-n]`."""
    synset, probability = suggestion
    words = ", ".join(synset.lemmas).replace("_", " ")
    share = "" if probability is None else f" ({probability:.0%})"
    return f"{words}{share}: {synset.definition} [{synset.id}]"
