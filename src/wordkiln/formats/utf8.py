"""Arrow's strings as NumPy arrays of their UTF-8 bytes, and back, without a Python object for each."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordkiln.arrays import Ints

Bytes = NDArray[np.uint8]


def bytes_of(strings: pa.StringArray) -> tuple[Bytes, Ints]:
    """String i is `data[starts[i]:starts[i + 1]]`."""
    _, offsets, data = strings.buffers()
    starts = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return np.frombuffer(data, np.uint8, starts[-1]), starts


def strings_of(data: Bytes, starts: Ints) -> pa.StringArray:
    """The reverse of `bytes_of`. The strings share their memory with `data`."""
    offsets = pa.py_buffer(starts.astype(np.int32, copy=False))
    return pa.StringArray.from_buffers(len(starts) - 1, offsets, pa.py_buffer(data))


def substrings(data: Bytes, starts: Ints, ends: Ints) -> pa.StringArray:
    """Spans that come in order and do not overlap."""
    bounds = np.zeros(2 * len(starts) + 1, np.int32)
    bounds[1::2], bounds[2::2] = starts, ends
    return strings_of(data, bounds).take(np.arange(1, len(bounds), 2))
