"""Pearson and Spearman, on a sample and on its bootstrap resamples.

A resample is a row of weights: how often it draws each pair. The sample itself is a row of ones.
"""

import math
from functools import lru_cache

import numpy as np

from wordkiln.arrays import Doubles

RESAMPLES = 1000
_MIN_PAIRS = 3
# A correlation of exactly 1 has no Fisher transform.
_NEARLY_ONE = 1 - 1e-9


def correlations(ours: Doubles, human: Doubles, by_rank: bool, resamples: int = RESAMPLES) -> Doubles | None:
    """The sample's correlation and then each resample's, or None where it is undefined."""
    if len(ours) < _MIN_PAIRS or not np.ptp(ours) or not np.ptp(human):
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


def paired_p_value(one: Doubles, other: Doubles) -> float:
    """Two-sided, from the spread of the difference of their Fisher transforms over the same resamples."""
    first, second = (np.arctanh(np.clip(each, -_NEARLY_ONE, _NEARLY_ONE)) for each in (one, other))
    difference, error = first[0] - second[0], np.nanstd(first[1:] - second[1:])
    return math.erfc(abs(difference) / error / math.sqrt(2)) if error > 1e-12 else 1.0


def holm(p_values: list[float]) -> list[float]:
    """Adjusted for having made all these tests (Holm 1979)."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(p, 1.0) for p in adjusted.tolist()]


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
