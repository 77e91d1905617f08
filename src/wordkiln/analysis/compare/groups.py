"""Puts documents into groups: by globs over their files, or by the values or ranges of a kept field."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from wordkiln.analysis.compare.documents import EncodedDocuments
from wordkiln.analysis.compare.frequencies import NO_GROUP
from wordkiln.analysis.compare.results import Group
from wordkiln.arrays import Flags, Ints
from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.tables import as_number, is_number

MOST_GROUPS = 40
# Ten documents against ten can be split in 184,756 ways, which a test of thousands of words needs.
LEAST_DOCUMENTS, LEAST_TOKENS = 10, 10_000
_DATE = re.compile(r"\d{4}-\d\d.*")
_YEARS = re.compile(r"(\d{4})[-–](\d{4})")

GivenGroups = Mapping[str, str | Sequence[str]] | Sequence[str] | str


class Assignment(NamedTuple):
    groups: list[Group]
    # For each document, its place in `groups`, or `NO_GROUP`.
    of_document: Ints
    # Whether the groups follow each other, as periods do.
    is_ordered: bool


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

    def assign(self, documents: EncodedDocuments) -> Assignment:
        """Refuses groups that overlap, or that are too small to be compared."""
        names, of_document, is_ordered = self.sort(documents)
        groups = [self._measured(name, documents, of_document == number) for number, name in enumerate(names)]
        return Assignment(groups, of_document, is_ordered)

    def sort(self, documents: EncodedDocuments) -> tuple[list[str], Ints, bool]:
        """The groups' names, each document's group, and whether they are ordered, whatever their sizes."""
        labels = documents.values if self.field else documents.sources
        members = self._members(labels.table)
        is_ordered = all(name[0].isdigit() for name in members)
        if self.field and all(_is_time(value) for values in members.values() for value in values):
            members = dict(sorted(members.items(), key=lambda group: min(map(_time_order, group[1]))))
            is_ordered = True
        names, group_of_label = list(members), dict.fromkeys(labels.table, NO_GROUP)
        for number, name in enumerate(names):
            for label in members[name]:
                if group_of_label[label] != NO_GROUP:
                    raise SettingsError(
                        f"{label}: is in both {names[group_of_label[label]]!r} and {name!r}. "
                        "Give groups that do not overlap."
                    )
                group_of_label[label] = number
        return names, np.array(list(group_of_label.values()))[labels.ids], is_ordered

    def _members(self, labels: list[str]) -> dict[str, list[str]]:
        if not self.patterns:
            return self._a_group_for_each(labels)
        matching: Callable[[str], list[str]] = partial(
            _matching_values if self.field else _matching_files, labels
        )
        for name, patterns in self.patterns.items():
            for pattern in patterns:
                if not matching(pattern):
                    what = f"value of {self.field}" if self.field else "file of the run"
                    raise SettingsError(
                        f"--group {name}={pattern}: matches no {what}. One of those is {max(labels)!r}."
                    )
        return {
            name: list(dict.fromkeys(label for pattern in patterns for label in matching(pattern)))
            for name, patterns in self.patterns.items()
        }

    def _a_group_for_each(self, labels: list[str]) -> dict[str, list[str]]:
        values = sorted(filter(None, labels))
        if len(values) < 2:
            raise InputError(
                f"--by {self.field}: the run has fewer than two values of it. Give another field."
            )
        if len(values) > MOST_GROUPS:
            raise SettingsError(
                f"--by {self.field}: has {len(values):,} values, and at most {MOST_GROUPS} groups can be "
                "compared. Join them in ranges, as in --group 1990s=1990..1999."
            )
        return {value: [value] for value in values}

    def _measured(self, name: str, documents: EncodedDocuments, is_member: Flags) -> Group:
        tokens = documents.tokens[is_member]
        _, distinct = np.unique(documents.hashes[is_member], return_index=True)
        copies = (
            f", not counting {len(tokens) - len(distinct):,} copies" if len(distinct) < len(tokens) else ""
        )
        enlarge = (
            "Join values in a range, as in --group 1990s=1990..1999" if self.field else "Give it more files"
        )
        if len(distinct) < LEAST_DOCUMENTS:
            raise InputError(
                f"The group {name!r} has too few documents: {len(distinct)}{copies}, and a comparison needs "
                f"{LEAST_DOCUMENTS} to tell a group's habits from one text's.\n{enlarge}. If one file holds "
                "many texts, run them as separate files, or as rows of JSON Lines or CSV."
            )
        if tokens[distinct].sum() < LEAST_TOKENS:
            raise InputError(
                f"The group {name!r} has too little text: {tokens[distinct].sum():,} tokens{copies}, and a "
                f"comparison needs {LEAST_TOKENS:,}. {enlarge}."
            )
        return Group(name, len(tokens), len(tokens) - len(distinct), int(tokens.sum()))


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


def _matching_files(files: list[str], glob: str) -> list[str]:
    """The glob matches the end of a file's path, or of a folder's that does not hold every file."""
    pattern = Path(glob).parts
    if ".." in pattern or pattern[:1] == ("~",):
        pattern = Path(os.path.normpath(Path(glob).expanduser().absolute())).parts
    paths = [Path(file).parts for file in files]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))))

    def matches(parts: tuple[str, ...]) -> bool:
        ends = range(min(shared + 1, len(parts)), len(parts) + 1)
        return bool(pattern) and any(_ends_with(parts[:end], pattern) for end in ends)

    return [file for file, parts in zip(files, paths, strict=True) if matches(parts)]


def _ends_with(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if not pattern:
        return True
    if pattern[-1] == "**":
        return any(_ends_with(parts[:end], pattern[:-1]) for end in range(len(parts) + 1))
    if not parts or not (parts[-1] == pattern[-1] or fnmatchcase(parts[-1], pattern[-1])):
        return False
    return _ends_with(parts[:-1], pattern[:-1])


def _matching_values(values: list[str], pattern: str) -> list[str]:
    """The pattern is a value, or a list with commas of values, globs and ranges."""
    if pattern in values:
        return [pattern]
    parts = [part.strip() for part in pattern.split(",")]
    return [value for value in values if value and any(_has_value(part, value) for part in parts)]


def _has_value(pattern: str, value: str) -> bool:
    if value == pattern or fnmatchcase(value, pattern):
        return True
    if years := _YEARS.fullmatch(pattern):
        pattern = "..".join(years.groups())
    low, dots, high = (part.strip() for part in pattern.partition(".."))
    if not dots:
        # A number also stands for the same number with decimals, and a year or month for its dates.
        if not _is_time(pattern):
            return False
        high = low
    bounds = list(filter(None, (low, high)))
    if all(map(is_number, [value, *bounds])):
        return as_number(low or value) <= as_number(value) <= as_number(high or value)
    if any(map(_is_time, bounds)) and not _DATE.fullmatch(value):
        return False
    return low <= value and value[: len(high)] <= high


def _is_time(value: str) -> bool:
    return is_number(value) or bool(_DATE.fullmatch(value))


def _time_order(value: str) -> tuple[float, str]:
    return as_number(value if is_number(value) else value[:4]), value
