"""Reads a small table of words as people and spreadsheets save it: benchmarks, analogies and pairs."""

import csv
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.text import read_small_text

_MARKS = ("\t", ";", ",")
_SPACES = " "
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_EXCEL_HINT = re.compile(r"sep=.")
_NUMBER = re.compile(
    r"""
    [-+]? (\d+ [.,]? \d* | [.,] \d+)  # 7, 7.5, 7,5 or .5
    ([eE] [-+]? \d+)?                 # 75e-1
    """,
    re.VERBOSE,
)
_UNCLOSED_CELL = re.compile(
    r"""
    (?: [^"]*+ " [^"]*+ " )* [^"]*+   # Any closed quotes, as in `"a",b,`,
    (?<! [^\t;,] ) " [^"]*+           # and then one that opens a cell and is the line's last: `"c`.
    """,
    re.VERBOSE,
)


class Row(NamedTuple):
    line: int
    # Stripped, and without the empty ones at the end.
    cells: list[str]


def read_rows(
    path: Path, is_record: Callable[[list[str]], bool] | None = None, most_lines: int | None = None
) -> list[Row]:
    """The rows that are neither blank nor comments, less a first column of row numbers.

    The delimiter is the one under which most rows pass `is_record`. Without that test, it is the tab,
    semicolon or comma that most lines have, or else spaces.
    """
    lines = _filled_lines(path, most_lines)
    try:
        if is_record:
            readings = (_split(lines, delimiter) for delimiter in (*_MARKS, _SPACES))
            rows = max(readings, key=lambda reading: sum(is_record(row.cells) for row in reading))
        else:
            rows = _split(lines, _usual_delimiter(list(lines.values())))
    except csv.Error as error:
        raise InputError(f"{path}: is not a table of words ({error}).") from error
    return _without_row_numbers(rows)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def as_number(cell: str) -> float:
    return float(cell.replace(",", "."))


def _filled_lines(path: Path, most: int | None) -> dict[int, str]:
    """By their numbers, with composed accents and no invisible characters."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", read_small_text(path)))
    lines = {}
    for number, line in enumerate(text.split("\n")[:most], 1):
        is_blank = not line.strip().strip('\t;," ')
        if is_blank or _EXCEL_HINT.fullmatch(line) or line.lstrip('" ').startswith("#"):
            continue
        if '"' in line and _UNCLOSED_CELL.fullmatch(line):
            raise InputError(
                f"{path}, line {number}: a quoted cell does not end on its line. Remove the line break."
            )
        lines[number] = line
    return lines


def _usual_delimiter(lines: list[str]) -> str:
    for mark in _MARKS:
        if sum(mark in line for line in lines) > len(lines) / 2:
            return mark
    return _SPACES


def _split(lines: dict[int, str], delimiter: str) -> list[Row]:
    rows = []
    for number, line in lines.items():
        # R's write.table parts cells by spaces and quotes them.
        if delimiter == _SPACES and ("\t" in line or line.count('"') < 2):
            cells = line.split()
        else:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    return rows


def _without_row_numbers(rows: list[Row]) -> list[Row]:
    """Spreadsheets add an empty first column, and pandas one of row numbers, even to a row that is empty."""
    full = [row.cells for row in rows if len(row.cells) > 1]
    has_room = any(len(cells) > 2 for cells in full)
    if not (has_room and all(_is_row_number(cells[0]) for cells in full)):
        return rows
    shorter = (Row(line, cells[1:] if _is_row_number(cells[0]) else cells) for line, cells in rows)
    return [row for row in shorter if row.cells]


def _is_row_number(cell: str) -> bool:
    return not cell or cell.isdecimal()
