"""Writes the review sheet, so that a spreadsheet opens it as it was meant."""

from collections.abc import Sequence

from wordkiln.analysis.propose.examples import EXAMPLES
from wordkiln.analysis.propose.results import HYPERNYMS, Proposal
from wordkiln.formats.result_tables import Cell, Table, as_csv
from wordkiln.models.wordnet.synsets import Synset

HYPERNYM_COLUMNS = [f"hypernym_{number}" for number in range(1, HYPERNYMS + 1)]
BASELINE_COLUMNS = ["by_head", "by_neighbor"]
EXAMPLE_COLUMNS = [f"example_{number}" for number in range(1, EXAMPLES + 1)]
_COLUMNS = [
    *(
        "word",
        "pos",
        "count",
        "kind",
        "rank",
        "entry",
        "respelling_of",
        "known_sense",
        "confidence",
        "accept",
    ),
    *HYPERNYM_COLUMNS,
    *BASELINE_COLUMNS,
    "synset",
    *EXAMPLE_COLUMNS,
    "definition",
]


def sheet_text(proposals: Sequence[Proposal], delimiter: str) -> str:
    unused = "respelling_of" if any(each.known_sense for each in proposals) else "known_sense"
    columns = [name for name in _COLUMNS if name != unused]
    rows = [[cells.get(name) for name in columns] for cells in map(_cells, proposals)]
    # Without a byte order mark, Excel does not take the file for UTF-8.
    return "\ufeff" + as_csv(Table(columns, rows), delimiter)


def _cells(proposal: Proposal) -> dict[str, Cell]:
    hypernyms = [_described(each.synset) for each in proposal.hypernyms]
    return {
        "word": proposal.word,
        "pos": proposal.part_of_speech,
        "count": proposal.count,
        "kind": proposal.kind,
        "rank": proposal.rank,
        "entry": proposal.entry,
        "respelling_of": proposal.respelling_of,
        "known_sense": _described(proposal.known_sense),
        # With three decimals, it would be read as thousands where the comma is the decimal mark.
        "confidence": None if proposal.confidence is None else f"{proposal.confidence:.2f}",
        "by_head": _described(proposal.by_head),
        "by_neighbor": _described(proposal.by_neighbor),
        "synset": _described(proposal.synset.synset) if proposal.synset else None,
        **dict(zip(HYPERNYM_COLUMNS, hypernyms, strict=False)),
        **dict(zip(EXAMPLE_COLUMNS, proposal.examples, strict=False)),
    }


def _described(synset: Synset | None) -> str | None:
    """Such as `dog, domestic dog: a member of the genus Canis [02086723-n]`."""
    if synset is None:
        return None
    return f"{', '.join(synset.lemmas).replace('_', ' ')}: {synset.definition} [{synset.id}]"
