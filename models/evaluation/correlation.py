"""Pearson's and Spearman's correlations, each with its pairs' influences on it."""

import numpy as np

from wordkiln.arrays import Doubles

from .paired import Estimate

_MIN_PAIRS = 3


def pearson_estimate(ours: Doubles, human: Doubles) -> Estimate | None:
    """A pair's influence is the derivative of the correlation by that pair's weight."""
    if not can_correlate(ours, human):
        return None
    return _estimate(*_pearson(_standardized(ours), _standardized(human)))


def spearman_estimate(ours: Doubles, human: Doubles) -> Estimate | None:
    """It is None where the correlation is undefined."""
    if not can_correlate(ours, human):
        return None
    ranks = [_ranks(each, np.ones(len(ours))) for each in (ours, human)]
    left, right = map(_standardized, ranks)
    value, influences = _pearson(left, right)
    # A pair's weight also moves the rank of every pair above it.
    for own, slopes in zip(ranks, (right - value * left, left - value * right), strict=True):
        influences -= _ranks(own, slopes) / own.std()
    return _estimate(value, influences)


def can_correlate(ours: Doubles, human: Doubles) -> bool:
    return len(ours) >= _MIN_PAIRS and bool(np.ptp(ours) and np.ptp(human))


def _standardized(values: Doubles) -> Doubles:
    return np.asarray((values - values.mean()) / values.std())


def _pearson(left: Doubles, right: Doubles) -> tuple[float, Doubles]:
    value = float(np.clip(np.mean(left * right), -1, 1))
    return value, left * right - value * (left**2 + right**2) / 2


def _estimate(value: float, influences: Doubles) -> Estimate:
    return Estimate(value, (influences - influences.mean()) / (len(influences) - 1), is_correlation=True)


def _ranks(values: Doubles, weights: Doubles) -> Doubles:
    """The weight of the values below each one. Ties share their mean rank."""
    order = np.argsort(values)
    below = np.concatenate([[0], np.cumsum(weights[order])])
    first, end = (np.searchsorted(values[order], values, side) for side in ("left", "right"))
    return np.asarray((below[first] + below[end]) / 2)
