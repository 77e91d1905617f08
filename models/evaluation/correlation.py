"""Pearson and Spearman, on a sample and on its bootstrap resamples.

A resample is a row of weights: how often it draws each pair. The sample itself is a row of ones.
"""

from functools import lru_cache

import numpy as np

from wordkiln.arrays import Doubles

from .paired import Estimate

RESAMPLES = 1000
_MIN_PAIRS = 3


def correlations(ours: Doubles, human: Doubles, by_rank: bool, resamples: int = RESAMPLES) -> Doubles | None:
    """The sample's correlation and then each resample's, or None where it is undefined."""
    if not can_correlate(ours, human):
        return None
    weights = _weights(len(ours), resamples)
    left, right = (_ranks(each, weights) if by_rank else each[None] for each in (ours, human))
    left, right = (each - (each * weights).sum(axis=1, keepdims=True) / len(ours) for each in (left, right))

    def product(one: Doubles, other: Doubles) -> Doubles:
        return np.asarray(np.einsum("ij,ij,ij->i", one, other, weights))

    spreads = product(left, left), product(right, right)
    # A resample of a few pairs may have no variation.
    is_flat = np.logical_or(*(spread < 1e-18 * spread[0] for spread in spreads))
    return np.clip(product(left, right) / np.sqrt(np.where(is_flat, np.nan, spreads[0] * spreads[1])), -1, 1)


def interval(resampled: Doubles) -> tuple[float, float]:
    """The middle 95% of the resamples."""
    low, high = np.nanpercentile(resampled[1:], [2.5, 97.5])
    return float(low), float(high)


def spearman_estimate(ours: Doubles, human: Doubles) -> Estimate | None:
    """With each pair's influence: the derivative of the correlation by that pair's weight."""
    if not can_correlate(ours, human):
        return None
    ranks = [_ranks(each, _weights(len(ours), 0))[0] for each in (ours, human)]
    left, right = ((each - each.mean()) / each.std() for each in ranks)
    value = float(np.clip(np.mean(left * right), -1, 1))
    influences = left * right - value * (left**2 + right**2) / 2
    # A pair's weight also moves the rank of every pair above it.
    for own, slopes in zip(ranks, (right - value * left, left - value * right), strict=True):
        influences -= _ranks(own, slopes[None])[0] / own.std()
    return Estimate(value, (influences - influences.mean()) / (len(ours) - 1))


def can_correlate(ours: Doubles, human: Doubles) -> bool:
    return len(ours) >= _MIN_PAIRS and bool(np.ptp(ours) and np.ptp(human))


@lru_cache(maxsize=3)
def _weights(pairs: int, resamples: int) -> Doubles:
    draws = np.random.default_rng(0).integers(pairs, size=(resamples, pairs))
    return np.array([np.ones(pairs), *(np.bincount(row, minlength=pairs) for row in draws)])


def _ranks(values: Doubles, weights: Doubles) -> Doubles:
    """Each value's rank in each resample. Ties share their mean rank."""
    order = np.argsort(values)
    below = np.zeros((len(weights), len(values) + 1))
    np.cumsum(weights.take(order, axis=1), axis=1, out=below[:, 1:])
    first, end = (np.searchsorted(values[order], values, side) for side in ("left", "right"))
    return np.asarray((below.take(first, axis=1) + below.take(end, axis=1)) / 2)
