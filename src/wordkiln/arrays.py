"""The array types that stages pass to each other, and arithmetic on rows and ragged arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
# What an .npz file holds.
Arrays = Mapping[str, NDArray[Any]]


def ceil_div(dividend: int, divisor: int) -> int:
    """The quotient, rounded up."""
    return (dividend + divisor - 1) // divisor


def batches(count: int, size: int) -> list[slice]:
    """Cut `count` rows into runs of `size`. The last may be shorter."""
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]


def to_unit_length(vectors: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays as it is."""
    return vectors / row_lengths(vectors)[:, None]


def row_lengths(vectors: Floats) -> Floats:
    """What to divide each row by: its length, or 1 for a row of zeros."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.where(lengths > 0, lengths, np.float32(1))


def starts_of(lengths: Sequence[int] | Ints | Flags) -> Ints:
    """Where each of consecutive runs starts, and after those, where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(firsts: Ints, sizes: Ints) -> Ints:
    """The concatenation of `range(first, first + size)` for each pair."""
    offsets = starts_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(firsts - offsets[:-1], sizes)


def sorted_with_order(values: Ints) -> tuple[Ints, Ints]:
    """Values of zero or more in ascending order, and the place that each came from. Ties keep their order."""
    place_bits = len(values).bit_length()
    if int(values.max(initial=0)).bit_length() + place_bits > 63:
        order = np.argsort(values, kind="stable")
        return values[order], order
    # Sorting values with their places in the low bits is several times as quick as `argsort`.
    packed = values.astype(np.int64) << place_bits
    packed |= np.arange(len(values))
    packed.sort()
    return packed >> place_bits, packed & (2**place_bits - 1)


def prefixed(arrays: Arrays, prefix: str) -> dict[str, NDArray[Any]]:
    """So that several things' arrays can share a file."""
    return {prefix + name: array for name, array in arrays.items()}


def under(arrays: Arrays, prefix: str) -> dict[str, NDArray[Any]]:
    """The arrays whose names have this prefix, without it."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def packed_lines(lines: Iterable[str]) -> NDArray[np.uint8]:
    """As UTF-8, since NumPy would pad each string to the longest."""
    return np.frombuffer("".join(line + "\n" for line in lines).encode(), np.uint8)


def unpacked_lines(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]
