"""A series' slope, and when its largest change came."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, ndtri

from wordkiln.analysis.trend.dispersion import TAIL, Dispersion
from wordkiln.analysis.trend.regression import fit_curves
from wordkiln.analysis.trend.series import Series
from wordkiln.arrays import Doubles

FEWEST_PERIODS = 4
LEVEL = 2 * TAIL
# Further periods are joined with their neighbours, since the work grows with the cube of their number.
_MOST_FOR_SLOPE, _MOST_FOR_CHANGE = 60, 240
# How long a change may take, as a share of the span.
_DURATIONS = (0.0, 0.05, 0.12, 0.3)
# A change has a time only if that explains the series this many times better than a straight line does.
_LEAST_ODDS = 5
# On each side of a change, a rate must be worth this much: about as many independent hits.
_LEAST_INFORMATION = 3
# With this much on its thinner side, the evidence for a change's time counts half. It is set by simulation.
_HALF_TRUSTED = 6


class Slope(NamedTuple):
    """The change of the value when the field grows by 1, with its 95% interval."""

    value: float
    low: float
    high: float
    p_value: float


class Change(NamedTuple):
    """Its times are places among the field's values, of the first period past the middle of the change."""

    place: int
    low: int
    high: int
    is_rise: bool
    # It allows for every time having been tried.
    p_value: float
    # Whether the series tells it from a steady slope.
    is_sudden: bool

    @property
    def has_time(self) -> bool:
        return self.p_value < LEVEL and self.is_sudden


def slope_of(series: Series, dispersion: Dispersion) -> Slope:
    series = series.coarsened(_MOST_FOR_SLOPE)
    sizes = series.period_sizes
    variances = dispersion.variances(series, sizes * series.mean if series.is_rate else sizes) / sizes**2
    fits = fit_curves(series, series.values, variances, (series.times - series.times.mean())[:, None])
    return Slope(fits.quantile(0, 0.5), fits.quantile(0, TAIL), fits.quantile(0, 1 - TAIL), fits.p_value(0))


def change_of(series: Series, dispersion: Dispersion) -> Change | None:
    """The likeliest move from one level to another. None if there are too few hits to look for one."""
    series = series.coarsened(_MOST_FOR_CHANGE)
    values, variances = _steadied(series, dispersion)
    before = np.cumsum(1 / variances)
    thinner = np.minimum(before, before[-1] - before)[:-1]
    firsts = 1 + np.flatnonzero(thinner >= _LEAST_INFORMATION * series.is_rate)
    if not len(firsts):
        return None
    times = (series.times - series.times[0]) / np.ptp(series.times)
    offsets = times[:, None] - (times[firsts - 1] + times[firsts]) / 2
    ramps = [(offsets / max(duration, 1e-12) + 0.5).clip(0, 1) for duration in _DURATIONS]
    # Every curve goes from 0 to 1, or their evidence could not be compared.
    curves = np.column_stack([*ramps, times])
    curves = (curves - curves[0]) / np.ptp(curves, axis=0)
    fits = fit_curves(series, values, variances, curves)
    evidence = logsumexp(fits.evidence, axis=0)
    of_ramps, of_line = evidence[:-1].reshape(len(_DURATIONS), -1), evidence[-1]
    chances = np.exp(of_ramps - of_ramps.max()).sum(axis=0)
    likeliest = int(chances.argmax())
    if series.is_rate:
        # Among few hits, a change is seldom seen unless chance has sharpened it, often at the wrong time.
        information = thinner[firsts[likeliest] - 1]
        chances **= information / (information + _HALF_TRUSTED)
    low, high = _shortest_interval(chances / chances.sum(), times[firsts])
    best = int(of_ramps[:, likeliest].argmax()) * len(firsts) + likeliest
    places = series.places[firsts[[likeliest, min(low, likeliest), max(high, likeliest)]]].tolist()
    return Change(
        places[0],
        places[1],
        places[2],
        is_rise=fits.share_below(best, 0) < 0.5,
        p_value=_for_any_time(fits.p_value(best), before[firsts - 1] / before[-1]),
        is_sudden=bool(logsumexp(of_ramps) - np.log(of_ramps.size) - of_line > np.log(_LEAST_ODDS)),
    )


def _shortest_interval(chances: Doubles, times: Doubles) -> tuple[int, int]:
    """The first and last of the times that hold 95% of the chances."""
    through = chances.cumsum()
    ends = np.searchsorted(through, through - chances + 1 - LEVEL)
    starts = np.flatnonzero(ends < len(times))
    start = starts[np.argmin(times[ends[starts]] - times[starts])]
    return int(start), int(ends[start])


def _steadied(series: Series, dispersion: Dispersion) -> tuple[Doubles, Doubles]:
    """Values that are about as noisy before a change as after it, and their variances.

    For a rate, they are the root of the hits over its expectation at the mean rate. The root of the rate
    itself is lower in small periods, and would show a change wherever the corpus grows.
    """
    sizes = series.period_sizes
    if not series.is_rate:
        return series.values, dispersion.variances(series, sizes) / sizes**2
    expected = sizes * series.mean
    excess = np.maximum(dispersion.variances(series, expected) / expected - 1, 1e-9)
    # The root of y is the integral of (1 - exp(-sy)) / s^1.5 over 2√π, and the mean of exp(-sy) is known.
    steps, width = np.linspace(-45, 30, 301, retstep=True)
    rates = np.exp(steps)[:, None]
    heights = -np.expm1(-expected / excess * np.log1p(-excess * np.expm1(-rates))) / np.sqrt(rates)
    roots = heights.sum(axis=0) * width / (2 * np.sqrt(np.pi))
    # With many hits the variance is lost in rounding, and its first-order term is as good.
    variances = np.where(
        expected > 1000 * (1 + excess), (1 + excess) / (4 * expected), expected / roots**2 - 1
    )
    return np.sqrt(series.period_totals) / roots, variances


def _for_any_time(p_value: float, shares: Doubles) -> float:
    """Hunter's bound on the chance of as small a p-value at any time, from the weight that is before each."""
    odds = shares / (1 - shares)
    length = np.arccos(np.sqrt(odds[:-1] / odds[1:]).clip(0, 1)).sum()
    bound = p_value + length / np.pi * np.exp(-(ndtri(p_value / 2) ** 2) / 2)
    return float(min(bound, p_value * len(shares), 1))
