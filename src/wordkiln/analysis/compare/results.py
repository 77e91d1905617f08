"""What a comparison says of its groups and its words."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

# The version of comparison.json. Raise it too when the same run and groups would give other results.
FORMAT_VERSION = 4
JSON, TABLE, PAGE = "comparison.json", "comparison.csv", "comparison.html"
_MOST_NAMED_GROUPS = 5


@dataclass(frozen=True)
class Group:
    name: str
    documents: int
    # Those of its documents that repeat another word for word. For chosen words, they are not counted.
    copies: int | None
    tokens: int
    # Those that the test takes to be independent.
    units: int


@dataclass(frozen=True)
class GroupUsage:
    """How one group uses a word. If the group has too little of the word, there is only the count."""

    count: int
    # The units that the test drew.
    witnesses: int
    # From the first group that has enough of the word. In ordered groups, this is the word's path.
    shift: float | None
    low: float | None
    high: float | None
    neighbors: list[str]
    contexts: list[str]
    sentence: str | None
    # The id, title or file that the sentence is from, and that document's fields.
    document: str | None
    fields: dict[str, Any] | None


@dataclass(frozen=True)
class WordShift:
    word: str
    # Between the two groups that differ most, beyond chance. Two unrelated words are about 1 apart.
    shift: float
    # Its 95% interval.
    low: float
    high: float
    p_value: float
    # Whether no permutation differed as much, so that the p-value and the q-value are only upper bounds.
    p_is_bound: bool
    # The least false discovery rate at which the word is significant.
    q_value: float
    significant: bool
    # If it would be significant but for its uses beside another word that has changed, that word.
    echo_of: str | None
    groups: dict[str, GroupUsage]
    # The two groups that the shift is between.
    ends: tuple[str, str]

    @property
    def interval(self) -> str:
        return f"{self.low:.2f} to {self.high:.2f}"

    @property
    def shown_p_value(self) -> str:
        return f"{'< ' * self.p_is_bound}{self.p_value:.2g}"


@dataclass(frozen=True)
class UntestedWord:
    word: str
    reason: str
    # By group.
    counts: dict[str, int]


@dataclass(frozen=True, repr=False)
class Comparison:
    """The words are in order: the significant ones first, and the largest shift first."""

    groups: list[Group]
    is_ordered: bool
    min_count: int
    # A field's name, "document", "stretch" or "block".
    unit: str
    controls: list[str]
    # Sentences on the units, on what the test did and could have found, and on what it left out.
    notes: list[str]
    words: list[WordShift]
    # The chosen words that could not be tested or, if none were chosen, those that only one group has.
    untested: list[UntestedWord]
    # Holds the table, the JSON and the page. For chosen words, there is one only if it was asked for.
    folder: Path | None

    @property
    def significant(self) -> list[WordShift]:
        return [row for row in self.words if row.significant]

    @property
    def summary(self) -> str:
        names = [group.name for group in self.groups]
        groups = f"{', '.join(names[:-1])} and {names[-1]}"
        if len(names) > _MOST_NAMED_GROUPS:
            periods = f"periods, from {names[0]} to {names[-1]}"
            groups = f"{len(names)} {periods if self.is_ordered else 'groups'}"
        found = f"{len(self.significant):,} of {len(self.words):,} words"
        return f"{found} are found to be used differently in {groups}"

    def __getitem__(self, word: str) -> WordShift:
        for row in self.words:
            if row.word == word:
                return row
        for each in self.untested:
            if each.word == word:
                raise KeyError(f"{word!r} was not tested: {each.reason}")
        raise KeyError(f"{word!r} was not tested. To learn why, give word={word!r}.")

    def __iter__(self) -> Iterator[WordShift]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Comparison: {self.summary}>"


def rows_as_json(rows: Sequence[WordShift], untested: Sequence[UntestedWord] = ()) -> str:
    """A list with a word a line. One that was not tested has its reason, and null for the figures."""
    blank = dict.fromkeys(field.name for field in fields(WordShift)) | {"significant": False}
    lines = [*rows, *(blank | vars(each) for each in untested)]
    return "[\n" + ",\n".join(json.dumps(line, default=vars) for line in lines) + "\n]"
