"""The regressions behind the tests: splines, propensities, and least squares for many items at once."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from wordkiln.arrays import Doubles, Flags

_MOST_STEPS, _SETTLED = 25, 1e-6
# A wider basis is one of strata, and so mostly zeros.
_MOST_DENSE_COLUMNS = 16
_NEGLIGIBLE = 1e-10


def spline(values: Doubles, sample: Doubles, columns: int) -> Doubles:
    """A natural cubic spline's basis, less its constant, with knots at the quantiles of `sample`."""
    knots = np.unique(np.quantile(sample, np.linspace(0, 1, columns + 1)))
    if len(knots) < 2:
        return np.zeros((len(values), 0))
    # The truncated power basis, since SciPy's splines take a third of a second to import.
    places, knots = ((each - knots[0]) / np.ptp(knots) for each in (values[:, None], knots))
    cubes = ((places - knots[:-1]).clip(0) ** 3 - (places - 1).clip(0) ** 3) / (1 - knots[:-1])
    return np.hstack([places, cubes[:, :-1] - cubes[:, -1:]])


def with_constant(*columns: Doubles | Flags) -> Doubles:
    return np.column_stack([np.ones(len(columns[0])), *columns])


def residuals(values: Doubles, basis: Doubles) -> Doubles:
    return np.asarray(values - basis @ np.linalg.lstsq(basis, values)[0])


def overlap_weights(is_focus: Flags, controls: Doubles, sizes: Doubles) -> Doubles:
    """Each unit's chance of being in the other group, given its controls (Li, Morgan and Zaslavsky 2018).

    Text that is weighted so has the same mean controls in both groups, and text with no like counts for
    nothing. With strata, a ratio of weighted rates is Mantel and Haenszel's.
    """
    basis, shares = with_constant(controls), sizes / sizes.sum()
    chances, logits = np.full(len(sizes), 0.5), np.zeros(len(sizes))
    for _ in range(_MOST_STEPS):
        curvature = basis.T @ (basis * (shares * chances * (1 - chances))[:, None])
        logits += basis @ np.linalg.lstsq(curvature, basis.T @ (shares * (is_focus - chances)))[0]
        earlier, chances = chances, expit(logits)
        if np.abs(chances - earlier).max() < _SETTLED:
            break
    return np.asarray(np.abs(is_focus - chances))


class Spread(NamedTuple):
    """The variance of a weighted sum over the units, for each item."""

    # The part of each of the two groups, from its own residuals, and the degrees of freedom of each.
    parts: Doubles
    freedoms: Doubles
    # The whole, if both groups' residuals are alike.
    pooled: Doubles


class LeastSquares:
    """Regresses every column of a sparse matrix on one basis, whose last column tells the groups apart."""

    def __init__(self, basis: Doubles, weights: Doubles, is_focus: Flags) -> None:
        self._basis, self._weights, self._is_focus = basis, weights, is_focus
        gram = basis.T @ (basis * weights[:, None])
        # From the values of the units to the coefficients.
        self._inverse = np.linalg.pinv(gram, _NEGLIGIBLE, hermitian=True)
        solver = basis @ self._inverse * weights[:, None]
        self._leverages = np.einsum("ij,ij->i", solver, basis)
        # The weights of the sum that is the difference between the groups.
        self.contrast: Doubles = solver[:, -1]
        self.freedom = float(len(basis) - self._leverages.sum())

    def spread(self, values: sparse.csr_array, contrast: Doubles, expected: Doubles) -> Spread:
        """Of `contrast @ values`. `expected` is in proportion to a guess at each unit's variance."""
        kept = np.maximum(1 - self._leverages, _NEGLIGIBLE)
        sides = np.array([self._is_focus, ~self._is_focus])
        # Residuals are smaller than errors by their leverage, which this undoes (HC2).
        losses = np.vstack([sides * contrast**2 / kept * (kept > 1e-6), self._weights])
        squares = sparse.csr_array((values.data**2, values.indices, values.indptr), values.shape)
        moments = [self._moments(values, loss) for loss in losses]
        fit = self._inverse @ moments[-1]
        sums = losses @ squares
        for total, loss, moment in zip(sums, losses, moments, strict=True):
            gram = self._basis.T @ (self._basis * loss[:, None])
            total += np.einsum("ij,ij->j", fit, gram @ fit - 2 * moment)
        sums = sums.clip(0)
        shares = sides * contrast**2 * expected
        effective = shares.sum(axis=1) ** 2 / (shares**2).sum(axis=1)
        freedoms = np.maximum(effective * (sides @ kept) / sides.sum(axis=1), 1)
        pooled = sums[-1] / max(self.freedom, 1) * (contrast**2 / self._weights).sum()
        return Spread(sums[:2], freedoms, pooled)

    def _moments(self, values: sparse.csr_array, weights: Doubles) -> Doubles:
        weighted = (self._basis * weights[:, None]).T
        if len(weighted) > _MOST_DENSE_COLUMNS:
            return np.asarray((sparse.csr_array(weighted) @ values).toarray())
        return np.asarray(weighted @ values)


def joint_freedom(parts: Doubles, freedoms: Doubles) -> Doubles:
    """Satterthwaite's degrees of freedom for a sum of variances."""
    parts = np.maximum(parts, 1e-100)
    return np.asarray(parts.sum(axis=0) ** 2 / (parts**2 / freedoms).sum(axis=0))
