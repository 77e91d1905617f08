"""Finds the field, such as the author, whose values are the independent units of a comparison."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.pipeline.corpus.documents import distinct_rows
from wordkiln.pipeline.corpus.fields import NO_VALUE, Field
from wordkiln.pipeline.corpus.reader import Corpus

# With fewer units in a group, little can be found. Units that may be an accident must be as many.
ENOUGH_UNITS = 10
# One senator who changed sides must not turn all the others back into independent rows.
_MOST_IN_SEVERAL_GROUPS = 0.1
# A few equal numbers, such as two lengths, fall into one group by chance.
_LEAST_TIES_OF_NUMBERS = 8


@dataclass(frozen=True)
class FieldUnits:
    """A unit for each value in each group, and one for each document that has no value."""

    field: Field
    # For each of the compared documents.
    units: Ints
    count: int
    # The number of values that are in several groups, and of documents that have none.
    divided: int
    missing: int


def units_by(field: Field, documents: Ints, groups: Ints) -> FieldUnits:
    """`documents` are those that are compared, and `groups` has the group of each."""
    values = field.of_document[documents]
    is_missing = values == NO_VALUE
    firsts, units = distinct_rows([np.where(is_missing, len(field.values) + documents, values), groups])
    groups_of_value = np.bincount(values[firsts][~is_missing[firsts]])
    return FieldUnits(field, units, len(firsts), int((groups_of_value > 1).sum()), int(is_missing.sum()))


def nested_fields(corpus: Corpus, documents: Ints, groups: Ints, by: Field | None) -> list[FieldUnits]:
    """The units of each field whose values each lie within one group, the coarsest first."""
    found = (units_by(field, documents, groups) for field in _fields(corpus))
    fit = [each for each in found if _is_nested(each, documents) and _divides(each, documents, groups, by)]
    # Of fields that are equally coarse, a name says more than a number, and the groups' own field most.
    fit.sort(key=lambda each: (each.divided, by is None or each.field.name != by.name, each.field.is_ordered))
    return sorted(fit, key=lambda each: each.count)


def coarsest_units(corpus: Corpus, documents: Ints, groups: Ints, by: Field | None) -> FieldUnits | None:
    return next(iter(nested_fields(corpus, documents, groups, by)), None)


def _fields(corpus: Corpus) -> Iterator[Field]:
    documents = corpus.documents
    for name, column in documents.fields.items():
        yield Field.of(name, column)
    if documents.has_given_ids:
        yield Field.of(corpus.settings.id_field or "document", documents.names)


def _is_nested(found: FieldUnits, documents: Ints) -> bool:
    """Whether the field ties documents together, and hardly ever across groups."""
    if len(documents) - found.count < (_LEAST_TIES_OF_NUMBERS if found.field.is_numeric else 1):
        return False
    values = found.field.of_document[documents]
    values, units = values[values != NO_VALUE], found.units[values != NO_VALUE]
    sharing_value, sharing_unit = np.bincount(values)[values], np.bincount(units)[units]
    return bool((sharing_value > sharing_unit).sum() <= _MOST_IN_SEVERAL_GROUPS * (sharing_value > 1).sum())


def _divides(found: FieldUnits, documents: Ints, groups: Ints, by: Field | None) -> bool:
    """Whether the field's values are samples of the groups, rather than the groups under other names."""
    values = found.field.of_document[documents]
    firsts = np.unique(found.units, return_index=True)[1]
    values_in_group = np.bincount(groups[firsts], values[firsts] != NO_VALUE)[np.unique(groups)]
    if len(values_in_group) == 1:
        # Every field lies within a corpus's only group, even one such as the party.
        return bool(values_in_group[0] >= ENOUGH_UNITS)
    if values_in_group.max() <= 1:
        return False
    # Units are numbered in the order of their first documents, so equal fields give equal numbers.
    if by is None or not np.array_equal(found.units, units_by(by, documents, groups).units):
        return True
    # Authors who were listed for a group are its units. The few years of a period only define it.
    return bool(values_in_group.min() >= (ENOUGH_UNITS if _has_ranges(by, documents, groups) else 2))


def _has_ranges(by: Field, documents: Ints, groups: Ints) -> bool:
    in_order = groups[np.argsort(by.of_document[documents])]
    return by.is_ordered and int(np.count_nonzero(np.diff(in_order))) < len(np.unique(groups))
