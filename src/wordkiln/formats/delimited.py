"""The rows of a CSV or TSV file whose cells may hold prose, with line breaks and stray quotes."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.text import MAX_RECORD_CHARACTERS

MAX_TITLE_ROWS = 8
# Its first line's number, and its cells.
Row = tuple[int, list[str]]


class Header(NamedTuple):
    number: int
    line: str
    delimiter: str

    @property
    def names(self) -> list[str]:
        return [name.strip('" \n') for name in self.line.split(self.delimiter)]


def rows_of_table(lines: list[str], delimiter: str, path: Path) -> Iterator[Row]:
    """Of a whole table in memory, titles included. Its `lines` have no line ends."""
    numbered = [(number, f"{line}\n") for number, line in enumerate(lines, 1)]
    widest = max(numbered[: MAX_TITLE_ROWS + 1], key=lambda each: each[1].count(delimiter))
    return delimited_rows(numbered, Header(*widest, delimiter), lines, path, is_watchful=True)


def delimited_rows(
    lines: Iterable[tuple[int, str]], header: Header, head: list[str], path: Path, is_watchful: bool
) -> Iterator[Row]:
    """`head` has the file's first lines. If it `is_watchful`, it looks out for stray quotes."""
    is_tsv = header.delimiter == "\t"
    # Many TSV files quote nothing, so a text there may just open with a quotation mark.
    if is_tsv and is_watchful and _quotes_nothing(head[header.number - 1 :], header):
        yield from _unquoted(lines)
        return
    for taken, cells in _quoted_rows(lines, header.delimiter):
        if cells is not None and not (is_watchful and _are_rows(taken, header)):
            yield taken[0][0], cells
        elif is_tsv:
            yield from _unquoted(taken)
        else:
            raise InputError(
                f"{path}, line {taken[0][0]}: a quoted field does not end properly. "
                "Inside one, a double quote is written twice."
            )


def _quoted_rows(
    lines: Iterable[tuple[int, str]], delimiter: str
) -> Iterator[tuple[list[tuple[int, str]], list[str] | None]]:
    """Each row's numbered lines, and its cells unless its quotes are wrong."""
    taken: list[tuple[int, str]] = []

    def taking() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield numbered[1]

    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    reader = csv.reader(taking(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    while True:
        try:
            yield taken, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield taken, None
        taken.clear()


def _unquoted(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    return ((number, line.rstrip("\n").split("\t")) for number, line in lines)


def _quotes_nothing(head: list[str], header: Header) -> bool:
    """Whether more rows have quotes that no writer of CSV makes than have those that only such a one does."""
    leaning = 0
    for taken, cells in _quoted_rows(enumerate(f"{line}\n" for line in head), "\t"):
        if cells is None:
            # The head may end inside a quoted field.
            leaning += len(taken) == 1 or taken[-1][0] < len(head) - 1
        elif _are_rows(taken, header):
            leaning += 1
        else:
            leaning -= len(taken) > 1 or '""' in taken[0][1]
    return leaning > 0 and '"' not in header.line


def _are_rows(taken: list[tuple[int, str]], header: Header) -> bool:
    """Whether the lines of what passes for one row are each a row, which two stray quotes have tied up."""
    if len(taken) < 2 or (width := len(header.names)) < 2:
        return False
    rows = [line.split(header.delimiter) for _, line in taken if line.strip()]
    if header.delimiter == "\t":
        return all(len(cells) == width for cells in rows)
    # Prose has commas too, so it takes more to tell.
    return len(rows) > 2 and all(len(cells) >= width and cells[0].isdecimal() for cells in rows)
