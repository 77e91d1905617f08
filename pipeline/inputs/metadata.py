"""Reads a table of metadata as people and programs save it: CSV, TSV, XLSX, JSON Lines or Parquet."""

import json
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table
from wordkiln.formats.tables import guess_delimiter, without_invisible
from wordkiln.formats.text import open_bytes, read_small_text
from wordkiln.formats.workbooks import is_workbook, workbook_rows

from .fields import as_text, folded
from .formats.delimited import rows_of_table

# The delimiter and the header are looked for in this many rows.
_SAMPLED_ROWS = 100

# Its number in the file, and its cells.
_Row = tuple[int, Sequence[object]]


class MetadataTable(NamedTuple):
    path: Path
    # By name, each row's value, with "" for none.
    columns: dict[str, list[str]]
    # Each row's number in the file, for errors.
    numbers: list[int]


def read_metadata(path: Path) -> MetadataTable:
    """The format is known by the content, since a link may lead to a file that has no suffix."""
    if is_workbook(path):
        rows: Iterable[_Row] = enumerate(workbook_rows(path), 1)
    elif _is_parquet(path):
        return _from_parquet(path)
    elif (text := read_small_text(path)).lstrip().startswith("{"):
        return _from_json_lines(text, path)
    else:
        rows = _delimited(text, path)
    return _under_header(rows, path)


def _is_parquet(path: Path) -> bool:
    with open_bytes(path) as file:
        return file.read(4) == b"PAR1"


def _from_parquet(path: Path) -> MetadataTable:
    try:
        table = read_table(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: the Parquet file is truncated or damaged. Save it again.") from error
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return _table(path, table.column_names, [(number, _cells(row)) for number, row in enumerate(rows, 1)])


def _from_json_lines(text: str, path: Path) -> MetadataTable:
    records = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records[number] = json.loads(line)
            except (ValueError, RecursionError):
                records[number] = None
            if not isinstance(records[number], dict):
                raise InputError(f"{path}, line {number}: is not a JSON object. Give one on each line.")
    names = list(dict.fromkeys(name for record in records.values() for name in record))
    return _table(path, names, [(number, _cells(map(each.get, names))) for number, each in records.items()])


def _delimited(text: str, path: Path) -> Iterable[_Row]:
    def cells_in_even_rows(rows: list[list[str]]) -> int:
        """The true delimiter gives many rows of one width, and commas within values do not."""
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return max((width * count for width, count in widths.items()), default=0)

    lines = text.split("\n")
    if lines[0].lower().startswith("sep="):
        lines[0] = ""
    delimiter = guess_delimiter(list(islice(filter(str.strip, lines), _SAMPLED_ROWS)), cells_in_even_rows)
    return rows_of_table(lines, delimiter or ",", path)


def _under_header(rows: Iterable[_Row], path: Path) -> MetadataTable:
    """The header is the first row that is as full as most, which titles above it are not."""
    filled = [(number, cells) for number, row in rows if (cells := _cells(row))]
    sizes = [sum(map(bool, cells)) for _, cells in filled[:_SAMPLED_ROWS]]
    usual = statistics.median_high(sizes or [0])
    if usual < 2:
        raise InputError(
            f"{path}: is not a table. Give it a header, a key column, and a column for each field."
        )
    # pandas and R leave their column of row names without a heading.
    first = next(at for at, size in enumerate(sizes) if size + (not filled[at][1][0]) >= usual)
    (_, names), *body = filled[first:]
    body = [(number, cells) for number, cells in body if cells != names]
    for number, cells in body:
        if len(cells) > len(names):
            raise InputError(
                f"{path}, row {number}: has {len(cells)} columns, and the header has {len(names)}. "
                "Give each column a name, and put double quotes around a value that holds the delimiter."
            )
    return _table(path, names, body)


def _table(path: Path, names: list[str], rows: list[tuple[int, list[str]]]) -> MetadataTable:
    if not rows:
        raise InputError(f"{path}: has no rows. Give it one for each document.")
    columns: dict[str, list[str]] = {}
    for at, name in enumerate(names):
        values = [cells[at] if at < len(cells) else "" for _, cells in rows]
        # A column without a name is empty or numbers the rows, or else it has the rows' names.
        if not name and all(value.isdecimal() for value in values if value):
            continue
        name = name or f"column_{at + 1}"
        if folded(name) in map(folded, columns):
            raise InputError(f"{path}: has two columns named {name!r}. Rename one.")
        columns[name] = values
    return MetadataTable(path, columns, [number for number, _ in rows])


def _cells(row: Iterable[object]) -> list[str]:
    """As text, the same from every format, and without the empty ones at the end."""
    texts = (without_invisible(as_text(value) or "") for value in row)
    cells = [" ".join(text.split()) for text in texts]
    while cells and not cells[-1]:
        cells.pop()
    # A spreadsheet turns True into TRUE.
    return [cell.lower() if cell.lower() in ("true", "false") else cell for cell in cells]
