"""Centring, whitening and cutting vectors by their principal components."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Doubles, Floats, batches, to_unit_length
from wordkiln.compute.threads import in_order

_ROWS_PER_SLAB = 4096
# A component with a smaller share of the first one's variance is rounding error.
_LEAST_VARIANCE = 1e-6


class Whitening(NamedTuple):
    mean: Floats
    # A column for each component, the strongest first.
    basis: Floats

    def apply(self, matrix: Floats, threads: int) -> Floats:
        """Rows of length 1. A row of zeros stands for no evidence, and stays as it is."""
        whitened = np.empty((len(matrix), self.basis.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            centred = (matrix[rows] - self.mean) * matrix[rows].any(axis=1, keepdims=True)
            whitened[rows] = to_unit_length(centred @ self.basis)

        list(in_order(fill, row_slabs(len(matrix)), threads))
        return whitened


def fit_whitening(matrix: Floats, weights: Floats, power: float, dim: int | None, threads: int) -> Whitening:
    """With a `power` of 0 the components keep their variances, and with 1 all have the same.

    Without a `dim`, the basis has every component that is more than rounding error.
    """
    weights = weights * matrix.any(axis=1)
    weights = (weights / max(weights.sum(), 1e-9)).astype(np.float32)
    mean = weights @ matrix

    def part(rows: slice) -> Floats:
        return (matrix[rows] - mean) * np.sqrt(weights[rows, None])

    variances, components = principal_axes(gram(part, len(matrix), threads))
    dim = len(variances) if dim is None else dim
    basis = np.zeros((matrix.shape[1], dim), np.float32)
    kept = min(dim, len(variances))
    basis[:, :kept] = components[:, :kept] * variances[:kept] ** (-power / 2)
    return Whitening(mean, basis)


def gram(rows_of: Callable[[slice], Floats], rows: int, threads: int) -> Doubles:
    """`X.T @ X`, summed in the same order on any number of threads."""
    return np.asarray(sum(in_order(lambda slab: scatter(rows_of(slab)), row_slabs(rows), threads)))


def principal_axes(covariance: Doubles | Floats, *, keep_all: bool = False) -> tuple[Doubles, Doubles]:
    """The variances from the largest down, and a column for the direction of each.

    Axes with next to no variance are left out, unless `keep_all` is given.
    """
    variances, directions = np.linalg.eigh(covariance)
    is_kept = keep_all | (variances > variances.max(initial=0) * _LEAST_VARIANCE)
    kept = np.flatnonzero(is_kept)[::-1]
    return variances[kept], directions[:, kept]


def scatter(rows: Floats) -> Doubles:
    """`rows.T @ rows`, which is the covariance of centred rows but for a factor."""
    return (rows.T @ rows).astype(np.float64)


def row_slabs(rows: int) -> list[slice]:
    return batches(rows, _ROWS_PER_SLAB)
