"""Gives each document of a trend its period, its group and its independent unit."""

import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.design.unit_fields import coarsest_units
from wordkiln.analysis.design.units import Units, find_units
from wordkiln.arrays import Flags, Ints
from wordkiln.errors import InputError, SettingsError
from wordkiln.pipeline.corpus.fields import NO_VALUE, Field
from wordkiln.pipeline.corpus.groups import NO_GROUP, GivenGroups, group_documents
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.reader import Corpus

MOST_PERIODS = 5_000
_ERAS = 20


class Timeline(NamedTuple):
    over: Field
    # For each document.
    units: Ints
    # By group, which documents are in it and have a time. Without groups, the one name is None.
    members: dict[str | None, Flags]
    notes: list[str]


def timeline_of(
    corpus: Corpus, index: Index, over: str, by: str | None, group: GivenGroups | None, unit: str | None
) -> Timeline:
    field, has_text = _time_field(corpus, over), index.document_sizes > 0
    names: list[str | None] = [None]
    groups: Ints = np.zeros(len(has_text), np.int64)
    if by or group:
        found = group_documents(corpus, by, group)
        names, groups = list(found.names), found.of_document
    is_undated = has_text & (groups != NO_GROUP) & (field.of_document == NO_VALUE)
    groups = np.where(has_text & ~is_undated, groups, NO_GROUP)
    members = {name: groups == number for number, name in enumerate(names)}
    for name in (name for name, is_member in members.items() if not is_member.any()):
        raise InputError(f"The group {name!r} has no text with a value of {field.name}. Give other groups.")

    if unit:
        units = find_units(corpus, index, groups, None, unit)
    else:
        units = _default_units(corpus, index, field, groups, corpus.field(by) if by else None)
    of_document = np.zeros(len(groups), np.int64)
    of_document[units.spans.documents] = units.spans.units
    notes = [f"The independent unit is {units.phrase}: {units.count:,} in all.", *units.notes]
    if is_undated.any():
        notes.append(f"Documents with no {field.name} are left out. There are {is_undated.sum():,}.")
    return Timeline(field, of_document, members, notes)


def _time_field(corpus: Corpus, name: str) -> Field:
    field = corpus.field(name)
    if len(field.numbers) < 2:
        raise InputError(
            f"--over {name}: the documents have fewer than two values of it. Give another field."
        )
    if len(field.numbers) > MOST_PERIODS:
        remedy = f"Give --over {name}:month or {name}:year" if field.is_date else "Give a coarser field"
        raise SettingsError(
            f"--over {name}: has {len(field.values):,} values, and the limit is {MOST_PERIODS:,}. {remedy}."
        )
    return field


def _default_units(corpus: Corpus, index: Index, over: Field, groups: Ints, by: Field | None) -> Units:
    # The periods are what is followed. As units, they would hide how much a period's own documents differ.
    others = copy.copy(corpus)
    fields = {name: column for name, column in corpus.documents.fields.items() if name != over.name}
    others.documents = replace(corpus.documents, fields=fields)
    documents = np.flatnonzero(groups != NO_GROUP)
    found = coarsest_units(others, documents, groups[documents], by)
    if found and 2 * found.count <= len(documents):
        return find_units(others, index, groups, by, None)
    # Vocabulary drifts, so all neighbours would seem to depend on each other, except within an era.
    eras = over.of_document.astype(np.int64) * _ERAS // len(over.values)
    units = find_units(
        others, index, np.where(groups == NO_GROUP, NO_GROUP, groups * _ERAS + eras), None, None
    )
    if units.name == "stretch":
        # Other periods show how documents differ, which the stretches of one could not.
        return find_units(corpus, index, groups, None, "document")
    if units.name in ("document", "block") and units.notes:
        # Even the longest blocks resemble their neighbours, which leaves the periods themselves.
        return find_units(corpus, index, groups, None, over.name)
    return units
