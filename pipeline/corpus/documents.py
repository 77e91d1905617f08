"""A corpus's documents and their fields, and which document each sentence is from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.shards import Strings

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
        """Its `--id-field`, or its title, or its file's name, with its number if the file has others."""
        source, title, own_id = (each[document] for each in (self.sources, self.titles, self.ids))
        if self.has_given_ids:
            return own_id
        is_untitled = source.rpartition("/")[2] == title.rpartition("/")[2]
        is_whole_file = own_id == "1" and self._documents_in_file[self.sources.ids[document]] == 1
        return f"{title}:{own_id}" if is_untitled and own_id and not is_whole_file else title

    @cached_property
    def _documents_in_file(self) -> Ints:
        return np.bincount(self.sources.ids)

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
    return first_places(sets), sets


def _numbered(keys: Ints) -> Ints:
    """Arrow numbers the distinct values in the order in which it meets them."""
    return np.asarray(pa.array(keys).dictionary_encode().indices.to_numpy())


def first_places(numbers: Ints) -> Ints:
    """Where each number first stands, given that they come up in their order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
