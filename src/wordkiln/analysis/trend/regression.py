"""Fits curves to a series by generalised least squares, averaged over what its noise may be like.

The noise is that of sampling units, of which some part lasts as long as a unit does, and a wandering level
that makes neighbouring periods alike. A few dozen periods cannot settle how large or how slow that wandering
is, and a test that takes one estimate for the truth finds slopes in plain noise. So each candidate for the
noise counts by its restricted likelihood.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from wordkiln.analysis.trend.series import Series
from wordkiln.arrays import Doubles

# The share of the sampling variance that stays with a unit from one period to the next.
_LASTING_SHARES = (0.0, 0.5, 0.85)
# The wandering's variance, in that of a typical period's sampling.
_WANDERINGS = np.append(0, np.geomspace(0.3, 1e5, 19))
# Beforehand, no wandering counts this much for each period, against 1 for each other size. A short series
# would not show that it wanders, so it gets less benefit of the doubt.
_PRIOR_OF_NONE = 0.25
# The wandering fades within a time between half a period and this share of the whole span.
_LONGEST_MEMORY, _MEMORIES = 0.5, 5
# The units show how large the sampling variance is. That counts as so many periods, and a series that
# happens to be smooth cannot undercut it far.
_SCALE_FREEDOM, _LEAST_SCALE = 25, 0.7


class Fits(NamedTuple):
    """Each array has a row for each candidate for the noise, and a column for each curve."""

    coefficients: Doubles
    errors: Doubles
    # The log of how well the noise and the curve explain the series. Only its differences mean anything.
    evidence: Doubles
    freedom: int

    def share_below(self, curve: int, value: float) -> float:
        """The probability that the curve's coefficient is below the value."""
        weights = np.exp(self.evidence[:, curve] - self.evidence[:, curve].max())
        distances = (value - self.coefficients[:, curve]) / self.errors[:, curve]
        return float(np.average(stdtr(self.freedom, distances), weights=weights))

    def p_value(self, curve: int) -> float:
        # Each tail is summed from its own side, or a small one would be rounded away.
        mirrored = self._replace(coefficients=-self.coefficients)
        return 2 * min(self.share_below(curve, 0), mirrored.share_below(curve, 0))

    def quantile(self, curve: int, share: float) -> float:
        reach = 100 * self.errors[:, curve]
        low, high = (self.coefficients[:, curve] - reach).min(), (self.coefficients[:, curve] + reach).max()
        for _ in range(45):
            middle = (low + high) / 2
            low, high = (middle, high) if self.share_below(curve, middle) < share else (low, middle)
        return float(high)


def fit_curves(series: Series, values: Doubles, variances: Doubles, curves: Doubles) -> Fits:
    """Fit each column of `curves`, with a constant, to `values` that have these sampling `variances`."""
    gaps, span = np.abs(series.times[:, None] - series.times), np.ptp(series.times)
    errors, overlaps, freedom = np.sqrt(variances), series.overlaps(), len(series) - 2 + _SCALE_FREEDOM
    memories = np.geomspace(span / len(series) / 2, span * _LONGEST_MEMORY, _MEMORIES)
    columns = np.column_stack([np.ones(len(series)), values - values.mean(), curves])
    priors, found = np.where(_WANDERINGS > 0, 1, _PRIOR_OF_NONE * min(len(series), 60)), []
    for lasting in _LASTING_SHARES if overlaps is not None else [0.0]:
        alike = (1 - lasting) * np.eye(len(series)) + (0 if overlaps is None else lasting * overlaps)
        root = np.linalg.cholesky(alike)
        whitening = np.linalg.inv(root) / errors
        for memory in memories:
            # In these coordinates the noise is independent, however large the wandering is.
            wandering = np.median(variances) * np.exp(-gaps / memory)
            strengths, directions = np.linalg.eigh(whitening @ wandering @ whitening.T)
            weights = 1 / (1 + np.outer(_WANDERINGS, strengths.clip(0)))
            coefficients, spreads, evidence = _fit(directions.T @ whitening @ columns, weights, freedom)
            evidence += (np.log(priors) - np.log(root.diagonal()).sum())[:, None]
            found.append((coefficients, spreads, evidence))
    coefficients, spreads, evidence = map(np.concatenate, zip(*found, strict=True))
    return Fits(coefficients, spreads, evidence, freedom)


def _fit(columns: Doubles, weights: Doubles, freedom: int) -> tuple[Doubles, Doubles, Doubles]:
    """Weighted least squares, for each row of `weights`. The columns are the constant, values and curves."""
    with_constant = (weights * columns[:, 0]) @ columns
    total = with_constant[:, :1]
    # Sums of squares, and of products with the values, once the constant is taken out.
    squares = (weights @ columns**2 - with_constant**2 / total).clip(1e-300)
    products = (weights * columns[:, 1]) @ columns - with_constant[:, 1:2] * with_constant / total
    coefficients = products[:, 2:] / squares[:, 2:]
    residuals = (squares[:, 1:2] - coefficients * products[:, 2:]).clip(0) + _SCALE_FREEDOM
    scales = np.maximum(residuals / freedom, _LEAST_SCALE)
    volume = np.log(weights).sum(axis=1, keepdims=True) - np.log(total) - np.log(squares[:, 2:])
    evidence = (volume - freedom * np.log(scales) - residuals / scales) / 2
    return coefficients, np.sqrt(scales / squares[:, 2:]), evidence
