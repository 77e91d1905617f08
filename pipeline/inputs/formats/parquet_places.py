"""Finds a large Parquet file's blocks from the lengths of its texts, and leaves the rows to the workers.

The cuts are exactly those of `cut_records`, since stored runs resume by block.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordkiln.settings import Reading

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..cutting import parts_of
from ..fields import find_field
from ..places import Excerpt, ShardContent
from .parquet import BUFFER_BYTES, ROWS_PER_READ, damage_named, records_of, wanted_columns

# A row group can be read only from its start. Past this size, a copy of a block's rows costs less.
MAX_ENTERED_GROUP_BYTES = 16_000_000
_MAX_ROWS_PER_READ = 4096


class RowRange(NamedTuple):
    """Rows of the input, which lie in `groups` after `skipped` others."""

    shell: Block
    groups: range
    skipped: int
    rows: int

    def read(self, file: Path, reading: Reading) -> Block:
        with damage_named(file):
            status = file.stat()
            footer = _footer(file, status.st_mtime_ns, status.st_ctime_ns)
            with _opened(file, footer) as table:
                return _block(self.shell, self._batches(table, reading), reading)

    def _batches(self, table: pq.ParquetFile, reading: Reading) -> Iterator[pa.RecordBatch]:
        columns = wanted_columns(table.schema_arrow.names, reading, self.shell.path)
        first, end = self.skipped, self.skipped + self.rows
        for batch in table.iter_batches(ROWS_PER_READ, list(self.groups), columns, use_threads=False):
            yield batch[max(first, 0) : end]
            first, end = first - len(batch), end - len(batch)
            if end <= 0:
                return


class CopiedRows(NamedTuple):
    """Rows that were saved as an Arrow stream."""

    shell: Block

    def read(self, file: Path, reading: Reading) -> Block:
        batches = pa.ipc.open_stream(file.read_bytes())
        with damage_named(self.shell.path):
            return _block(self.shell, batches, reading)


class _Rows(NamedTuple):
    rows_before: int
    batch: pa.RecordBatch


@dataclass
class _Gathered:
    """A block in the making: runs of whole rows, and the parts of rows that are too long for one block."""

    room: int
    contents: list[_Rows | Record] = field(default_factory=list)


def locate(file: CorpusFile, format_name: str) -> Iterable[ShardContent] | None:
    with damage_named(file.path), _opened(file.path) as table:
        schema, footer = table.schema_arrow, table.metadata
    text_field = schema[find_field(schema.names, file.reading.text_field, str(file.path))]
    kind = text_field.type.value_type if pa.types.is_dictionary(text_field.type) else text_field.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view()):
        return None
    return _contents(file, format_name, footer, text_field.name)


def _contents(
    file: CorpusFile, format_name: str, footer: pq.FileMetaData, text_column: str
) -> Iterator[ShardContent]:
    groups = list(map(footer.row_group, range(footer.num_row_groups)))
    group_starts = [0, *accumulate(group.num_rows for group in groups)]
    group_bytes = [group.total_byte_size for group in groups]
    can_be_entered = max(group_bytes, default=0) <= MAX_ENTERED_GROUP_BYTES
    rows_in_a_buffer = BUFFER_BYTES * footer.num_rows // max(sum(group_bytes), 1)
    rows_per_read = min(max(rows_in_a_buffer, ROWS_PER_READ), _MAX_ROWS_PER_READ)
    with damage_named(file.path), _opened(file.path, footer) as table:
        columns = wanted_columns(table.schema_arrow.names, file.reading, file.path)
        batches = table.iter_batches(rows_per_read, columns=columns)
        for contents in _cut(batches, text_column, file):
            runs = [each for each in contents if isinstance(each, _Rows)]
            if not runs or len(runs) < len(contents):
                records = [record for each in contents for record in _as_records(each, file)]
                yield [Block(file.path, format_name, first_line=None, text="", records=records)]
                continue
            first, rows = runs[0].rows_before, sum(len(run.batch) for run in runs)
            shell = Block(file.path, format_name, first_line=None, text="", rows_before=first)
            if can_be_entered:
                own = range(bisect_right(group_starts, first) - 1, bisect_left(group_starts, first + rows))
                yield RowRange(shell, own, first - group_starts[own[0]], rows)
            else:
                yield Excerpt(_serialized([run.batch for run in runs]), CopiedRows(shell))


def _cut(
    batches: Iterable[pa.RecordBatch], text_column: str, file: CorpusFile
) -> Iterator[list[_Rows | Record]]:
    size = file.reading.shard_size
    block, rows_before = _Gathered(size), 0
    for whole in batches:
        # A slice of a dictionary or of views would carry all the column's texts into each copy.
        texts = whole[text_column].cast(pa.large_string())
        batch = whole.set_column(whole.schema.get_field_index(text_column), text_column, texts)
        lengths = pc.utf8_length(texts).fill_null(0).to_numpy()
        # The room that all the rows before each would take.
        taken = np.concatenate([[0], np.cumsum(lengths + 1)])
        row = 0
        while row < len(batch):
            end = int(np.searchsorted(taken, taken[row] + block.room + 1, side="right")) - 1
            if end > row:
                block.contents.append(_Rows(rows_before + row, batch[row:end]))
                block.room -= int(taken[end] - taken[row])
                row = end
            elif lengths[row] <= size:
                yield block.contents
                block = _Gathered(size)
            else:
                [record] = _as_records(_Rows(rows_before + row, batch[row : row + 1]), file)
                for part in parts_of(record, size):
                    length = len(part.text or "")
                    if block.contents and length > block.room:
                        yield block.contents
                        block = _Gathered(size)
                    block.contents.append(part)
                    block.room -= length + 1
                row += 1
        rows_before += len(batch)
    yield block.contents


def _as_records(content: _Rows | Record, file: CorpusFile) -> Iterable[Record]:
    if isinstance(content, Record):
        return [content]
    return records_of([content.batch], content.rows_before, file.reading, file.path)


def _serialized(batches: list[pa.RecordBatch]) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batches[0].schema) as stream:
        for batch in batches:
            stream.write_batch(batch)
    return memoryview(sink.getvalue())


def _block(shell: Block, batches: Iterable[pa.RecordBatch], reading: Reading) -> Block:
    records = list(records_of(batches, shell.rows_before, reading, shell.path))
    return Block(shell.path, shell.format, first_line=None, text="", records=records)


@contextmanager
def _opened(path: Path, footer: pq.FileMetaData | None = None) -> Iterator[pq.ParquetFile]:
    """Python opens the file, since Arrow takes no name that is not UTF-8. No whole row group is held."""
    with (
        path.open("rb") as source,
        pq.ParquetFile(source, metadata=footer, buffer_size=BUFFER_BYTES, pre_buffer=False) as table,
    ):
        yield table


@lru_cache(maxsize=4)
def _footer(path: Path, *time_stamps: int) -> pq.FileMetaData:
    """Kept from job to job, since that of thousands of row groups takes longer to read than a block."""
    with _opened(path) as table:
        return table.metadata
