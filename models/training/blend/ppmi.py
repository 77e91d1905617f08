"""Vectors from a factorised matrix of positive pointwise mutual information (PPMI; Levy et al. 2015)."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from wordkiln.arrays import Floats, Ints, batches, starts_of
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import prefetch_to_read
from wordkiln.compute.threads import in_order

from ..memory import MOST_PPMI_ENTRIES
from .sparse import product, right_singular_vectors

NONE = -1
# Rare contexts have too high a PMI. Raising their counts to this power lowers it.
_CONTEXT_SMOOTHING = 0.75
_SIGHTINGS_PER_JOB = 2_000_000
_MOST_FITTED_ROWS = 100_000
_LOOKAHEAD = 16


class Uses(NamedTuple):
    """A sequence of uses of words. A use's contexts are those at some offsets from its place."""

    # For each place, the row of its word and the number of its context. Either may be `NONE`.
    rows: Ints
    contexts: Ints
    offsets: Ints
    weights: Floats
    # Whether a context counts as another at each offset.
    is_positional: bool = False


def ppmi_vectors(uses: Uses, importance: Floats, rank: int, seed: int, threads: int) -> Floats:
    """A vector for each row. `importance` says how much each row counts in the SVD.

    It is fitted to as many of the first rows as the limits allow. The others are projected on it.
    """
    slabs = _ppmi_slabs(uses, len(importance), threads)
    fitted, entries = [], 0
    for slab in slabs:
        fitted.append(slab)
        entries += slab.nnz
        if entries > MOST_PPMI_ENTRIES or sum(each.shape[0] for each in fitted) > _MOST_FITTED_ROWS:
            break
    if not entries:
        return np.zeros((len(importance), 0), np.float32)
    matrix = vstack(fitted, format="csr")
    del fitted
    # Rows are used by their direction alone, so the scale that weighs them does no harm to their vectors.
    matrix.data *= np.repeat(np.sqrt(importance[: matrix.shape[0]]), np.diff(matrix.indptr))
    basis = right_singular_vectors(matrix, rank, seed, threads)
    vectors, end = np.empty((len(importance), basis.shape[1]), np.float32), 0
    for slab in chain([matrix], slabs):
        first, end = end, end + slab.shape[0]
        vectors[first:end] = product(slab, basis, threads)
    return vectors


def _ppmi_slabs(uses: Uses, rows: int, threads: int) -> Iterator[csr_array]:
    """The PPMI matrix, some rows at a time. Each has length 1, or no entries."""
    places, starts = _places_by_row(uses.rows, rows)
    counts = _tally(uses.contexts, int(uses.contexts.max(initial=0)) + 1)
    shifts = np.zeros(len(uses.offsets), np.int64)
    if uses.is_positional:
        shifts = np.arange(len(uses.offsets)) * len(counts)
        counts = np.tile(counts, len(uses.offsets))
    smoothed = counts**_CONTEXT_SMOOTHING
    probabilities = (smoothed / max(smoothed.sum(), 1)).astype(np.float32)
    job_starts = np.arange(0, starts[-1], _SIGHTINGS_PER_JOB // len(uses.offsets))
    cuts = np.unique([0, *np.searchsorted(starts, job_starts), rows])

    def slab(job: int) -> csr_array:
        own_starts = starts[cuts[job] : cuts[job + 1] + 1]
        arrays = _ppmi_rows(
            uses.contexts, places, own_starts, uses.offsets, uses.weights, shifts, probabilities
        )
        return csr_array(arrays, shape=(len(own_starts) - 1, len(counts)))

    return in_order(slab, range(len(cuts) - 1), threads)


def _tally(numbers: Ints, size: int) -> Ints:
    """How often each number but `NONE` occurs. It goes by parts, since `bincount` copies what it is given."""
    counts = np.zeros(size + 1, np.int64)
    for some in batches(len(numbers), _SIGHTINGS_PER_JOB):
        counts += np.bincount(numbers[some] + 1, minlength=len(counts))
    return counts[1:]


def _places_by_row(row_of_place: Ints, rows: int) -> tuple[Ints, Ints]:
    starts = starts_of(_tally(row_of_place, rows)).astype(np.int64)
    return _sort_places(row_of_place, starts), starts


@exact_kernel
def _sort_places(row_of_place: Ints, starts: Ints) -> Ints:
    places, cursors = np.empty(starts[-1], np.int32), starts.copy()
    for place, row in enumerate(row_of_place):
        if row != NONE:
            places[cursors[row]] = place
            cursors[row] += 1
    return places


@exact_kernel
def _ppmi_rows(
    contexts: Ints,
    places: Ints,
    starts: Ints,
    offsets: Ints,
    weights: Floats,
    shifts: Ints,
    probabilities: Floats,
) -> tuple[Floats, Ints, Ints]:
    """The values, columns and row starts of a sparse matrix. Each row is counted into a dense one."""
    room = (starts[-1] - starts[0]) * len(offsets) + 1
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    row_starts, counts = np.zeros(len(starts), np.int32), np.zeros(len(probabilities), np.float32)
    for row in range(len(starts) - 1):
        first = end = row_starts[row]
        total = 0.0
        for use in range(starts[row], starts[row + 1]):
            # A word's uses lie all over the corpus, so their contexts are asked for early.
            coming = places[min(use + _LOOKAHEAD, starts[-1] - 1)]
            prefetch_to_read(contexts, coming + offsets[0])
            prefetch_to_read(contexts, coming + offsets[-1])
            for number, offset in enumerate(offsets):
                place = places[use] + offset
                if 0 <= place < len(contexts) and contexts[place] != NONE:
                    column = columns[end] = contexts[place] + shifts[number]
                    end += counts[column] == 0
                    counts[column] += weights[number]
                    total += weights[number]
        size, squares = first, 0.0
        for column in columns[first:end]:
            count, expected = counts[column], np.float32(total) * probabilities[column]
            counts[column] = 0
            if count > expected:
                # A pair that was seen once may be chance, so its PMI counts half (Pantel and Lin 2002).
                values[size], columns[size] = np.log(count / expected) * count / (count + 1), column
                squares += values[size] ** 2
                size += 1
        for entry in range(first, size):
            values[entry] /= np.sqrt(squares)
        row_starts[row + 1] = size
    return values[: row_starts[-1]].copy(), columns[: row_starts[-1]].copy(), row_starts
