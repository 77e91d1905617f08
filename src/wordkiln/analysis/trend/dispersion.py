"""How much units of the same time differ from each other, and from that, each period's interval.

A unit's total has the variance `linear * m + quadratic * m²`. For a rate, m is its expected hits, and the two
terms are the bursts of a topic and an author's habit. For a mean, m is its size. Both are learned from the
whole series, so that a period with a single unit has an interval too.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtr, stdtrit

from wordkiln.analysis.trend.series import Series
from wordkiln.arrays import Doubles, Flags, Ints, ranges, starts_of

TAIL = 0.025
# The candidates for the two terms. A mean's are multiples of the variance that its units show.
_BURSTS = np.append(0, np.geomspace(0.05, 200, 28))
_HABITS = np.append(0, np.geomspace(0.002, 10, 28))
_MULTIPLES = np.append(0, np.geomspace(0.01, 10, 28))
# The candidates for the share of a habit that stays with a unit from one period to the next.
_LASTING_SHARES = (0.1, 0.5, 0.8, 0.97)
# A few hits cannot rule out huge terms, so those past these count less beforehand.
_USUAL_BURST, _USUAL_HABIT = 3.0, 0.5
# The whole series counts as this many degrees of freedom beside a period's own.
_POOLED_FREEDOM = 20
# Longer series are thinned to this many blocks.
_MOST_BLOCKS = 400
_BISECTIONS = 40


class Dispersion(NamedTuple):
    linear: float
    quadratic: float
    freedom: float
    # For each period, how much more its own units differ than those terms say.
    factors: Doubles

    def variances(self, series: Series, expected: Doubles) -> Doubles:
        """Of the periods' totals."""
        return self.linear * expected + self.quadratic * series.concentrations * expected**2


class _Blocks(NamedTuple):
    """A block is a period's cells or, where it has only one, that and the cells of the next period."""

    periods: Ints
    # The sum of the cells' squared distances from their shares of the block's total.
    squares: Doubles
    freedoms: Doubles
    # The block's hits or its size, and the sums of the squares and cubes of its cells' shares.
    amounts: Doubles
    second: Doubles
    third: Doubles
    is_one_unit: Flags

    def take(self, rows: Flags | slice) -> "_Blocks":
        return _Blocks._make(column[rows] for column in self)

    def expected_squares(
        self, linear: Doubles, quadratic: Doubles, lasting: Doubles, is_rate: bool
    ) -> Doubles:
        """A row for each candidate."""
        amounts, second = self.amounts, self.second
        habits = quadratic[:, None] * (1 - np.outer(lasting, self.is_one_unit))
        of_linear, of_habits = amounts * (1 - second), amounts**2 * (second - 2 * self.third + second**2)
        if not is_rate:
            return np.outer(linear, of_linear) + habits * of_habits
        # Given the block's hits, as in a Dirichlet-multinomial: chance alone, and what comes on top of it.
        excess = np.outer(linear - 1, of_linear) + habits * of_habits
        spread = np.outer(linear - 1, 1 / amounts) + habits * second
        return of_linear + (1 - 1 / amounts) * excess / (1 + spread)


def dispersion_of(series: Series) -> Dispersion | None:
    """None if all the text is one unit's."""
    if not np.ptp(series.units):
        return None
    blocks, factors = _blocks(series), np.ones(len(series))
    if not len(blocks.periods):
        # No two hits are near enough in time to show a burst, so they are taken to come singly.
        return Dispersion(1, 0, np.inf, factors)
    linear, quadratic = _terms(
        blocks.take(slice(0, None, 1 + len(blocks.periods) // _MOST_BLOCKS)), series.is_rate
    )
    own = blocks.take(series.unit_counts[blocks.periods] > 1)
    [expected] = own.expected_squares(np.array([linear]), np.array([quadratic]), np.zeros(1), series.is_rate)
    factors[own.periods] = (own.freedoms * own.squares / expected + _POOLED_FREEDOM) / (
        own.freedoms + _POOLED_FREEDOM
    )
    # A unit's own periods say less about how units differ.
    freedom = blocks.freedoms @ np.where(blocks.is_one_unit, 0.25, 1)
    return Dispersion(linear, quadratic, max(float(freedom), 10 if series.is_rate else 1), factors)


def _terms(blocks: _Blocks, is_rate: bool) -> tuple[float, float]:
    """The mean of the candidates, each weighted by how well it explains the blocks."""
    if is_rate:
        candidates = 1 + _BURSTS, _HABITS
    else:
        alone = blocks.expected_squares(np.array([1.0, 0]), np.array([0, 1.0]), np.zeros(2), is_rate)
        scales = np.average(blocks.squares / alone, axis=1, weights=blocks.freedoms) + 1e-18
        candidates = scales[0] * _MULTIPLES[1:], scales[1] * _MULTIPLES
    shares = _LASTING_SHARES if blocks.is_one_unit.any() else [0.0]
    linear, quadratic, lasting = (each.ravel() for each in np.meshgrid(*candidates, shares))
    expected = blocks.expected_squares(linear, quadratic, lasting, is_rate)
    fits = -(blocks.squares / expected + np.log(expected)) @ blocks.freedoms / 2
    if is_rate:
        fits -= 2 * np.log1p(((linear - 1) / _USUAL_BURST) ** 2 + (quadratic / _USUAL_HABIT) ** 2)
    weights = np.exp(fits - fits.max())
    return float(np.average(linear, weights=weights)), float(np.average(quadratic, weights=weights))


def intervals(series: Series, dispersion: Dispersion) -> tuple[Doubles, Doubles]:
    """For each period, the 95% interval of the value that other units of its time would have on average."""
    sizes, reach = series.period_sizes, -stdtrit(dispersion.freedom, TAIL)
    if series.is_rate:
        tail = float(ndtr(-reach))
        low, high = (_mean_at(series, dispersion, below) / sizes for below in (1 - tail, tail))
        return np.minimum(low, series.values), np.maximum(high, series.values)
    errors = np.sqrt(dispersion.factors * dispersion.variances(series, sizes)) / sizes
    return series.values - reach * errors, series.values + reach * errors


def _mean_at(series: Series, dispersion: Dispersion, below: float) -> Doubles:
    """The mean of a negative binomial under which each period's hits have this mid-p value."""
    hits = series.period_totals
    low, high = np.full(len(series), 1e-6), np.maximum(series.period_sizes, hits)
    for _ in range(_BISECTIONS):
        mean = np.sqrt(low * high)
        variance = np.maximum(dispersion.factors * dispersion.variances(series, mean), mean * (1 + 1e-6))
        shape, chance = mean**2 / (variance - mean), mean / variance
        fewer = betainc(shape, np.maximum(hits, 1), chance) * (hits > 0)
        is_too_low = (fewer + betainc(shape, hits + 1, chance)) / 2 > below
        low, high = np.where(is_too_low, mean, low), np.where(is_too_low, high, mean)
    return high


def _blocks(series: Series) -> _Blocks:
    """Those that say anything."""
    starts, counts = starts_of(series.unit_counts), series.unit_counts
    lengths = counts + (counts == 1) * np.append(counts[1:], 0)
    cells, blocks = ranges(starts[:-1], lengths), np.repeat(np.arange(len(series)), lengths)
    is_one_unit = np.bincount(blocks, series.units[cells] != series.units[starts[blocks]]) == 0
    totals, sizes = (np.bincount(blocks, each[cells]) for each in (series.totals, series.sizes))
    shares = series.sizes[cells] / sizes[blocks]
    squares = np.bincount(blocks, (series.totals[cells] - shares * totals[blocks]) ** 2)
    second, third = np.bincount(blocks, shares**2), np.bincount(blocks, shares**3)
    freedoms = np.minimum(lengths - 1, np.maximum(1 / second - 1, 1))
    if series.is_rate:
        # Units with no hit say little about bursts, and a lone hit says nothing.
        freedoms = np.minimum(freedoms, np.bincount(blocks, series.totals[cells] > 0)) * (totals > 1)
    amounts = totals if series.is_rate else sizes
    columns = np.arange(len(series)), squares, freedoms, amounts, second, third, is_one_unit
    return _Blocks._make(columns).take(freedoms > 0)
