"""Products and a truncated SVD of sparse matrices, with the same bits on any number of threads."""

import operator
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import WIDTH, load, multiply_add, padded_matrix, splat, store
from wordkiln.compute.threads import in_order

from ...whitening import gram, principal_axes, row_slabs

_ENTRIES_PER_JOB = 200_000
# The randomised SVD looks for this many more directions than it keeps, and improves them this often.
_SPARE_DIRECTIONS, _POWER_ITERATIONS = 24, 1


def product(sparse: csr_array, dense: Floats, threads: int) -> Floats:
    """`sparse @ dense`. SciPy's has no SIMD, and one thread."""
    width = dense.shape[1]
    padded = dense
    if width % WIDTH or dense.dtype != np.float32 or not dense.flags.c_contiguous:
        padded = padded_matrix(len(dense), width)
        padded[:, :width] = dense
    result = padded_matrix(sparse.shape[0], width)
    values = np.asarray(sparse.data, np.float32)
    columns, starts = np.asarray(sparse.indices, np.int32), np.asarray(sparse.indptr, np.int64)
    cuts = np.unique([*np.searchsorted(starts, np.arange(0, sparse.nnz, _ENTRIES_PER_JOB)), len(result)])

    def multiply(job: int) -> None:
        _multiply_rows(values, columns, starts, padded, result, cuts[job], cuts[job + 1])

    list(in_order(multiply, range(len(cuts) - 1), threads))
    return result[:, :width]


def right_singular_vectors(matrix: csr_array, rank: int, seed: int, threads: int) -> Floats:
    """A column for each of the `rank` strongest, or fewer if the matrix has no more (Halko et al. 2011)."""
    shape = (matrix.shape[0], rank + _SPARE_DIRECTIONS)
    # Each of these two takes one thread, so they run side by side.
    steps = [matrix.T.tocsr, partial(np.random.default_rng(seed).standard_normal, shape, np.float32)]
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
    values: Floats, columns: Ints, starts: Ints, dense: Floats, result: Floats, first: int, end: int
) -> None:
    width = dense.shape[1]
    for row in range(first, end):
        for entry in range(starts[row], starts[row + 1]):
            value, source, target = splat(values[entry]), columns[entry] * width, row * width
            for lane in range(0, width, WIDTH):
                summed = multiply_add(value, load(dense, source + lane), load(result, target + lane))
                store(result, target + lane, summed)
