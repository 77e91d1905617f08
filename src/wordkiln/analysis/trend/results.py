"""A trend's table, and what it found in words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wordkiln.analysis.trend.axis import Poles
from wordkiln.analysis.trend.changes import LEVEL
from wordkiln.analysis.trend.curves import Curve
from wordkiln.formats.result_tables import Table
from wordkiln.formats.results import Results
from wordkiln.pipeline.corpus.fields import Field

_OF_PERIOD = ["period", "value", "low", "high", "count", "tokens", "units"]
_OF_SLOPE = ["slope", "slope_low", "slope_high", "slope_p_value"]
_OF_CHANGE = ["change", "change_low", "change_high", "change_p_value"]
# The noise is only modelled, so a smaller p-value would claim more than is known.
_LEAST_SHOWN_P = 0.001


class Trend(Results):
    """A row for each query, group and period. Each row repeats the slope and the change of its series.

    Attributes:
        over: The field.
        curves: The series, each with its arrays, `slope` and `change`.
        poles: Those of the axis, or None for rates.
    """

    def __init__(self, over: Field, curves: list[Curve], poles: Poles | None, notes: Sequence[str]) -> None:
        self.over, self.curves, self.poles = over, curves, poles
        self._names = ["query"] if curves[0].group is None else ["query", "group"]
        what = "Hits per million tokens"
        if poles:
            what = f"How far contexts lean to {', '.join(poles.first)} (+) or {', '.join(poles.second)} (-)"
            what += " beside their period's text, in standard deviations"
        super().__init__(
            f"{what}, by {over.name}, with 95% intervals",
            self._names + _OF_PERIOD + _OF_SLOPE + _OF_CHANGE,
            (row for curve in curves for row in self._rows_of(curve)),
            [*notes, *(f"{curve.name}: {' '.join(self.findings(curve))}" for curve in curves)],
        )

    def findings(self, curve: Curve) -> list[str]:
        """A sentence on the slope, and one on the change."""
        if curve.slope is None:
            return [f"Not tested: {curve.obstacle}."]
        value, low, high, p_value = curve.slope
        verdict = "No clear steady slope:" if p_value >= LEVEL else "Rises:" if value > 0 else "Falls:"
        size = f"{_signed(value)}{'' if self.poles else ' per million'} {self._step}"
        slope = f"{verdict} {size} ({_signed(low)} to {_signed(high)}, {_p(p_value)})."
        change, labels = curve.change, self.over.labels
        if change is None:
            return [slope, "Too few hits to look for a time of change."]
        if change.p_value >= LEVEL:
            return [slope, f"No clear change of level ({_p(change.p_value)})."]
        if not change.is_sudden:
            way = "higher" if change.is_rise else "lower"
            return [slope, f"It ends {way} ({_p(change.p_value)}), but no one time stands out."]
        time = (
            f"at {labels[change.place]} ({labels[change.low]} to {labels[change.high]}, {_p(change.p_value)})"
        )
        return [slope, f"Largest change: a {'rise' if change.is_rise else 'fall'} {time}."]

    def shown(self, most: int | None = None) -> Table:
        names = self._names + _OF_PERIOD
        labels = [self.over.labels[place] for curve in self.curves for place in curve.places]
        rows = [row | {"period": label} for row, label in zip(self[:most], labels, strict=False)]
        return Table(names, [[row[name] for name in names] for row in rows])

    @property
    def _step(self) -> str:
        is_years = self.over.is_date or ":" in self.over.name or self.over.name.lower() == "year"
        return "a year" if is_years else f"for each 1 of {self.over.name}"

    def _period(self, place: int) -> Any:
        return (self.over.labels if self.over.is_date else self.over.values)[place]

    def _rows_of(self, curve: Curve) -> Iterator[list[Any]]:
        found: list[Any] = list(map(_rounded, curve.slope)) if curve.slope else [None] * len(_OF_SLOPE)
        change = curve.change
        times = (change.place, change.low, change.high) if change and change.has_time else ()
        found += list(map(self._period, times)) or [None] * 3
        found.append(_rounded(change.p_value) if change else None)
        for at, place in enumerate(curve.places):
            yield [
                *[curve.query, curve.group][: len(self._names)],
                self._period(place),
                *(_rounded(each[at]) for each in (curve.values, curve.lows, curve.highs)),
                *(int(each[at]) for each in (curve.hits, curve.tokens, curve.units)),
                *found,
            ]


def _rounded(number: float) -> float | None:
    return None if np.isnan(number) else float(f"{number:.6g}")


def _signed(number: float) -> str:
    return (
        f"{number:+,.0f}"
        if abs(number) >= 10
        else np.format_float_positional(number, 2, False, False, "-", True)
    )


def _p(p_value: float) -> str:
    return f"p < {_LEAST_SHOWN_P}" if p_value < _LEAST_SHOWN_P else f"p = {p_value:.2g}"
