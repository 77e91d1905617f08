"""A corpus's documents and their fields, and which document each sentence is from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints, starts_of
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.layout import ORIGIN_COLUMNS, PASSAGE_SIZE, field_columns
from wordkiln.formats.shards import Strings
from wordkiln.settings import RunSettings

from .field_types import typed_column
from .fields import Field


class Citation(NamedTuple):
    """Where a sentence is from."""

    document: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Documents:
    """Documents are numbered in the order of their first sentences, and sentences through the whole corpus.

    A passage is a run of sentences from one document. Rows that share an id and their fields are one document
    in several passages.
    """

    # For each document: its input file, its title or else its file's name, and its id in that file, or "".
    sources: Strings
    titles: Strings
    ids: Strings
    # Whether the ids come from `--id-field`. Otherwise they are numbers within a file.
    has_given_ids: bool
    # By name, each document's value: an integer, float, date or string, or null where it has none.
    fields: dict[str, pa.Array]
    # The same values as the inputs wrote them.
    written: dict[str, pa.Array]
    # By name, why a field that seems to hold numbers or dates cannot be used as such.
    doubts: dict[str, str]
    # Passage i has the sentences from `passage_starts[i]` to `passage_starts[i + 1]`.
    passage_starts: Ints
    passage_documents: Ints
    # For each document, whether `Corpus.where` has chosen it. None stands for all.
    selection: Flags | None = None

    @classmethod
    def of(cls, passages: pa.Table, settings: RunSettings) -> Self:
        """From the passages of all shards, in their order."""
        columns = dict(zip(settings.keep_field, field_columns(settings.keep_field), strict=True))
        labels = {name: as_strings(passages[name]) for name in (*ORIGIN_COLUMNS, *columns.values())}
        firsts, documents = distinct_rows([label.ids for label in labels.values()])
        written = {name: passages[column].combine_chunks().take(firsts) for name, column in columns.items()}
        typed = {name: typed_column(texts) for name, texts in written.items()}
        return cls(
            sources=labels["source"].take(firsts),
            titles=labels["document"].take(firsts),
            ids=labels["document_id"].take(firsts),
            has_given_ids=settings.id_field is not None,
            fields={name: column.values for name, column in typed.items()},
            written=written,
            doubts={name: column.doubt for name, column in typed.items() if column.doubt},
            passage_starts=starts_of(passages[PASSAGE_SIZE].to_numpy()),
            passage_documents=documents,
        )

    def __len__(self) -> int:
        return len(self.sources.ids)

    @cached_property
    def table(self) -> pa.Table:
        """A row for each selected document: its name, its file, its size and its fields."""
        own = {
            "document": self.names,
            "source": self.sources.to_arrow().dictionary_decode(),
            "sentences": np.bincount(self.passage_documents, np.diff(self.passage_starts)).astype(np.int64),
        }
        table = pa.table(own | dict(zip(self.field_headings(own), self.fields.values(), strict=True)))
        return table if self.selection is None else table.filter(self.selection)

    @cached_property
    def names(self) -> pa.Array:
        """Of all documents, selected or not."""
        return pa.array(map(self.name, range(len(self))), pa.string())

    @property
    def files(self) -> Field:
        """The input files, as a field."""
        return self.selected(Field.of("source", self.sources.to_arrow().dictionary_decode()))

    @property
    def digest(self) -> str:
        """A fingerprint of the fields and the selection, for results that depend on them."""
        arrays = [self.passage_starts, self.passage_documents, self.is_selected(np.arange(len(self)))]
        values = {name: column.cast(pa.string()).to_pylist() for name, column in self.fields.items()}
        return fingerprint([hashlib.sha256(array.tobytes()).hexdigest() for array in arrays], values)

    def selected(self, field: Field) -> Field:
        return field if self.selection is None else field.only(self.selection)

    def is_selected(self, documents: Ints) -> Flags:
        return np.ones(len(documents), np.bool_) if self.selection is None else self.selection[documents]

    def field_headings(self, taken: Sequence[str] | dict[str, Any]) -> list[str]:
        """The fields' names, for a table whose own columns are `taken`."""
        return [f"field_{name}" if name in taken else name for name in self.fields]

    def of_sentences(self, sentences: Ints) -> Ints:
        return self.passage_documents[np.searchsorted(self.passage_starts, sentences, side="right") - 1]

    def name(self, document: int) -> str:
        """Its `--id-field`, or else its title, or else its file's name and its number in that file."""
        source, title, own_id = (each[document] for each in (self.sources, self.titles, self.ids))
        if self.has_given_ids:
            return own_id
        is_untitled = PurePath(source).name == PurePath(title).name
        return f"{title}:{own_id}" if is_untitled and own_id else title

    def cite(self, document: int) -> Citation:
        """Its fields are fit for JSON, with a date as in 1901-01-28."""
        values = {name: column[document].as_py() for name, column in self.fields.items()}
        fields = {name: str(value) if isinstance(value, date) else value for name, value in values.items()}
        return Citation(self.name(document), fields)


def as_strings(column: pa.Array | pa.ChunkedArray) -> Strings:
    """With "" for a missing value."""
    return Strings.from_arrow(column.cast(pa.string()).fill_null(""))


def distinct_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The first row of each set of equal ones, in order, and for each row the number of its set."""
    keys, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        values = int(column.max(initial=0)) + 1
        if size * values >= 2**63:
            keys, size = _numbered(keys).astype(np.int64), len(keys)
        keys, size = keys * values + column, size * values
    sets = _numbered(keys)
    return np.flatnonzero(np.diff(np.maximum.accumulate(sets), prepend=-1)), sets


def _numbered(keys: Ints) -> Ints:
    """Arrow numbers the distinct values in the order in which it meets them."""
    return np.asarray(pa.array(keys).dictionary_encode().indices.to_numpy())
