"""Divides one corpus's text into the units that a test takes to be independent, and says what they are."""

from dataclasses import dataclass

import numpy as np

from wordkiln.analysis.design.neighbors import first_sufficient, join_neighbors, watched_counts
from wordkiln.analysis.design.spans import NO_UNIT, Spans
from wordkiln.analysis.design.unit_fields import ENOUGH_UNITS, FieldUnits, nested_fields, units_by
from wordkiln.arrays import Flags, Ints
from wordkiln.pipeline.corpus.fields import Field
from wordkiln.pipeline.corpus.groups import NO_GROUP
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.reader import Corpus

# Few books are longer, so a file past this may be a collection of texts.
_LONG_FILE_TOKENS = 250_000
_MOST_STRETCHES, _LEAST_STRETCH_TOKENS = 128, 500
# A field that leaves this share of so many documents apart is more like an id than like an author.
_NEARLY_UNIQUE, _MANY_DOCUMENTS = 0.8, 100


@dataclass(frozen=True)
class Units:
    spans: Spans
    # A field's name, "document", "stretch" or "block".
    name: str
    # The same for a sentence, such as "each value of president".
    phrase: str
    notes: list[str]

    @property
    def count(self) -> int:
        return int(self.spans.units.max()) + 1


def find_units(corpus: Corpus, index: Index, groups: Ints, by: Field | None, unit: str | None) -> Units:
    """`groups` has each document's, and `by` is the field that they were made from."""
    groups = np.where(index.document_sizes > 0, groups, NO_GROUP)
    documents = np.flatnonzero(groups != NO_GROUP)
    if unit == "document":
        return Units(_spans_with(index, documents, np.arange(len(documents))), unit, "each document", [])
    if unit:
        is_file = unit == "source" and unit not in corpus.documents.fields
        field = corpus.documents.files if is_file else corpus.field(unit)
        return _of_field(index, documents, units_by(field, documents, groups[documents]))
    nested = nested_fields(corpus, documents, groups[documents], by)
    if not nested:
        return _of_text(index, groups)
    found = nested[0] if np.ptp(groups[documents]) else _most_telling(index, documents, nested)
    of_field = _of_field(index, documents, found)
    if len(documents) < _MANY_DOCUMENTS or found.count < _NEARLY_UNIQUE * len(documents):
        return of_field
    return min(of_field, _of_text(index, groups), key=lambda units: units.count)


def _most_telling(index: Index, documents: Ints, nested: list[FieldUnits]) -> FieldUnits:
    """Within a corpus's only group, the hour is as nested as the author, so the text must decide."""
    if len(nested) == 1:
        return nested[0]
    counts = watched_counts(index, _spans_with(index, documents, np.arange(len(documents))))
    sizes, choices = index.document_sizes[documents], [each.units for each in nested]
    return nested[first_sufficient(counts, sizes, np.zeros_like(documents), choices)]


def _spans_with(index: Index, documents: Ints, units: Ints) -> Spans:
    spans, of_document = Spans.of(index), np.full(len(index.documents), NO_UNIT)
    of_document[documents] = units
    return spans._replace(units=of_document[spans.documents])


def _of_field(index: Index, documents: Ints, found: FieldUnits) -> Units:
    name, notes = found.field.name, []
    if found.divided:
        notes.append(f"Values of {name} in several groups count once in each. There are {found.divided:,}.")
    if found.missing:
        notes.append(f"Documents with no {name} are each a unit. There are {found.missing:,}.")
    return Units(_spans_with(index, documents, found.units), name, f"each value of {name}", notes)


def _of_text(index: Index, groups: Ints) -> Units:
    """Documents, or the stretches of long ones, joined where they depend on their neighbours."""
    is_cut = _needs_cutting(index, groups)
    spans = Spans.of(index, _cuts(index, is_cut))
    is_compared = (groups[spans.documents] != NO_GROUP) & (spans.sizes > 0)
    # A piece is a stretch, or a document with all its passages.
    keys = np.where(is_cut[spans.documents], np.arange(len(spans.documents)), 0)
    keys += spans.documents.astype(np.int64) * len(keys)
    _, firsts, of_span = np.unique(keys[is_compared], return_index=True, return_inverse=True)
    pieces = np.full(len(keys), NO_UNIT)
    pieces[is_compared] = of_span
    documents = spans.documents[is_compared][firsts]
    blocks = join_neighbors(
        watched_counts(index, spans._replace(units=pieces)),
        np.bincount(of_span, spans.sizes[is_compared]).astype(np.int64),
        groups[documents],
        np.where(is_cut[documents], documents, -1),
    )
    spans = spans._replace(units=np.append(blocks.of_piece, NO_UNIT)[pieces])
    name, phrase = _named(blocks.of_piece, documents, int(spans.sizes[is_compared].sum()))
    notes = []
    if blocks.still_depend:
        notes.append(
            "Even these units resemble their neighbours, so a finding may hold only for these very texts. "
            "If a field such as the author says which belong together, keep it in the run."
        )
    elif name == "stretch":
        notes.append("Stretches of one file stand in for texts, so a finding may hold only for that file.")
    return Units(spans, name, phrase, notes)


def _named(blocks: Ints, documents: Ints, tokens: int) -> tuple[str, str]:
    opens_block, opens_document = np.diff(blocks, prepend=-1) != 0, np.diff(documents, prepend=-1) != 0
    if np.array_equal(opens_block, opens_document):
        return "document", "each document"
    if (opens_block & ~opens_document).any():
        return "stretch", f"each stretch of about {tokens // opens_block.sum():,} tokens"
    size = opens_document.sum() / opens_block.sum()
    return "block", f"each block of neighbouring documents that resemble each other, {size:,.1f} on average"


def _needs_cutting(index: Index, groups: Ints) -> Flags:
    """A group's only document is cut, and so are very long ones in a group that has few."""
    sizes, in_group = index.document_sizes, np.bincount(groups + 1)[groups + 1]
    is_long = (sizes > _LONG_FILE_TOKENS) & (in_group < ENOUGH_UNITS)
    is_alone = (sizes >= ENOUGH_UNITS * _LEAST_STRETCH_TOKENS) & (in_group == 1)
    return np.asarray((is_long | is_alone) & (groups != NO_GROUP))


def _cuts(index: Index, is_cut: Flags) -> Ints:
    """The sentences that begin the stretches."""
    documents, cuts = index.documents, [np.zeros(0, np.int64)]
    for document in np.flatnonzero(is_cut):
        own = np.flatnonzero(documents.passage_documents == document)
        firsts, ends = documents.passage_starts[own], documents.passage_starts[own + 1]
        stretches = min(index.document_sizes[document] // _LEAST_STRETCH_TOKENS, _MOST_STRETCHES)
        step = max((ends - firsts).sum() // stretches, 1)
        cuts += [np.arange(first, end, step) for first, end in zip(firsts, ends, strict=True)]
    return np.concatenate(cuts)
