"""Reads the rows of an Excel workbook (XLSX), with numbers and dates as Python's own."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import IO, Any, NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.text import MAX_TABLE_BYTES, read_errors_named

# None is an empty cell, or an error such as #N/A.
Value = str | int | float | bool | date | datetime | time | timedelta | None

# A number format that only pads, and so shows 7 as 007.
_PADDED = re.compile("00+")
# A part that is not XML gives a SyntaxError, and one that is missing a KeyError or an OSError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, TypeError, ValueError)


class Sheet(NamedTuple):
    name: str
    # From row 1, empty ones included, so that they can be numbered. None ends in an empty cell.
    rows: Iterator[list[Value]]


def is_workbook(path: Path) -> bool:
    """By its name, or else by what it holds."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return True
    if not zipfile.is_zipfile(path):
        return False
    with _damage_named(path), zipfile.ZipFile(path) as package:
        return "xl/workbook.xml" in package.namelist()


def workbook_rows(path: Path) -> Iterator[list[Value]]:
    """The rows of a small table: the first visible sheet that is not empty."""
    with read_errors_named(path), path.open("rb") as source:
        with _damage_named(path), zipfile.ZipFile(source) as package:
            size = sum(part.file_size for part in package.infolist())
        if size > MAX_TABLE_BYTES:
            raise InputError(f"{path}: expands to over {MAX_TABLE_BYTES // 10**6} MB. Save it as CSV.")
        for sheet in workbook_sheets(source, path):
            if any(rows := list(sheet.rows)):
                yield from rows
                return


def workbook_sheets(source: IO[bytes], path: Path) -> Iterator[Sheet]:
    """The visible sheets, each as a stream. A formula has the value that was last saved for it."""
    import openpyxl

    # It warns of styles and extensions that it could not write back.
    with _damage_named(path), warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(source, read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield Sheet(sheet.title, _rows(sheet, path))


def _rows(sheet: Any, path: Path) -> Iterator[list[Value]]:
    # Some programs state a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    rows = sheet.iter_rows()
    while True:
        with _damage_named(path), warnings.catch_warnings(action="ignore"):
            if (cells := next(rows, None)) is None:
                return
            values = [_value(cell) for cell in cells]
        while values and values[-1] is None:
            values.pop()
        yield values


def _value(cell: Any) -> Value:
    from openpyxl.utils.escape import unescape

    value: Value = cell.value
    if cell.data_type == "e":
        return None
    if isinstance(value, str):
        # Excel writes a carriage return as _x000D_.
        return unescape(value) or None
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if type(value) is int and _PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{path}: the workbook is damaged, or needs a password. Save it again as XLSX without one."
        ) from error
