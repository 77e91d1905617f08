"""Lays out a comparison's overview. The page draws it as SVG, in which a word is a link to its entry."""

import math
from collections.abc import Callable
from typing import NamedTuple

from wordkiln.analysis.compare.results import Comparison
from wordkiln.arrays import ceil_div

_WIDTH = 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 22, 12, 36
_MOST_DOTS, _MOST_LABELS = 1500, 30
# The largest shifts are all drawn, and named if they have room.
_LARGEST = 300
_CHARACTER_WIDTH, _LINE_HEIGHT = 7, 13


class Mark(NamedTuple):
    x: float
    y: float
    text: str = ""


class Plot(NamedTuple):
    height: int
    x_ticks: list[Mark]
    y_ticks: list[Mark]
    dots: list[Mark]
    faint_dots: list[Mark]
    labels: list[Mark]


def overview(comparison: Comparison) -> Plot:
    """Each word's shift against its uses."""
    height = 320
    logs = [math.log10(sum(usage.count for usage in row.groups.values())) for row in comparison.words]
    low, high = math.floor(min(logs)), math.floor(max(logs)) + 1
    to_x = _scale(low, high, _LEFT, _WIDTH - _RIGHT)
    to_y, y_ticks = _shift_axis(max(row.shift for row in comparison.words), height)
    dots = [
        Mark(to_x(log), to_y(row.shift), row.word) for log, row in zip(logs, comparison.words, strict=True)
    ]
    significant = len(comparison.significant)
    largest = min(significant, _LARGEST)
    return Plot(
        height=height,
        x_ticks=[Mark(to_x(power), height - _BOTTOM, _power_of_ten(power)) for power in range(low, high + 1)],
        y_ticks=y_ticks,
        dots=dots[:largest] + _thinned(dots[largest:significant], _MOST_DOTS),
        faint_dots=_thinned(dots[significant:], _MOST_DOTS),
        labels=_with_room(dots[:largest]),
    )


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
