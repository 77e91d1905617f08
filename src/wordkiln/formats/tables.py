"""Reads a small table of words as people and spreadsheets save it: benchmarks, analogies and pairs."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.text import read_small_text

_MARKS = "\t;,"
_SPACES = " "
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_EXCEL_HINT = re.compile(r"sep=.")
# A spreadsheet's error in the first column is none.
_COMMENT = re.compile(r'[" ]*#(?!N/A|NAME\?|(?:VALUE|DIV/0|REF|NUM)!)')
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
    if is_record:

        def count_records(rows: list[list[str]]) -> int:
            return sum(is_record(cells) for cells in map(_trimmed, rows) if cells)

        delimiter = guess_delimiter(lines.values(), count_records, _MARKS + _SPACES) or "\t"
    else:
        delimiter = guess_delimiter(lines.values(), mostly_have_columns) or _SPACES
    try:
        rows = [Row(number, _trimmed(_cells(line, delimiter))) for number, line in lines.items()]
    except csv.Error as error:
        raise InputError(f"{path}: is not a table of words ({error}).") from error
    return _without_row_numbers([row for row in rows if row.cells])


def guess_delimiter(
    lines: Collection[str], fit: Callable[[list[list[str]]], int], among: str = _MARKS
) -> str | None:
    """The delimiter whose rows of cells `fit` rates highest, and of equals the first. None if all get 0."""
    ratings = dict.fromkeys(among, 0)
    for delimiter in among:
        with suppress(csv.Error):
            ratings[delimiter] = fit([_cells(line, delimiter) for line in lines])
    return max(among, key=ratings.__getitem__) if any(ratings.values()) else None


def mostly_have_columns(rows: list[list[str]]) -> bool:
    return sum(len(cells) > 1 for cells in rows) > len(rows) / 2


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def as_number(cell: str) -> float:
    return float(cell.replace(",", "."))


def without_invisible(text: str) -> str:
    """And with composed accents."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text))


def _filled_lines(path: Path, most: int | None) -> dict[int, str]:
    """By their numbers, with composed accents and no invisible characters."""
    text = without_invisible(read_small_text(path))
    lines = {}
    for number, line in enumerate(text.split("\n")[:most], 1):
        is_blank = not line.strip().strip('\t;," ')
        if is_blank or _EXCEL_HINT.fullmatch(line) or _COMMENT.match(line):
            continue
        if '"' in line and _UNCLOSED_CELL.fullmatch(line):
            raise InputError(
                f"{path}, line {number}: a quoted cell does not end on its line. Remove the line break."
            )
        lines[number] = line
    return lines


def _cells(line: str, delimiter: str) -> list[str]:
    # R's write.table parts cells by spaces and quotes them.
    if delimiter == _SPACES and ("\t" in line or line.count('"') < 2):
        return line.split()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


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
