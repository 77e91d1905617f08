"""Parquet: a table with the text in one of its columns."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wordkiln.errors import InputError
from wordkiln.settings import Reading

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records
from ..fields import find_field, require_fields
from .records import EXTRACTOR_FIELDS, record_of

ROWS_PER_READ = 256
BUFFER_BYTES = 1 << 20


def recognize(file: CorpusFile) -> bool:
    return file.head_bytes.startswith(b"PAR1") and b"\0" in file.head_bytes


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    return cut_records(file, format_name, _all_records(file))


def wanted_columns(names: list[str], reading: Reading, path: Path) -> list[str]:
    wanted = {
        names[find_field(names, reading.text_field, str(path))],
        *require_fields(names, reading, str(path)),
    }
    return [name for name in dict.fromkeys(names) if name in wanted | EXTRACTOR_FIELDS]


def records_of(
    batches: Iterable[pa.RecordBatch], rows_before: int, reading: Reading, path: Path
) -> Iterator[Record]:
    rows, name = (row for batch in batches for row in batch.to_pylist()), str(path)
    for number, row in enumerate(rows, rows_before + 1):
        yield record_of(row, number, None, reading, f"{name}, row {number}")


@contextmanager
def damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: the Parquet file is truncated or damaged. Copy it again.") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: has text that is not UTF-8, as Parquet's must be. Write it anew."
        ) from error


def _all_records(file: CorpusFile) -> Iterator[Record]:
    with (
        damage_named(file.path),
        file.open_seekable() as source,
        pq.ParquetFile(source, buffer_size=BUFFER_BYTES) as table,
    ):
        columns = wanted_columns(table.schema_arrow.names, file.reading, file.path)
        yield from records_of(table.iter_batches(ROWS_PER_READ, columns=columns), 0, file.reading, file.path)
