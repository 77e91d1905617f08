"""A row's named fields: finding them, and taking its id and those that the run keeps."""

import json
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wordkiln.errors import InputError, MissingFieldError
from wordkiln.settings import Reading

# JSON leaves out a field where it has no value, so only this many rows without it show that a file lacks it.
ROWS_TO_SHOW_A_FIELD = 10_000
TEXT_OPTION, ID_OPTION, KEEP_OPTION = "--text-field", "--id-field", "--keep-field"


class Label(NamedTuple):
    """What a document's sentences carry with them."""

    id: str
    fields: tuple[str | None, ...]


def label_fields(reading: Reading) -> dict[str, str]:
    """The fields that the run wants beside the text, each with the option that names it."""
    wanted = dict.fromkeys(reading.keep_field, KEEP_OPTION)
    return {reading.id_field: ID_OPTION} | wanted if reading.id_field else wanted


def label_of(row: Mapping[str, object], default_id: object, reading: Reading, where: str) -> Label:
    """A kept field that the row lacks is None."""
    kept = tuple(as_text(row.get(_spelling(row, field))) for field in reading.keep_field)
    if reading.id_field is None:
        return Label(str(default_id), kept)
    names = list(row)
    given = as_text(row[names[find_field(names, reading.id_field, where, ID_OPTION)]])
    if not given:
        raise InputError(f"{where}: has no value for {reading.id_field!r}. Give it one, or drop {ID_OPTION}.")
    return Label(given, kept)


def label_of_attributes(row: Mapping[str, object], default_id: object, reading: Reading, where: str) -> Label:
    """As `label_of`, for a format whose documents all have the same fields."""
    require_fields(list(row), reading, where)
    return label_of(row, default_id, reading, where)


def require_fields(names: Sequence[str], reading: Reading, where: str) -> list[str]:
    """The id field and the kept ones, as `names` spells them."""
    return [names[find_field(names, field, where, option)] for field, option in label_fields(reading).items()]


class FieldWatch:
    """Refuses a file of JSON in whose first rows a kept field never comes up."""

    def __init__(self, reading: Reading, where: str) -> None:
        self._where = where
        self._unseen = list(reading.keep_field)
        self._names: dict[str, None] = {}
        self._rows = 0

    def see(self, rows: Iterable[Mapping[str, object]]) -> None:
        """It takes only as many rows as it needs."""
        remaining = iter(rows)
        while self._unseen and (row := next(remaining, None)) is not None:
            self._names.update(dict.fromkeys(row))
            self._unseen = [field for field in self._unseen if _spelling(row, field) not in row]
            self._rows += 1
            if self._rows >= ROWS_TO_SHOW_A_FIELD:
                self.finish()

    def finish(self) -> None:
        if self._unseen and self._rows:
            raise missing_field(list(self._names), self._unseen[0], self._where, KEEP_OPTION)


def as_text(value: object) -> str | None:
    """The same for a value whether it comes from JSON, CSV, Parquet or a DataFrame."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    # A column of whole numbers becomes one of floats as soon as it has a gap.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = (
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict | bool) else value
    )
    # JSON can escape half of a surrogate pair, which Parquet cannot store.
    return str(text).encode(errors="replace").decode()


def find_field(names: Sequence[str], field: str, where: str, option: str = TEXT_OPTION) -> int:
    """Its place among `names`: as it is spelt, or else in any case. `where` opens an error's message."""
    found = [at for at, name in enumerate(names) if name == field]
    found = found or [at for at, name in enumerate(names) if folded(name) == folded(field)]
    if len(found) > 1:
        raise InputError(f"{where}: has {len(found)} fields named {field!r}. Rename all but one.")
    if not found:
        raise missing_field(names, field, where, option)
    return found[0]


def missing_field(names: Sequence[str], field: str, where: str, option: str = TEXT_OPTION) -> InputError:
    fields = ", ".join(name[:40] for name in names[:30]) or "none"
    return MissingFieldError(where, f"no field {field!r} (its fields: {fields})", option)


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().lower()


def _spelling(row: Mapping[str, object], field: str) -> str:
    if field in row:
        return field
    return next((name for name in row if folded(name) == folded(field)), field)
