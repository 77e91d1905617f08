"""Says in words what a comparison found of one word, and when the word changed."""

from typing import NamedTuple

from wordkiln.analysis.compare.results import Comparison, WordShift
from wordkiln.settings.base import listed

# A period lies before the change with at most this share of the shift, and after it with at least that.
_SHARE_BEFORE, _SHARE_AFTER = 0.25, 0.75
# Among many periods, some interval leaves out 0 by chance. A clear shift's leaves out this share of it.
_SHARE_ASSURED = 1 / 3


class _Period(NamedTuple):
    name: str
    shift: float
    low: float
    high: float


def finding(comparison: Comparison, row: WordShift) -> str:
    if row.echo_of:
        return f"It differs only beside “{row.echo_of}”, as in a new collocation, so it is not counted."
    if not row.significant:
        return (
            "No difference is shown: allowing for the number of words tested, this could be chance. "
            f"Its interval leaves room for a shift of up to {row.high:.2f}."
        )
    if comparison.is_ordered:
        return _when_it_changed(row)
    measured = [period.name for period in _measured(row)]
    if len(measured) == 2:
        return f"It is used differently in {listed(measured, 'and')}."
    return f"Its use differs among the groups, most of all between {listed(row.ends, 'and')}."


def _measured(row: WordShift) -> list[_Period]:
    return [
        _Period(name, usage.shift, usage.low or 0, usage.high or 0)
        for name, usage in row.groups.items()
        if usage.shift is not None
    ]


def _when_it_changed(row: WordShift) -> str:
    """Names two periods between which at least half of the clearest shift from the first came about."""
    periods = _measured(row)
    first, last = periods[0], periods[-1]
    if len(periods) == 2:
        return f"Its use changed between {first.name} and {last.name}.{_on_gaps(row, first, last)}"
    peak = max(periods, key=lambda period: period.low)
    if peak.low <= _SHARE_ASSURED * peak.shift or peak.shift < row.shift / 2:
        return f"Its use differs most between {listed(row.ends, 'and')}, but the change cannot be dated."
    after = next(period for period in periods if period.low and period.shift >= _SHARE_AFTER * peak.shift)
    before = next(
        period
        for period in reversed(periods[: periods.index(after)])
        if period.shift <= _SHARE_BEFORE * peak.shift and period.high < after.shift
    )
    sentences = (
        f"Its use changed mostly between {before.name} and {after.name}.{_on_gaps(row, before, after)}"
    )
    if last.high < peak.low:
        sentences += f" By {last.name}, it had moved back towards its use in {first.name}."
    return sentences


def _on_gaps(row: WordShift, before: _Period, after: _Period) -> str:
    names = list(row.groups)
    between = names[names.index(before.name) + 1 : names.index(after.name)]
    if between and all(row.groups[name].shift is None for name in between):
        return " It has too few uses in between to say more closely."
    return ""
