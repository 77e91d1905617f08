"""Reads a whole table as people and programs save it: CSV, TSV, XLSX, JSON Lines or Parquet."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table
from wordkiln.formats.delimited import rows_of_table
from wordkiln.formats.tables import guess_delimiter
from wordkiln.formats.text import open_bytes, read_small_text
from wordkiln.formats.workbooks import is_workbook, workbook_rows

# The delimiter and the header are looked for in this many rows.
SAMPLED_ROWS = 100

# Its number in the file, and its cells.
Row = tuple[int, Sequence[object]]


class TableRows(NamedTuple):
    # The columns' names, if the format keeps them apart. Otherwise any header is among the rows.
    names: list[str] | None
    rows: Iterable[Row]
    delimiter: str | None = None


def table_rows(path: Path) -> TableRows:
    """The format is known by the content, since a link may lead to a file that has no suffix."""
    if is_workbook(path):
        return TableRows(None, enumerate(workbook_rows(path), 1))
    if _is_parquet(path):
        return _from_parquet(path)
    text = read_small_text(path)
    return _from_json_lines(text, path) if text.lstrip().startswith("{") else _delimited(text, path)


def _is_parquet(path: Path) -> bool:
    with open_bytes(path) as file:
        return file.read(4) == b"PAR1"


def _from_parquet(path: Path) -> TableRows:
    try:
        table = read_table(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: the Parquet file is truncated or damaged. Save it again.") from error
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return TableRows(table.column_names, enumerate(rows, 1))


def _from_json_lines(text: str, path: Path) -> TableRows:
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
    return TableRows(names, [(number, list(map(each.get, names))) for number, each in records.items()])


def _delimited(text: str, path: Path) -> TableRows:
    def cells_in_even_rows(rows: list[list[str]]) -> int:
        """The true delimiter gives many rows of one width, and commas within values do not."""
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return max((width * count for width, count in widths.items()), default=0)

    lines = text.split("\n")
    if lines[0].lower().startswith("sep="):
        lines[0] = ""
    delimiter = guess_delimiter(list(islice(filter(str.strip, lines), SAMPLED_ROWS)), cells_in_even_rows)
    return TableRows(None, rows_of_table(lines, delimiter or ",", path), delimiter)
