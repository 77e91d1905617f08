"""Finds each document's row in a table of metadata, by its file's name or by its id."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.errors import InputError
from wordkiln.formats.text import compression_of
from wordkiln.settings.base import listed

from ..inputs.fields import find_field
from ..inputs.metadata import MetadataTable
from .documents import Documents, distinct_rows

NO_ROW = -1
KEY_OPTION = "--metadata-key"
# A column of whole numbers becomes one of floats as soon as it has a gap.
_AS_FLOAT = re.compile(r"(\d+)\.0")
_RELATIVE = re.compile(r"^(\.\.?/)+")


class Join(NamedTuple):
    # The name of the key column.
    key: str
    # For each document, its row in the table, or `NO_ROW`.
    rows: Ints

    @property
    def rows_used(self) -> int:
        return len(np.unique(self.rows[self.rows != NO_ROW]))


def join_metadata(table: MetadataTable, documents: Documents, key: str | None) -> Join:
    """Without a `key`, the column that names the documents is found, if only one does."""
    names = [key_column(table, key)] if key else list(table.columns)
    file_names = [_names_of_file(source) for source in documents.sources.table]
    has_ids = _ids_can_be_keys(documents, is_asked=key is not None)
    ids = list(map(_as_key, documents.ids.table)) if has_ids else None
    joins = []
    for name in names:
        row_of = {_as_key(cell): row for row, cell in enumerate(table.columns[name]) if cell}
        by_file = [next((row_of[each] for each in own if each in row_of), NO_ROW) for own in file_names]
        joins.append(Join(name, np.array(by_file)[documents.sources.ids]))
        if ids:
            joins.append(Join(name, np.array([row_of.get(each, NO_ROW) for each in ids])[documents.ids.ids]))
    best = max(joins, key=lambda join: join.rows_used)
    if not best.rows_used:
        raise _no_key(table, documents, names[0] if key else None)
    # A few values may name a document by chance, as numbers do among files that are numbered.
    rivals = [join for join in joins if 2 * join.rows_used > best.rows_used and join.key != best.key]
    if others := [join.key for join in rivals if _disagree(join, best)]:
        columns = listed([repr(name) for name in dict.fromkeys([best.key, *others])])
        raise InputError(
            f"{table.path}: its columns {columns} may each be the key. Choose with {KEY_OPTION}."
        )
    require_distinct_keys(table, best.key)
    return best


def key_column(table: MetadataTable, key: str) -> str:
    names = list(table.columns)
    return names[find_field(names, key, str(table.path), KEY_OPTION)]


def require_distinct_keys(table: MetadataTable, column: str) -> None:
    keys = list(map(_as_key, table.columns[column]))
    for key, count in Counter(filter(None, keys)).items():
        if count > 1:
            first, second, *_ = (
                number for number, each in zip(table.numbers, keys, strict=True) if each == key
            )
            raise InputError(
                f"{table.path}: rows {first} and {second} both have {key!r} in the key column {column!r}. "
                f"Give each document one row, or name another column with {KEY_OPTION}."
            )


def _disagree(one: Join, other: Join) -> bool:
    return bool(((one.rows != other.rows) & (one.rows != NO_ROW)).any())


def _ids_can_be_keys(documents: Documents, is_asked: bool) -> bool:
    """Rows' own numbers would fit any column of small numbers, and they start again in each file."""
    if documents.has_given_ids:
        return True
    ids = documents.ids.trimmed().table
    firsts, _ = distinct_rows([documents.sources.ids, documents.ids.ids])
    return len(firsts) == len(ids) > 1 and (is_asked or not all(each.isdecimal() for each in ids))


def _names_of_file(source: str) -> Sequence[str]:
    """The ends of its path, the longest first, each with and without its suffix."""
    path = PurePosixPath(_as_key(source))
    if not path.name:
        return []
    uncompressed = path.with_suffix("") if compression_of(Path(source)) else path
    forms = dict.fromkeys([path, uncompressed, uncompressed.with_suffix("")])
    return [str(PurePosixPath(*form.parts[first:])) for first in range(len(path.parts)) for form in forms]


def _as_key(text: str) -> str:
    key = _RELATIVE.sub("", " ".join(unicodedata.normalize("NFC", text).replace("\\", "/").split()))
    return whole[1] if (whole := _AS_FLOAT.fullmatch(key)) else key


def _no_key(table: MetadataTable, documents: Documents, column: str | None) -> InputError:
    example = documents.ids[0] if documents.has_given_ids else PurePosixPath(documents.sources[0]).name
    what = f"its column {column!r} has no" if column else "none of its columns has a"
    return InputError(
        f"{table.path}: {what} document's file name or id, such as {example!r}. "
        f"Name the key column with {KEY_OPTION}, and for rows of a file, their ids with --id-field."
    )
