"""CSV and TSV: a header, and then rows with the text in one of their columns."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

from wordkiln.errors import InputError
from wordkiln.formats.tables import guess_delimiter
from wordkiln.formats.text import MAX_RECORD_CHARACTERS

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records
from ..fields import find_field, folded, missing_field, require_fields
from .records import EXTRACTOR_FIELDS, record_of

_MAX_TITLE_ROWS = 8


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
    rows = _rows(chain([(header.number, header.line)], lines), header.delimiter, file.path)
    _, names = next(rows)
    where = f"{file.path}, line {header.number}"
    text_column = find_field(names, file.reading.text_field, where)
    wanted = {names[text_column], *require_fields(names, file.reading, where), *EXTRACTOR_FIELDS}
    columns = {name: names.index(name) for name in names if name in wanted}
    filled = ((line, cells) for line, cells in rows if any(map(str.strip, cells)) and cells != names)
    for number, (line, cells) in enumerate(filled, 1):
        where = f"{file.path}, line {line}"
        if any(cells[len(names) :]) or len(cells) <= text_column:
            raise InputError(
                f"{where}: has {len(cells)} columns, and the header has {len(names)}. "
                f"Text that holds {header.delimiter!r} or a line break needs double quotes around it."
            )
        row = {name: cells[at] or None if at < len(cells) else None for name, at in columns.items()}
        yield record_of(row, number, line, file.reading, where)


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
    for candidate in islice(candidates, _MAX_TITLE_ROWS + 1):
        if folded(field) in map(folded, candidate.names):
            return candidate
        passed_over.append(candidate)
    if passed_over:
        first = passed_over[0]
        raise missing_field(first.names, field, f"{file.path}, line {first.number}")
    return None


def _rows(lines: Iterable[tuple[int, str]], delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and its cells."""
    taken: list[tuple[int, str]] = []

    def taking() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield numbered[1]

    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    reader = csv.reader(taking(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    while True:
        try:
            cells = next(reader)
            yield taken[0][0], cells
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter != "\t":
                raise InputError(
                    f"{path}, line {taken[0][0]}: a quoted field does not end properly ({error}). "
                    "Inside one, a double quote is written twice."
                ) from error
            # Many TSV files quote nothing, so a text there may just open with a quotation mark.
            yield from ((number, line.rstrip("\n").split("\t")) for number, line in taken)
        taken.clear()
