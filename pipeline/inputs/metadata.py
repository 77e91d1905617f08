"""Reads a table of metadata: a header, and a row for each document."""

import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.tables import without_invisible
from wordkiln.formats.user_tables import SAMPLED_ROWS, Row, table_rows

from .fields import as_text, folded


class MetadataTable(NamedTuple):
    path: Path
    # By name, each row's value, with "" for none.
    columns: dict[str, list[str]]
    # Each row's number in the file, for errors.
    numbers: list[int]


def read_metadata(path: Path) -> MetadataTable:
    names, rows, _ = table_rows(path)
    if names is None:
        return _under_header(rows, path)
    return _table(path, names, [(number, _cells(row)) for number, row in rows])


def _under_header(rows: Iterable[Row], path: Path) -> MetadataTable:
    """The header is the first row that is as full as most, which titles above it are not."""
    filled = [(number, cells) for number, row in rows if (cells := _cells(row))]
    sizes = [sum(map(bool, cells)) for _, cells in filled[:SAMPLED_ROWS]]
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
