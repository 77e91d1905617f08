"""Draws a trend for a paper: a panel for each query, and a colour and a marker for each group."""

import io
import textwrap
import warnings
from itertools import cycle
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from wordkiln.analysis.trend.changes import Change
from wordkiln.analysis.trend.curves import Curve
from wordkiln.analysis.trend.results import Trend
from wordkiln.arrays import Doubles, Ints, ceil_div
from wordkiln.errors import printable
from wordkiln.formats.figure_style import COLOURS, svg_style
from wordkiln.progress import log

# In inches. The width is that of a page's text.
_WIDTH, _PANEL_HEIGHT, _MARGIN = 6.3, 1.75, 0.65
_MOST_IN_A_COLUMN, _MOST_JOINED_PERIODS = 4, 45
# An interval may reach this many times as far as the values do, before it is cut at the panel's edge.
_MOST_REACH = 1.4
# The running mean's reach, as a share of the span.
_SMOOTHING = 0.02
_MARKERS = "os^Dv<>PX"
# Publishers ask for TrueType fonts. No date is stored, so the same trend gives the same file.
_STYLE = {"pdf.fonttype": 42, "font.size": 8, "axes.linewidth": 0.6, "axes.titlesize": 9}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


class _Look(NamedTuple):
    colour: str
    marker: str
    # As a share of the step between periods.
    shift: float


def trend_figure(trend: Trend, kind: str) -> bytes:
    """The content of a "pdf", "svg" or "png" file."""
    content = io.BytesIO()
    with svg_style("trend"), matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:  # type: ignore[arg-type]
        warnings.simplefilter("always")
        _figure(trend).savefig(content, format=kind, dpi=300, metadata=_UNDATED[kind])
    if kind != "svg" and any("Glyph" in str(each.message) for each in caught):
        log.warning(
            "The figure's font lacks some of its characters. Write .svg, which uses the viewer's fonts."
        )
    return content.getvalue()


def _figure(trend: Trend) -> Figure:
    queries = list(dict.fromkeys(curve.query for curve in trend.curves))
    groups = dict.fromkeys(curve.group for curve in trend.curves)
    shifts = 0.5 * ((np.arange(len(groups)) + 0.5) / len(groups) - 0.5)
    looks = dict(zip(groups, map(_Look, cycle(COLOURS.split()), cycle(_MARKERS), shifts), strict=True))
    columns = 1 if len(queries) <= _MOST_IN_A_COLUMN else 2
    rows = ceil_div(len(queries), columns)
    figure = Figure(figsize=(_WIDTH, _MARGIN + _PANEL_HEIGHT * max(rows, 1.4)), layout="constrained")
    first = None
    for number, query in enumerate(queries, 1):
        axes = figure.add_subplot(rows, columns, number, sharex=first)
        first, curves = first or axes, [curve for curve in trend.curves if curve.query == query]
        title = textwrap.fill(printable(query), 72 // columns, max_lines=3)
        axes.set_title(title, loc="left", weight="bold", pad=14 if len(groups) == 1 else 6)
        for curve in curves:
            _draw_curve(axes, trend, curve, looks[curve.group])
            if curve.change and curve.change.has_time:
                _mark_change(axes, trend, curve.change, curve.group and looks[curve.group].colour)
        _draw_frame(axes, trend, curves)
        if number > len(queries) - columns:
            axes.set_xlabel(printable(trend.over.name.rpartition(":")[2]))
    figure.supylabel(_value_label(trend), fontsize=8, ha="left", multialignment="center")
    if len(groups) > 1:
        keys = [Line2D([], [], color=each.colour, marker=each.marker, ms=3.5) for each in looks.values()]
        names = [textwrap.fill(printable(str(group)), 22, max_lines=2) for group in groups]
        figure.legend(keys, names, loc="outside upper right", ncols=4, frameon=False)
    return figure


def _draw_curve(axes: Axes, trend: Trend, curve: Curve, look: _Look) -> None:
    times, size = trend.over.numbers[curve.places], 3.0
    if len(times) > _MOST_JOINED_PERIODS:
        # A line through many noisy periods would hide them, so a running mean leads the eye instead.
        size, width = (
            1.8,
            np.clip(0.8 * 72 * axes.get_position().width * _WIDTH / len(trend.over.values), 0.2, 1.5),
        )
        axes.vlines(times, curve.lows, curve.highs, color=look.colour, alpha=0.1, linewidth=width)
        weights = curve.hits if trend.poles else curve.tokens
        axes.plot(*_running_mean(times, curve.values, weights), color=look.colour, linewidth=1.2)
    elif len(times) > 1 and (np.diff(curve.places) == 1).all():
        axes.fill_between(times, curve.lows, curve.highs, color=look.colour, alpha=0.16, linewidth=0)
        axes.plot(times, curve.values, color=look.colour, linewidth=1.1)
    else:
        # A line across a gap would invent values. Each group stands aside, so that its intervals show.
        times = times + look.shift * np.diff(trend.over.numbers).min()
        axes.vlines(times, curve.lows, curve.highs, color=look.colour, alpha=0.5, linewidth=0.8)
    axes.plot(times, curve.values, look.marker, color=look.colour, ms=size, markeredgewidth=0, clip_on=False)


def _running_mean(times: Doubles, values: Doubles, weights: Ints) -> tuple[Doubles, Doubles]:
    """It has gaps where no period is near."""
    grid = np.linspace(times[0], times[-1], 300)
    distances = np.abs(grid[:, None] - times) / (np.ptp(times) * _SMOOTHING)
    kernel = np.exp(-(distances.clip(max=20) ** 2) / 2) * weights
    return grid, np.where(distances.min(axis=1) < 1, kernel @ values / kernel.sum(axis=1), np.nan)


def _mark_change(axes: Axes, trend: Trend, change: Change, colour: str | None) -> None:
    """Its interval stands above the panel, where it covers no data. A group's has its colour and no label."""
    times, above, ink = trend.over.numbers, axes.get_xaxis_transform(), colour or "#333"
    time, ends = times[change.place], times[[change.low, change.high]]
    axes.axvline(time, color=ink, linewidth=0.6, linestyle=(0, (4, 3)))
    axes.plot(ends, [1, 1], "|-", color=ink, linewidth=0.9, markersize=4, transform=above, clip_on=False)
    if colour is None:
        label = f"{'rise' if change.is_rise else 'fall'}, {trend.over.labels[change.place]}"
        side = ("left", "center", "right")[np.searchsorted([0.08, 0.92], (time - times[0]) / np.ptp(times))]
        axes.annotate(label, (time, 1), (0, 4), xycoords=above, textcoords="offset points", ha=side)


def _draw_frame(axes: Axes, trend: Trend, curves: list[Curve]) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_position(("outward", 4))
    axes.tick_params(width=0.6, length=2.5)
    axes.grid(axis="y", color="#e8e8e8", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.margins(x=0.015)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], min_n_ticks=3))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.8g}"))
    values = np.concatenate([[0], *(curve.values for curve in curves)])
    ends = np.concatenate([values, *(each for curve in curves for each in (curve.lows, curve.highs))])
    reach = _MOST_REACH * np.abs(values).max() or np.inf
    top, bottom = min(1.04 * np.nanmax(ends), reach), max(1.04 * np.nanmin(ends), -reach)
    axes.set_ylim(bottom if trend.poles else 0, top if top > bottom else 1)
    if trend.poles:
        axes.axhline(0, color="#777", linewidth=0.6, zorder=1)
    _mark_times(axes, trend)


def _mark_times(axes: Axes, trend: Trend) -> None:
    """Fractions of a year would mean little, so a few years of dates are marked by their own labels."""
    times, labels = trend.over.numbers, trend.over.labels
    if len(times) <= 5 or (trend.over.is_date and np.ptp(times) < 4):
        places = np.unique(
            np.searchsorted(times, np.linspace(times[0], times[-1], 5)).clip(max=len(times) - 1)
        )
        axes.set_xticks(times[places], [labels[place] for place in places])
    else:
        is_whole = trend.over.is_date or not (times % 1).any()
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=is_whole))
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)


def _value_label(trend: Trend) -> str:
    if not trend.poles:
        return "hits per million tokens"
    first, second = (
        textwrap.shorten(printable(", ".join(words)), 18, placeholder=" …") for words in trend.poles
    )
    return f"lean of contexts (SD)\n← {second}     {first} →"
