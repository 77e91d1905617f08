"""Lays out a comparison's plots. The page draws them as SVG, in which a word is a link to its entry."""

import math
from collections.abc import Callable
from typing import NamedTuple

from wordkiln.analysis.compare.results import Comparison, WordShift
from wordkiln.arrays import ceil_div

_WIDTH = 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 22, 12, 36
_MOST_DOTS, _MOST_LABELS, _MOST_GROUP_LABELS = 1500, 30, 6
_CHARACTER_WIDTH, _LINE_HEIGHT, _LABEL_CHARACTERS = 6, 11, 18


class Mark(NamedTuple):
    x: float
    y: float
    text: str = ""
    # The word's place among those of the page.
    entry: int = 0


class Plot(NamedTuple):
    height: int
    x_ticks: list[Mark]
    y_ticks: list[Mark]
    dots: list[Mark]
    faint_dots: list[Mark]
    labels: list[Mark]


def overview(comparison: Comparison, linked: int) -> Plot:
    """Each word's shift against its uses. Of the first `linked` words, those that have room are named."""
    height = 320
    logs = [math.log10(sum(usage.count for usage in row.groups.values())) for row in comparison.words]
    low, high = math.floor(min(logs)), math.floor(max(logs)) + 1
    to_x = _scale(low, high, _LEFT, _WIDTH - _RIGHT)
    to_y, y_ticks = _shift_axis(max(row.shift for row in comparison.words), height)
    dots = [
        Mark(to_x(log), to_y(row.shift), row.word[:_LABEL_CHARACTERS], entry)
        for entry, (log, row) in enumerate(zip(logs, comparison.words, strict=True))
    ]
    significant = len(comparison.significant)
    return Plot(
        height=height,
        x_ticks=[Mark(to_x(power), height - _BOTTOM, _power_of_ten(power)) for power in range(low, high + 1)],
        y_ticks=y_ticks,
        dots=dots[:linked] + _thinned(dots[linked:significant], _MOST_DOTS),
        faint_dots=_thinned(dots[significant:], _MOST_DOTS),
        labels=_with_room(dots[:linked]),
    )


def path_of(row: WordShift) -> Plot:
    """A word's shift from its first period, in each period that has enough of it."""
    height = 150
    to_x = _scale(-0.2, len(row.groups) - 0.8, _LEFT, _WIDTH - _RIGHT)
    to_y, y_ticks = _shift_axis(row.shift, height)
    ticks = [Mark(to_x(at), height - _BOTTOM, name[:10]) for at, name in enumerate(row.groups)]
    shifts = [usage.shift for usage in row.groups.values()]
    dots = [Mark(to_x(at), to_y(shift)) for at, shift in enumerate(shifts) if shift is not None]
    return Plot(height, _thinned(ticks, _MOST_GROUP_LABELS), y_ticks, dots, [], [])


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1)


def _shift_axis(largest: float, height: int) -> tuple[Callable[[float], float], list[Mark]]:
    """In halves, and up to 1 at least, so that a small shift looks small."""
    halves = max(math.ceil(2 * largest), 2)
    to_y = _scale(0, halves / 2, height - _BOTTOM, _TOP)
    return to_y, [Mark(_LEFT, to_y(half / 2), f"{half / 2:g}") for half in range(halves + 1)]


def _power_of_ten(power: int) -> str:
    """Such as `100k` for 5."""
    thousands, zeros = divmod(power, 3)
    return str(10**zeros) + ("", "k", "M", "G", "T")[thousands]


def _thinned(marks: list[Mark], most: int) -> list[Mark]:
    return marks[:: max(ceil_div(len(marks), most), 1)]


def _with_room(dots: list[Mark]) -> list[Mark]:
    def right(label: Mark) -> float:
        return label.x + _CHARACTER_WIDTH * (len(label.text) + 1)

    labels: list[Mark] = []
    for dot in dots:
        rivals = (other for other in labels if abs(other.y - dot.y) < _LINE_HEIGHT)
        is_covered = any(other.x < right(dot) and dot.x < right(other) for other in rivals)
        if not is_covered and right(dot) <= _WIDTH and len(labels) < _MOST_LABELS:
            labels.append(dot)
    return labels
