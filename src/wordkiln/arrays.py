"""The array types that stages pass to each other, and ragged-array arithmetic."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def ceil_div(dividend: int, divisor: int) -> int:
    """The quotient, rounded up."""
    return (dividend + divisor - 1) // divisor


def starts_of(lengths: Sequence[int] | Ints | Flags) -> Ints:
    """Where each of consecutive runs starts, and after those, where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(firsts: Ints, sizes: Ints) -> Ints:
    """The concatenation of `range(first, first + size)` for each pair."""
    offsets = starts_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(firsts - offsets[:-1], sizes)
