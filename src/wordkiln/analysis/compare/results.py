"""What a comparison says of its groups and its words."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

# The version of comparison.json. Raise it too when the same run and groups would give other results.
FORMAT_VERSION = 2
JSON, TABLE, PAGE = "comparison.json", "comparison.csv", "comparison.html"


@dataclass(frozen=True)
class Group:
    name: str
    documents: int
    # Those of its documents that repeat another word for word.
    copies: int
    tokens: int


@dataclass(frozen=True)
class GroupUsage:
    """How one group uses a word. If the group has too little of the word, there is only the count."""

    count: int
    # The documents that the test drew.
    witnesses: int
    # From the first group that has enough of the word. In ordered groups, this is the word's path.
    shift: float | None
    neighbors: list[str]
    contexts: list[str]
    sentence: str | None
    # The id, title or file that the sentence is from.
    document: str | None


@dataclass(frozen=True)
class WordShift:
    word: str
    # Between the two groups that differ most, beyond chance. Two unrelated words are about 1 apart.
    shift: float
    p_value: float
    # The least false discovery rate at which the word is significant.
    q_value: float
    significant: bool
    # If it would be significant but for its uses beside another word that has changed, that word.
    echo_of: str | None
    groups: dict[str, GroupUsage]

    @property
    def ends(self) -> tuple[str, str]:
        """The first group that has enough of the word, and the one that is furthest from it."""
        shifts = {name: usage.shift for name, usage in self.groups.items() if usage.shift is not None}
        first, *others = shifts
        return first, max(others, key=shifts.__getitem__)


@dataclass(frozen=True, repr=False)
class Comparison:
    """The words are in order: the significant ones first, and the largest shift first."""

    groups: list[Group]
    is_ordered: bool
    min_count: int
    words: list[WordShift]
    # Holds the table, the JSON and the page.
    folder: Path

    @property
    def significant(self) -> list[WordShift]:
        return [row for row in self.words if row.significant]

    @property
    def summary(self) -> str:
        names = [group.name for group in self.groups]
        return (
            f"{len(self.significant):,} of {len(self.words):,} words are used differently in "
            f"{', '.join(names[:-1])} and {names[-1]}"
        )

    def __getitem__(self, word: str) -> WordShift:
        for row in self.words:
            if row.word == word:
                return row
        raise KeyError(f"{word!r} was not tested: fewer than two groups have enough of it.")

    def __iter__(self) -> Iterator[WordShift]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Comparison: {self.summary}>"


def rows_as_json(rows: Sequence[WordShift]) -> str:
    """A list with a word a line."""
    return "[\n" + ",\n".join(json.dumps(row, default=vars) for row in rows) + "\n]"
