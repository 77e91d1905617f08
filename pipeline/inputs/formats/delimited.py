"""CSV and TSV: a header, and then rows with the text in one of their columns."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple, TextIO

from wordkiln.errors import InputError
from wordkiln.formats.tables import guess_delimiter
from wordkiln.formats.text import MAX_RECORD_CHARACTERS
from wordkiln.settings import Reading

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records
from ..fields import find_field, folded, missing_field, require_fields
from .records import EXTRACTOR_FIELDS, record_of

MAX_TITLE_ROWS = 8
# Its first line's number, and its cells.
Row = tuple[int, list[str]]


class _Header(NamedTuple):
    number: int
    line: str
    delimiter: str

    @property
    def names(self) -> list[str]:
        return [name.strip('" \n') for name in self.line.split(self.delimiter)]


def recognize(file: CorpusFile) -> bool:
    return file.has_suffix(".csv", ".tsv")


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    with file.open() as stream:
        yield from cut_records(file, format_name, _records(stream, file))


def _records(stream: TextIO, file: CorpusFile) -> Iterator[Record]:
    lines = enumerate(iter(lambda: stream.readline(MAX_RECORD_CHARACTERS), ""), 1)
    header = _find_header(lines, file)
    if header is None:
        return
    lines_from_header = chain([(header.number, header.line)], lines)
    rows = _rows(lines_from_header, header, file.head_lines, file.path, not file.reading.has_first_readers)
    _, names = next(rows)
    text_column = find_field(names, file.reading.text_field, f"{file.path}, line {header.number}")

    def fitting() -> Iterator[Row]:
        for line, cells in rows:
            if any(map(str.strip, cells)) and (any(cells[len(names) :]) or len(cells) <= text_column):
                raise InputError(
                    f"{file.path}, line {line}: has {len(cells)} columns, and the header has {len(names)}. "
                    f"Text that holds {header.delimiter!r} or a line break needs double quotes around it."
                )
            yield line, cells

    yield from table_records((header.number, names), fitting(), count(1), file.reading, f"{file.path}, line")


def table_records(
    header: Row, rows: Iterable[Row], numbers: Iterator[int], reading: Reading, place: str
) -> Iterator[Record]:
    """The filled rows, each with the next of `numbers`. In an error, its line follows `place`."""
    header_line, names = header
    where = f"{place} {header_line}"
    text_name = names[find_field(names, reading.text_field, where)]
    wanted = {text_name, *require_fields(names, reading, where), *EXTRACTOR_FIELDS}
    columns = {name: names.index(name) for name in names if name in wanted}
    for line, cells in rows:
        if any(map(str.strip, cells)) and cells != names:
            row = {name: cells[at] or None if at < len(cells) else None for name, at in columns.items()}
            yield record_of(row, next(numbers), line, reading, f"{place} {line}")


def has_field(names: Iterable[str], field: str) -> bool:
    return folded(field) in map(folded, names)


def _find_header(lines: Iterator[tuple[int, str]], file: CorpusFile) -> _Header | None:
    """The first row, under any titles, that has the text field. An empty table has none."""
    field = file.reading.text_field
    delimiters = "\t,;" if file.has_suffix(".tsv") else ",;\t"
    candidates = (
        _Header(number, line, guess_delimiter([line], lambda rows: len(rows[0]), delimiters) or delimiters[0])
        for number, line in lines
        if line.strip('\t;," \n') and not line.lower().startswith("sep=")
    )
    passed_over = []
    for candidate in islice(candidates, MAX_TITLE_ROWS + 1):
        if has_field(candidate.names, field):
            return candidate
        passed_over.append(candidate)
    if passed_over:
        first = passed_over[0]
        raise missing_field(first.names, field, f"{file.path}, line {first.number}")
    return None


def rows_of_table(lines: list[str], delimiter: str, path: Path) -> Iterator[Row]:
    """Of a whole table in memory, titles included. Its `lines` have no line ends."""
    numbered = [(number, f"{line}\n") for number, line in enumerate(lines, 1)]
    widest = max(numbered[: MAX_TITLE_ROWS + 1], key=lambda each: each[1].count(delimiter))
    return _rows(numbered, _Header(*widest, delimiter), lines, path, is_watchful=True)


def _rows(
    lines: Iterable[tuple[int, str]], header: _Header, head: list[str], path: Path, is_watchful: bool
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


def _quotes_nothing(head: list[str], header: _Header) -> bool:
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


def _are_rows(taken: list[tuple[int, str]], header: _Header) -> bool:
    """Whether the lines of what passes for one row are each a row, which two stray quotes have tied up."""
    if len(taken) < 2 or (width := len(header.names)) < 2:
        return False
    rows = [line.split(header.delimiter) for _, line in taken if line.strip()]
    if header.delimiter == "\t":
        return all(len(cells) == width for cells in rows)
    # Prose has commas too, so it takes more to tell.
    return len(rows) > 2 and all(len(cells) >= width and cells[0].isdecimal() for cells in rows)
