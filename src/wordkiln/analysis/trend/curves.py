"""Follows one query through the periods of one group of documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordkiln.analysis.search.counts import MILLION
from wordkiln.analysis.trend.axis import Axis
from wordkiln.analysis.trend.changes import FEWEST_PERIODS, Change, Slope, change_of, slope_of
from wordkiln.analysis.trend.dispersion import dispersion_of, intervals
from wordkiln.analysis.trend.series import Series
from wordkiln.analysis.trend.timeline import Timeline
from wordkiln.arrays import Doubles, Ints
from wordkiln.pipeline.corpus.query.query import Query

FEWEST_HITS = 5


@dataclass(frozen=True)
class Curve:
    """Its arrays have an item for each period that has a value. A rate is per million tokens."""

    query: str
    group: str | None
    # Among the field's values.
    places: Ints
    values: Doubles
    # NaN where there is no interval.
    lows: Doubles
    highs: Doubles
    hits: Ints
    tokens: Ints
    units: Ints
    slope: Slope | None = None
    change: Change | None = None
    # Why there is no slope.
    obstacle: str | None = None

    @property
    def name(self) -> str:
        return self.query if self.group is None else f"{self.query} ({self.group})"


def curves_of(name: str, query: Query, timeline: Timeline, axis: Axis | None) -> Iterator[Curve]:
    """One for each group."""
    tokens, times = query.index.document_sizes.astype(np.float64), timeline.over.numbers
    contexts, hits = axis.of_contexts(query) if axis else (np.zeros((0, 2)), _hits_by_document(query))
    for group, is_member in timeline.members.items():
        places = timeline.over.of_document[is_member]
        totals, sizes = hits[is_member], tokens[is_member]
        own_hits, own_tokens = (np.bincount(places, each).astype(np.int64) for each in (totals, sizes))
        if axis:
            # Each period's own text is the zero, so that a drift of all the text is not taken for the word's.
            scores, weights = (np.bincount(places, each) for each in axis.of_text[is_member].T)
            totals, sizes = contexts[is_member].T
            totals = totals - sizes * (scores / np.maximum(weights, 1e-9))[places]
        series = Series.of(times, places, timeline.units[is_member], totals, sizes, is_rate=axis is None)
        yield _curve(name, group, series, own_hits[series.places], own_tokens[series.places])


def _hits_by_document(query: Query) -> Doubles:
    hits = np.zeros(len(query.index.documents))
    for _, _, documents in query.hits():
        hits += np.bincount(documents, minlength=len(hits))
    return hits


def _curve(name: str, group: str | None, series: Series, hits: Ints, tokens: Ints) -> Curve:
    scale = MILLION if series.is_rate else 1
    dispersion = dispersion_of(series) if len(series) else None
    lows, highs = intervals(series, dispersion) if dispersion else np.full((2, len(series)), np.nan)
    slope, change, obstacle = None, None, None
    if hits.sum() < FEWEST_HITS:
        obstacle = f"a test needs {FEWEST_HITS} hits, and there are {hits.sum()}"
    elif dispersion is None:
        obstacle = "it has only one unit, and so no intervals either"
    elif len(series) < FEWEST_PERIODS:
        obstacle = f"a test needs {FEWEST_PERIODS} periods. To compare fewer, use `keywords` or `compare`"
    else:
        value, low, high, p_value = slope_of(series, dispersion)
        slope, change = (
            Slope(scale * value, scale * low, scale * high, p_value),
            change_of(series, dispersion),
        )
    points = scale * series.values, scale * lows, scale * highs
    return Curve(
        name, group, series.places, *points, hits, tokens, series.unit_counts, slope, change, obstacle
    )
