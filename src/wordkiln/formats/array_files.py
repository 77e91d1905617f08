"""Tables as Parquet, and arrays as NumPy's files."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wordkiln.arrays import Ints
from wordkiln.formats.atomic import published

# A copy of this size stays in the processor's cache until it is written.
_BYTES_PER_WRITE = 1 << 19


def write_table(path: Path, table: pa.Table) -> None:
    repetitive = [
        column.name for column in table.schema if pa.types.is_dictionary(column.type) or column.name == "head"
    ]
    ascending = {"sentence": "DELTA_BINARY_PACKED"} if "sentence" in table.column_names else {}
    with published(path) as draft:
        pq.write_table(
            table,
            draft,
            compression="zstd",
            use_dictionary=repetitive,
            column_encoding=ascending,
            write_statistics=False,
        )


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)


def without_dictionaries(table: pa.Table) -> pa.Table:
    plain = [f.with_type(pa.string()) if pa.types.is_dictionary(f.type) else f for f in table.schema]
    return table.cast(pa.schema(plain))


def write_ids(path: Path, ids: Ints, durable: bool = True) -> None:
    with published(path, durable) as draft:
        write_array(draft, ids.astype(np.int32, copy=False))


def write_array(path: Path, array: NDArray[Any]) -> None:
    """As `np.save`, which writes from C and does not say that the disk is full, and is slow on a view."""
    header = np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
    rows = max(_BYTES_PER_WRITE // max(array[:1].nbytes, 1), 1)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for first in range(0, len(array), rows):
            file.write(np.ascontiguousarray(array[first : first + rows]).data)
