"""CSV and TSV: a header, and then rows with the text in one of their columns."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import TextIO

from wordkiln.errors import InputError
from wordkiln.formats.delimited import MAX_TITLE_ROWS, Header, Row, delimited_rows
from wordkiln.formats.tables import guess_delimiter
from wordkiln.formats.text import MAX_RECORD_CHARACTERS
from wordkiln.settings import Reading

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records
from ..fields import find_field, folded, missing_field, require_fields
from .records import EXTRACTOR_FIELDS, record_of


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
    rows = delimited_rows(
        lines_from_header, header, file.head_lines, file.path, not file.reading.has_first_readers
    )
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


def _find_header(lines: Iterator[tuple[int, str]], file: CorpusFile) -> Header | None:
    """The first row, under any titles, that has the text field. An empty table has none."""
    field = file.reading.text_field
    delimiters = "\t,;" if file.has_suffix(".tsv") else ",;\t"
    candidates = (
        Header(number, line, guess_delimiter([line], lambda rows: len(rows[0]), delimiters) or delimiters[0])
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
