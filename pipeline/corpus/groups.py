"""Puts documents into groups: by globs over their files, or by the values or ranges of a field."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from wordkiln.arrays import Flags, Ints
from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.dates import read_date
from wordkiln.formats.tables import is_number

from .conditions import matching
from .fields import Field
from .reader import Corpus

MOST_GROUPS = 40
# The group of a document that is in none.
NO_GROUP = -1

GivenGroups = Mapping[str, str | Sequence[str]] | Sequence[str] | str


class Groups(NamedTuple):
    names: list[str]
    # For each document, its place in `names`. It is `NO_GROUP` also for one that is not selected.
    of_document: Ints
    # Whether the groups follow each other, as periods do.
    is_ordered: bool


def group_documents(corpus: Corpus, by: str | None = None, group: GivenGroups | None = None) -> Groups:
    """The groups that `--by` and `--group` ask for, whatever their sizes."""
    return Grouping.of(group, by).groups(corpus)


@dataclass(frozen=True)
class Grouping:
    # By group, its globs or, with a field, its values. With a field and no patterns, each value is a group.
    patterns: dict[str, list[str]]
    field: str | None

    @classmethod
    def of(cls, given: GivenGroups | None, field: str | None) -> Self:
        patterns = _patterns(given or [], has_field=field is not None)
        if len(patterns) == 1 or not (patterns or field):
            raise SettingsError("A comparison needs two groups. Give --group NAME=GLOB twice, or --by FIELD.")
        if len(patterns) > MOST_GROUPS:
            raise SettingsError(f"{len(patterns)} groups are too many. Give at most {MOST_GROUPS}.")
        return cls(patterns, field)

    def groups(self, corpus: Corpus) -> Groups:
        return self.sort(corpus.field(self.field) if self.field else corpus.documents.files)

    def sort(self, field: Field) -> Groups:
        """By the values of the grouping's field, or else of the documents' files. Groups may not overlap."""
        members = self._members(field) if self.patterns else self._a_group_for_each(field)
        is_ordered = all(name[0].isdigit() for name in members)
        grouped = (field.labels[at] for places in members.values() for at in places)
        if field.is_ordered or (self.field and all(is_number(text) or read_date(text) for text in grouped)):
            members, is_ordered = dict(sorted(members.items(), key=lambda group: group[1][0])), True
        # The last place is for the documents that have no value.
        names, group_of_value = list(members), np.full(len(field.values) + 1, NO_GROUP)
        for number, (name, places) in enumerate(members.items()):
            for taken in places[group_of_value[places] != NO_GROUP]:
                raise SettingsError(
                    f"{field.labels[taken]}: is in both {names[group_of_value[taken]]!r} and {name!r}. "
                    "Give groups that do not overlap."
                )
            group_of_value[places] = number
        return Groups(names, group_of_value[field.of_document], is_ordered)

    def _members(self, field: Field) -> dict[str, Ints]:
        """By group, the places of its values."""
        return {
            name: np.flatnonzero(np.any([self._matching(field, name, each) for each in patterns], axis=0))
            for name, patterns in self.patterns.items()
        }

    def _matching(self, field: Field, name: str, pattern: str) -> Flags:
        found = matching(field, pattern) if self.field else _matching_files(field.labels, pattern)
        if not found.any():
            what = f"value of {self.field}" if self.field else "file of the run"
            example = f" One of those is {field.labels[-1]!r}." if field.labels else ""
            raise SettingsError(f"--group {name}={pattern}: matches no {what}.{example}")
        return found

    def _a_group_for_each(self, field: Field) -> dict[str, Ints]:
        if len(field.values) < 2:
            raise InputError(
                f"--by {self.field}: the run has fewer than two values of it. Give another field."
            )
        if len(field.values) > MOST_GROUPS:
            whole = field.name.partition(":")[0]
            periods = f" Dates and years can go --by {whole}:decade." if field.is_ordered else ""
            raise SettingsError(
                f"--by {self.field}: has {len(field.values):,} values, and at most {MOST_GROUPS} groups can "
                f"be compared. Join them in ranges, as in --group 1990s=1990..1999.{periods}"
            )
        return {label: np.array([at]) for at, label in enumerate(field.labels)}


def _patterns(given: GivenGroups, has_field: bool) -> dict[str, list[str]]:
    """A name that is given twice has both patterns. A value or a range may be its own name."""
    pairs: list[tuple[object, object]] = []
    if isinstance(given, Mapping):
        for key, value in given.items():
            pairs += [(key, each) for each in (value if isinstance(value, list | tuple) else [value])]
    else:
        for text in [given] if isinstance(given, str) else given:
            name, equals, pattern = text.partition("=")
            pairs.append((name, name if has_field and not equals else pattern))
    patterns: dict[str, list[str]] = {}
    for name, pattern in ((str(name).strip(), str(pattern)) for name, pattern in pairs):
        if not name or not pattern:
            example = (
                "NAME=VALUES, such as 1990s=1990..1999" if has_field else "NAME=GLOB, such as 'news=news/*'"
            )
            raise SettingsError(f"--group {name or '='}{pattern}: give {example}.")
        patterns.setdefault(name, []).append(pattern)
    return patterns


def _matching_files(files: list[str], glob: str) -> Flags:
    """The glob matches the end of a file's path, or of a folder's that does not hold every file."""
    pattern = Path(glob).parts
    if ".." in pattern or pattern[:1] == ("~",):
        pattern = Path(os.path.normpath(Path(glob).expanduser().absolute())).parts
    paths = [Path(file).parts for file in files]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))))

    def matches(parts: tuple[str, ...]) -> bool:
        ends = range(min(shared + 1, len(parts)), len(parts) + 1)
        return bool(pattern) and any(_ends_with(parts[:end], pattern) for end in ends)

    return np.array(list(map(matches, paths)), np.bool_)


def _ends_with(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if not pattern:
        return True
    if pattern[-1] == "**":
        return any(_ends_with(parts[:end], pattern[:-1]) for end in range(len(parts) + 1))
    if not parts or not (parts[-1] == pattern[-1] or fnmatchcase(parts[-1], pattern[-1])):
        return False
    return _ends_with(parts[:-1], pattern[:-1])
