"""What a trend is computed from: a total and a size for each unit in each period."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wordkiln.arrays import Doubles, Ints


@dataclass(frozen=True)
class Series:
    """A *cell* is one unit's text in one period. Cells are in the order of their periods, and none is empty.

    A period's value is its total over its size: hits over tokens for a rate, and otherwise a weighted mean.
    """

    # For each period: its place among the field's values, and its time.
    places: Ints
    times: Doubles
    # For each cell.
    periods: Ints
    units: Ints
    totals: Doubles
    sizes: Doubles
    is_rate: bool

    @classmethod
    def of(
        cls, times: Doubles, places: Ints, units: Ints, totals: Doubles, sizes: Doubles, is_rate: bool
    ) -> Self:
        """From documents, each with its place in `times`."""
        has_text, width = sizes > 0, int(units.max(initial=0)) + 1
        keys, cells = np.unique((places.astype(np.int64) * width + units)[has_text], return_inverse=True)
        used, periods = np.unique(keys // width, return_inverse=True)
        summed = (np.bincount(cells, each[has_text]).astype(np.float64) for each in (totals, sizes))
        return cls(used, times[used], periods, keys % width, next(summed), next(summed), is_rate)

    def __len__(self) -> int:
        return len(self.times)

    def by_period(self, values: Doubles) -> Doubles:
        return np.asarray(np.bincount(self.periods, values, len(self)), np.float64)

    @cached_property
    def period_totals(self) -> Doubles:
        return self.by_period(self.totals)

    @cached_property
    def period_sizes(self) -> Doubles:
        return self.by_period(self.sizes)

    @cached_property
    def unit_counts(self) -> Ints:
        return np.bincount(self.periods, minlength=len(self))

    @cached_property
    def shares(self) -> Doubles:
        """Each cell's share of its period."""
        return self.sizes / self.period_sizes[self.periods]

    @cached_property
    def concentrations(self) -> Doubles:
        """For each period, 1 over the number of equal units that it is worth."""
        return self.by_period(self.shares**2)

    @property
    def values(self) -> Doubles:
        return self.period_totals / self.period_sizes

    @property
    def mean(self) -> float:
        return float(self.totals.sum() / self.sizes.sum())

    def coarsened(self, most: int) -> Self:
        """With runs of periods joined, so that there are at most so many. `places` has the first of each."""
        if len(self) <= most:
            return self
        runs = np.arange(len(self)) * most // len(self)
        times = np.bincount(runs, self.times * self.period_sizes) / np.bincount(runs, self.period_sizes)
        joined = self.of(times, runs[self.periods], self.units, self.totals, self.sizes, self.is_rate)
        return replace(joined, places=self.places[np.searchsorted(runs, np.arange(most))])

    def overlaps(self) -> Doubles | None:
        """The cosine between two periods' shares of the units, or None if no unit is in two periods."""
        if np.bincount(self.units).max() == 1:
            return None
        from scipy.sparse import csr_array

        shares = csr_array(
            (self.shares / np.sqrt(self.concentrations)[self.periods], (self.periods, self.units))
        )
        return np.asarray((shares @ shares.T).toarray())
