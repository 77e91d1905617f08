"""Products and a truncated SVD of sparse matrices, with the same bits on any number of threads."""

import operator
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints, ceil_div
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import WIDTH, load, multiply_add, padded_matrix, splat, store
from wordkiln.compute.threads import in_order

from ...whitening import gram, principal_axes, row_slabs

_ENTRIES_PER_JOB = 500_000
# A row's sums over a strip stay in four registers.
_STRIP_WIDTH = 4 * WIDTH
# The randomised SVD looks for this many more directions than it keeps, and improves them this often.
_SPARE_DIRECTIONS, _POWER_ITERATIONS = 24, 1


def product(sparse: csr_array, dense: Floats, threads: int) -> Floats:
    """`sparse @ dense`. SciPy's has no SIMD, and one thread.

    It takes a strip of `dense`'s columns at a time. A strip fits the cache far better than whole rows do.
    """
    width = dense.shape[1]
    strip = padded_matrix(len(dense), _STRIP_WIDTH)
    result = padded_matrix(sparse.shape[0], ceil_div(width, _STRIP_WIDTH) * _STRIP_WIDTH)
    values = np.asarray(sparse.data, np.float32)
    columns, starts = np.asarray(sparse.indices, np.int32), np.asarray(sparse.indptr, np.int64)
    cuts = np.unique([*np.searchsorted(starts, np.arange(0, sparse.nnz, _ENTRIES_PER_JOB)), len(result)])

    def multiply(first_column: int, rows: tuple[int, int]) -> None:
        _multiply_rows(values, columns, starts, strip, result, first_column, *rows)

    for first_column in range(0, width, _STRIP_WIDTH):
        part = dense[:, first_column : first_column + _STRIP_WIDTH]
        strip[:, : part.shape[1]] = part
        list(in_order(partial(multiply, first_column), pairwise(cuts), threads))
    return result[:, :width]


def right_singular_vectors(matrix: csr_array, rank: int, seed: int, threads: int) -> Floats:
    """A column for each of the `rank` strongest, or fewer if the matrix has no more (Halko et al. 2011)."""
    shape = (matrix.shape[0], rank + _SPARE_DIRECTIONS)
    # Each of these two takes one thread, so they run side by side.
    random = np.random.default_rng(seed)
    steps: list[Callable[[], Any]] = [matrix.T.tocsr, partial(random.standard_normal, shape, np.float32)]
    transposed, start = in_order(operator.call, steps, threads)
    right = product(transposed, start, threads)
    for _ in range(_POWER_ITERATIONS):
        left = _orthonormal(product(matrix, _orthonormal(right, threads), threads), threads)
        right = product(transposed, left, threads)
    # `left` is orthonormal, so the principal axes of `right` are the singular vectors, in order.
    return _orthonormal(right, threads)[:, :rank]


def _orthonormal(matrix: Floats, threads: int) -> Floats:
    variances, directions = principal_axes(gram(matrix.__getitem__, len(matrix), threads))
    basis = (directions / np.sqrt(variances)).astype(np.float32)
    turned = np.empty((len(matrix), basis.shape[1]), np.float32)
    list(
        in_order(
            lambda rows: np.matmul(matrix[rows], basis, out=turned[rows]), row_slabs(len(matrix)), threads
        )
    )
    return turned


@exact_kernel
def _multiply_rows(
    values: Floats,
    columns: Ints,
    starts: Ints,
    strip: Floats,
    result: Floats,
    first_column: int,
    first_row: int,
    end_row: int,
) -> None:
    for row in range(first_row, end_row):
        first = second = third = fourth = splat(np.float32(0))
        # Unsigned, so that no index is tested for being negative.
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            value, source = splat(values[entry]), columns[entry] * _STRIP_WIDTH
            first = multiply_add(value, load(strip, source), first)
            second = multiply_add(value, load(strip, source + WIDTH), second)
            third = multiply_add(value, load(strip, source + 2 * WIDTH), third)
            fourth = multiply_add(value, load(strip, source + 3 * WIDTH), fourth)
        target = row * result.shape[1] + first_column
        store(result, target, first)
        store(result, target + WIDTH, second)
        store(result, target + 2 * WIDTH, third)
        store(result, target + 3 * WIDTH, fourth)
