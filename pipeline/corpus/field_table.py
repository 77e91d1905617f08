"""The fields of a corpus's documents, as they were written and with their types, and the file of those."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints, starts_of
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.layout import ORIGIN_COLUMNS, PASSAGE_SIZE

from ..inputs.fields import folded
from .documents import Documents, as_strings, distinct_rows, first_places
from .field_types import TypedColumn, typed_column

_DOCUMENT, _WRITTEN, _TYPED = "__document", "written:", "typed:"
_DOUBT = b"doubt"


@dataclass(frozen=True)
class FieldTable:
    """Rows that share an id and their kept fields are one document, so the fields decide the passages too."""

    # Passage i has the sentences from `passage_starts[i]` to `passage_starts[i + 1]`.
    passage_starts: Ints
    passage_documents: Ints
    # By name, with a value for each document.
    written: dict[str, pa.Array]
    typed: dict[str, TypedColumn]

    @classmethod
    def of(cls, passages: pa.Table, kept: Mapping[str, str], date_order: str | None) -> Self:
        """`kept` has, by each kept field's name, its column in the table of passages."""
        labels = [as_strings(passages[name]).ids for name in (*ORIGIN_COLUMNS, *kept.values())]
        firsts, documents = distinct_rows(labels)
        written = {name: passages[column].combine_chunks().take(firsts) for name, column in kept.items()}
        typed = {name: typed_column(texts, date_order) for name, texts in written.items()}
        return cls(starts_of(passages[PASSAGE_SIZE].to_numpy()), documents, written, typed)

    def documents(self, passages: pa.Table, has_given_ids: bool) -> Documents:
        """With the passages of all shards, in their order. A field may cut one of those in several."""
        origins = self.origins(passages)
        sources, titles, ids = (as_strings(origins[name]) for name in ORIGIN_COLUMNS)
        return Documents(
            sources=sources,
            titles=titles,
            ids=ids,
            has_given_ids=has_given_ids,
            fields={name: column.values for name, column in self.typed.items()},
            written=self.written,
            doubts={name: column.doubt for name, column in self.typed.items() if column.doubt},
            passage_starts=self.passage_starts,
            passage_documents=self.passage_documents,
        )

    def origins(self, passages: pa.Table) -> pa.Table:
        """Each document's file, title and id, from the passage that has its first sentence."""
        sentences = self.passage_starts[first_places(self.passage_documents)]
        rows = np.searchsorted(starts_of(passages[PASSAGE_SIZE].to_numpy()), sentences, side="right") - 1
        return passages.select(ORIGIN_COLUMNS).take(rows)

    def with_field(
        self, name: str, texts: pa.Array, date_order: str | None, further: Sequence[str] = ()
    ) -> Self:
        """A null in `texts` leaves the value of any field that has this name already.

        `further` values belong to no document, but may settle what the documents' own leave open.
        """
        name = next((each for each in self.written if folded(each) == folded(name)), name)
        if name in self.written:
            texts = pc.coalesce(texts, self.written[name])
        typed = typed_column(texts, None if further else date_order)
        if typed.doubt and further:
            whole = typed_column(pa.concat_arrays([texts, pa.array(further, pa.string())]), date_order)
            is_settled = not pa.types.is_string(whole.values.type)
            typed = TypedColumn(whole.values[: len(texts)]) if is_settled else typed_column(texts, date_order)
        written = self.written | {name: texts}
        return type(self)(self.passage_starts, self.passage_documents, written, self.typed | {name: typed})

    def write(self, path: Path) -> None:
        """With a row for each passage."""
        table = pa.table({PASSAGE_SIZE: np.diff(self.passage_starts), _DOCUMENT: self.passage_documents})
        for name, (values, doubt) in self.typed.items():
            table = table.append_column(_WRITTEN + name, self.written[name].take(self.passage_documents))
            heading = pa.field(_TYPED + name, values.type, metadata={_DOUBT: doubt})
            table = table.append_column(heading, values.take(self.passage_documents))
        write_table(path, table)

    @classmethod
    def read(cls, path: Path) -> Self:
        table = read_table(path)
        documents = table[_DOCUMENT].to_numpy()
        rows = table.take(first_places(documents))
        names = [name.removeprefix(_TYPED) for name in table.column_names if name.startswith(_TYPED)]

        def typed(name: str) -> TypedColumn:
            return TypedColumn(rows[name].combine_chunks(), rows.field(name).metadata[_DOUBT].decode())

        return cls(
            passage_starts=starts_of(table[PASSAGE_SIZE].to_numpy()),
            passage_documents=documents,
            written={name: rows[_WRITTEN + name].combine_chunks() for name in names},
            typed={name: typed(_TYPED + name) for name in names},
        )


def own_fields(files: Iterable[Path], origins: pa.Table) -> dict[str, pa.Array]:
    """By name, the values that their formats gave to the documents with these origins."""
    given = {}
    for path in files:
        for *origin, fields in json.loads(path.read_bytes()):
            given[tuple(origin)] = fields
    keys = zip(*(as_strings(origins[name]).to_list() for name in ORIGIN_COLUMNS), strict=True)
    rows = [given.get(key, {}) for key in keys]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: pa.array([row.get(name) for row in rows], pa.string()) for name in names}
