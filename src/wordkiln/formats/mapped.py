"""Named arrays of any lengths in one Arrow file, which is memory-mapped and never copied."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordkiln.arrays import Ints
from wordkiln.formats.atomic import published


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any] | pa.Array]) -> None:
    # The table has one row, whose cells are the arrays.
    cells = {name: pa.LargeListArray.from_arrays([0, len(each)], each) for name, each in arrays.items()}
    table = pa.table(cells)
    with published(path) as draft, pa.ipc.new_file(str(draft), table.schema) as file:
        file.write_table(table)


def map_arrays(path: Path) -> dict[str, pa.Array]:
    with pa.memory_map(str(path)) as file:
        row = pa.ipc.open_file(file).get_batch(0)
    return {name: row[name].values for name in row.schema.names}


def compact(values: Ints) -> Ints:
    """In the smallest signed type that holds them."""
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    return values.astype(np.min_scalar_type(-largest - 1), copy=False)
