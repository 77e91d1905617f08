"""The one search for nearest neighbours by cosine."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints, batches

# Fills the end of a list for which there are too few candidates.
NO_NEIGHBOR = -1
# Cosines are taken in tiles that stay in the cache, so memory does not grow with the vocabulary.
_QUERIES_PER_TILE, _CANDIDATES_PER_TILE = 256, 8192
_LEAST_SLICES = 256


class Nearest(NamedTuple):
    """A row for each query, best first. Of two equal candidates, the earlier comes first."""

    rows: Ints
    cosines: Floats


def find_nearest(
    queries: Floats,
    candidates: Floats,
    count: int,
    excluded: Sequence[Collection[int]] = (),
    lengths: Floats | None = None,
) -> Nearest:
    """Find the `count` candidates that are nearest to each query, or all if there are fewer.

    Args:
        queries: Vectors of length 1.
        candidates: Vectors of length 1, unless their `lengths` are given. They may be memory-mapped.
        count: How many to find.
        excluded: For each query, the rows of the candidates that it may not get, such as its own.
        lengths: The candidates' `row_lengths`, which spare a normalised copy of them.
    """
    shape = len(queries), max(min(count, len(candidates)), 0)
    found = Nearest(np.empty(shape, np.int64), np.empty(shape, np.float32))
    if not found.rows.size:
        return found
    for some in batches(len(queries), _QUERIES_PER_TILE):
        found.rows[some], found.cosines[some] = _search(
            queries[some], candidates, count, excluded[some], lengths
        )
    found.rows[found.cosines == -np.inf] = NO_NEIGHBOR
    return found


def highest(scores: Floats, count: int) -> Nearest:
    """The columns and values of each row's `count` highest scores, for a caller that has them all."""
    rows, width = scores.shape
    count, slices = min(count, width), min(max(4 * count, _LEAST_SLICES), width)
    # Of the maxima of many slices, the `count`th is a floor that few other scores reach.
    maxima = scores[:, : width - width % slices].reshape(rows, width // slices, slices).max(axis=1)
    floors = np.partition(maxima, -count)[:, [-count]]
    # Not `>=`, which would leave a row with NaNs too few scores.
    row_of_kept, columns = np.divmod(np.flatnonzero(~(scores < floors)), width)
    kept = scores[row_of_kept, columns]
    starts = np.searchsorted(row_of_kept, np.arange(rows))
    best = np.lexsort((-kept, row_of_kept))[starts[:, None] + np.arange(count)]
    return Nearest(columns[best], kept[best])


def _search(
    queries: Floats,
    candidates: Floats,
    count: int,
    excluded: Sequence[Collection[int]],
    lengths: Floats | None,
) -> Nearest:
    excluded_rows = np.fromiter(chain.from_iterable(excluded), np.int64)
    excluding_queries = np.repeat(np.arange(len(excluded)), list(map(len, excluded)))
    best_rows, best_cosines = [], []
    for first in range(0, len(candidates), _CANDIDATES_PER_TILE):
        end = first + _CANDIDATES_PER_TILE
        cosines = queries @ candidates[first:end].T
        if lengths is not None:
            cosines /= lengths[first:end]
        is_here = (first <= excluded_rows) & (excluded_rows < end)
        cosines[excluding_queries[is_here], excluded_rows[is_here] - first] = -np.inf
        of_tile = highest(cosines, count)
        best_rows.append(first + of_tile.rows)
        best_cosines.append(of_tile.cosines)
    best = highest(np.hstack(best_cosines), count)
    return Nearest(np.take_along_axis(np.hstack(best_rows), best.rows, axis=1), best.cosines)
