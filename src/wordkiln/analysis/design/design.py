"""Settles a comparison's groups, units and controls, for every command that tests a difference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from wordkiln.analysis.design.controls import Control, control_columns, strata_of
from wordkiln.analysis.design.spans import NO_UNIT, Spans
from wordkiln.analysis.design.units import Units, find_units
from wordkiln.arrays import Doubles, Ints, starts_of
from wordkiln.errors import InputError, SettingsError
from wordkiln.pipeline.corpus.fields import NO_VALUE, Field
from wordkiln.pipeline.corpus.groups import NO_GROUP, GivenGroups, Groups, group_documents
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.settings.base import listed

Indexed = tuple[Corpus, Index]


@dataclass(frozen=True)
class Part:
    """One corpus of a design. Its spans say which unit each sentence or token is in."""

    corpus: Corpus
    index: Index
    spans: Spans


@dataclass(frozen=True)
class Design:
    """Units are numbered from 0, through all parts. Text that is in no group has `NO_UNIT`."""

    names: list[str]
    # Whether the groups follow each other, as periods do.
    is_ordered: bool
    # The corpus and then, with `--against`, the reference.
    parts: list[Part]
    # For each unit: its place in `names`, and its tokens.
    groups: Ints
    sizes: Ints
    # A row for each unit, with the columns to adjust for. There is no constant among them.
    controls: Doubles
    # For each unit. Only units of one stratum are exchangeable. It is None if strata cannot say which are.
    strata: Ints | None
    # A field's name, "document", "stretch" or "block".
    unit: str
    # A sentence that names the unit, counts it in each group, and names the controls.
    description: str
    # What else a reader must know about those.
    notes: list[str]

    @property
    def spans(self) -> Spans:
        """Those of the first corpus."""
        return self.parts[0].spans


def find_design(
    corpus: Corpus,
    index: Index,
    *,
    by: str | None = None,
    group: GivenGroups | None = None,
    against: Indexed | None = None,
    unit: str | None = None,
    control: str | Sequence[str] | None = None,
) -> Design:
    """The design that the options of the same names ask for."""
    if against is None:
        return design_of(corpus, index, group_documents(corpus, by, group), by=by, unit=unit, control=control)
    if by or group:
        raise SettingsError("--against makes each run a group. Leave out --by and --group.")
    runs = [(corpus, index), against]
    names = [each.folder.root.absolute().name for each, _ in runs]
    if names[0] == names[1]:
        names[1] = "reference"
    groups = [np.full(len(each.documents), number) for number, (each, _) in enumerate(runs)]
    return _settled(runs, groups, names, False, None, unit, control)


def design_of(
    corpus: Corpus,
    index: Index,
    groups: Groups,
    *,
    by: str | None = None,
    unit: str | None = None,
    control: str | Sequence[str] | None = None,
) -> Design:
    """For groups that are already made, from the field `by` if from any. There may be just one."""
    field = corpus.field(by) if by else None
    return _settled(
        [(corpus, index)], [groups.of_document], groups.names, groups.is_ordered, field, unit, control
    )


def _settled(
    runs: list[Indexed],
    groups: list[Ints],
    names: list[str],
    is_ordered: bool,
    by: Field | None,
    unit: str | None,
    control: str | Sequence[str] | None,
) -> Design:
    """`groups` has, for each run, the group of each document."""
    control_names = list(dict.fromkeys([control] if isinstance(control, str) else control or []))
    fields = [_joined([corpus.field(name) for corpus, _ in runs]) for name in control_names]
    is_text = np.concatenate([index.document_sizes > 0 for _, index in runs])
    of_document, notes = np.where(is_text, np.concatenate(groups), NO_GROUP), []
    for field in fields:
        is_unknown = (field.of_document == NO_VALUE) & (of_document != NO_GROUP)
        if is_unknown.any():
            notes.append(f"Documents with no {field.name} are left out. There are {is_unknown.sum():,}.")
            of_document[is_unknown] = NO_GROUP
    for empty in np.setdiff1d(np.arange(len(names)), of_document):
        having = f" with a value of {listed(control_names, 'and')}" if notes else ""
        raise InputError(f"The group {names[empty]!r} has no text{having}. Give other groups.")

    first_documents = starts_of([len(own) for own in groups])
    found = [
        find_units(corpus, index, own, by, unit)
        for (corpus, index), own in zip(runs, np.split(of_document, first_documents[1:-1]), strict=True)
    ]
    parts = [
        Part(*run, _renumbered(own.spans, int(first)))
        for run, own, first in zip(runs, found, starts_of([own.count for own in found]), strict=False)
    ]
    tokens = _tokens_by_document(parts)
    sizes, unit_groups = tokens.sum(axis=1), of_document[tokens.indices[tokens.indptr[:-1]]]
    controls = [Control(field, _shares(tokens, field)) for field in fields]
    return Design(
        names=names,
        is_ordered=is_ordered,
        parts=parts,
        groups=unit_groups,
        sizes=sizes,
        controls=control_columns(controls, names, unit_groups, sizes),
        strata=strata_of(controls, len(sizes)),
        unit=found[0].name,
        description=_description(names, found, unit_groups, fields),
        notes=list(dict.fromkeys([*(note for own in found for note in own.notes), *notes])),
    )


def _renumbered(spans: Spans, first: int) -> Spans:
    return spans._replace(units=np.where(spans.units == NO_UNIT, NO_UNIT, spans.units + first))


def _joined(fields: list[Field]) -> Field:
    """One field for the documents of all runs."""
    if len(fields) == 1:
        return fields[0]
    name = fields[0].name
    if fields[0].is_ordered != fields[1].is_ordered:
        raise SettingsError(f"--control {name}: is text in one run and not in the other. Give another field.")
    columns = [
        pa.array(field.numbers if field.is_ordered else field.labels).take(
            pa.array(field.of_document, mask=field.of_document == NO_VALUE)
        )
        for field in fields
    ]
    return Field.of(name, pa.concat_arrays(columns))


def _tokens_by_document(parts: list[Part]) -> sparse.csr_array:
    """A row for each unit, and a column for each document of each part."""
    firsts = starts_of([len(part.corpus.documents) for part in parts])
    units = np.concatenate([part.spans.units for part in parts])
    documents = np.concatenate([part.spans.documents + at for part, at in zip(parts, firsts, strict=False)])
    sizes = np.concatenate([part.spans.sizes for part in parts])
    kept = units != NO_UNIT
    return sparse.csr_array((sizes[kept], (units[kept], documents[kept])), (units.max() + 1, firsts[-1]))


def _shares(tokens: sparse.csr_array, field: Field) -> sparse.csr_array:
    cells = tokens.tocoo()
    shares = cells.data / tokens.sum(axis=1)[cells.row]
    shape = tokens.shape[0], len(field.values)
    return sparse.csr_array((shares, (cells.row, field.of_document[cells.col])), shape)


def _description(names: list[str], found: list[Units], groups: Ints, controls: list[Field]) -> str:
    counts = [f"{count:,} in {name}" for count, name in zip(np.bincount(groups), names, strict=True)]
    if len({units.phrase for units in found}) > 1:
        units = ", and ".join(f"{own.phrase} ({count})" for own, count in zip(found, counts, strict=True))
    elif len(names) == 1:
        units = f"{found[0].phrase}: {len(groups):,} in all"
    else:
        units = f"{found[0].phrase}: {len(groups):,} in all, {listed(counts, 'and')}"
    allowing = listed([field.name for field in controls], "and") if controls else ""
    return f"The independent unit is {units}." + f" The test allows for {allowing}." * bool(controls)
