"""Excel's workbooks (XLSX): each sheet that has the text's column is a table, as a CSV file is."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, islice

from wordkiln.formats.delimited import MAX_TITLE_ROWS
from wordkiln.formats.workbooks import Sheet, workbook_sheets
from wordkiln.settings import Reading

from ...tally import Tally
from ..blocks import Block, Document, Record
from ..corpus_file import CorpusFile
from ..fields import as_text, missing_field
from . import extracted
from .delimited import has_field, table_records
from .office import open_package


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    counts = Counter[str]()
    return extracted.cut_extracted(file, format_name, _records(file, counts), counts)


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    """A cell may hold HTML, as one of a CSV file may."""
    return (document._replace(has_markup=True) for document in extracted.read(block, reading, tally))


def _records(file: CorpusFile, counts: Counter[str]) -> Iterator[Record]:
    field, numbers = file.reading.text_field, count(1)
    passed_over: list[list[str]] = []
    has_table = False
    with open_package(file) as source:
        for sheet in workbook_sheets(source, file.path):
            rows, above = _filled_rows(sheet), []
            for line, names in islice(rows, MAX_TITLE_ROWS + 1):
                if has_field(names, field):
                    # A sheet's row has no end, so cells may be missing, or lie beside the table.
                    fitted = ((at, (cells + [""] * len(names))[: len(names)]) for at, cells in rows)
                    where = f"{file.path}, sheet {sheet.name!r}, row"
                    yield from table_records((line, names), fitted, numbers, file.reading, where)
                    has_table = True
                    break
                above.append(names)
            else:
                counts["dropped.sheets.without the text's column"] += bool(above)
                passed_over += above
    if passed_over and not has_table:
        likely_header = next((cells for cells in passed_over if sum(map(bool, cells)) > 1), passed_over[0])
        raise missing_field(list(filter(None, likely_header)), field, str(file.path))


def _filled_rows(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    for number, values in enumerate(sheet.rows, 1):
        if values:
            yield number, [as_text(value) or "" for value in values]
