"""Divides a matrix's rows into stripes, and sorts a batch's records into tiles by their two rows' stripes.

Tiles that share no stripe can be trained at once (Gemulla et al. 2011). Rows are in order of frequency, and
of each *rank* of neighbouring rows every stripe gets one, so that stripes have much the same load. Each batch
permutes them, so that a word's negatives, which come from its context's stripe, are not always the same.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel

from .tasks import Tasks, tasks_between

# So many tiles can be under way, which with the threads that prepare batches keeps 64 cores busy.
MOST_STRIPES = 64
# Fewer would leave too little choice of negatives, and too little work for what it costs to start a tile.
_MIN_ROWS_PER_STRIPE = 32
_MIN_RECORDS_PER_TASK = 48


class Striping(NamedTuple):
    # There are 2 ** bits stripes.
    bits: int
    seed: int

    @property
    def stripes(self) -> int:
        return 1 << self.bits


def stripe_bits(rows: int, records: float, sides: int, most: int = MOST_STRIPES) -> int:
    """For records that are sorted by the stripes of one or of two of their `sides`."""
    stripes = min(most, rows / _MIN_ROWS_PER_STRIPE, (records / _MIN_RECORDS_PER_TASK) ** (1 / sides))
    return max(int(stripes), 1).bit_length() - 1


def into_tiles(
    records: Ints,
    striping: Striping,
    tiled: Ints,
    step_starts: Ints | None = None,
    is_symmetric: bool = False,
) -> Tasks:
    """Sort (input row, output row, ...) records into `tiled`, diagonal by diagonal, within each step.

    Input stripes are numbered from 0 and output stripes after them, unless both are of one matrix.
    """
    stripes, keys = striping.stripes, np.empty(len(records), np.uint16)
    _tile_keys(records, striping, is_symmetric, keys)
    starts = _sort(records, keys, stripes**2, step_starts, tiled)
    tiles = np.arange(len(starts) - 1, dtype=np.int32)
    columns = tiles & (stripes - 1)
    lines = columns ^ (tiles >> striping.bits) & (stripes - 1)
    return tasks_between(
        starts, input_stripe=lines, output_stripe=columns if is_symmetric else stripes + columns
    )


def into_stripes(records: Ints, striping: Striping, striped: Ints, step_starts: Ints) -> Tasks:
    """Sort (source row, target row) records into `striped` by their targets' stripes, within each step."""
    keys = np.empty(len(records), np.uint16)
    _stripe_keys(records, striping, keys)
    starts = _sort(records, keys, striping.stripes, step_starts, striped)
    return tasks_between(starts, output_stripe=np.arange(len(starts) - 1) % striping.stripes)


@exact_inlined
def row_in(stripe: int, rank: int, striping: Striping) -> int:
    return rank << striping.bits | _turned(stripe, rank, striping)


@exact_inlined
def _stripe_of(row: int, striping: Striping) -> int:
    return _turned(row, row >> striping.bits, striping)


@exact_inlined
def _turned(place: int, rank: int, striping: Striping) -> int:
    """A row's place in its rank gives its stripe, and the other way round."""
    turn = np.int64((np.uint64(rank) * np.uint64(striping.seed)) >> np.uint64(32))
    return int((place ^ turn) & ((1 << striping.bits) - 1))


@exact_kernel
def _tile_keys(records: Ints, striping: Striping, is_symmetric: bool, keys: Ints) -> None:
    """No two tiles of a diagonal, which is those with one `line ^ column`, share a stripe."""
    for record in range(len(records)):
        line, column = _stripe_of(records[record, 0], striping), _stripe_of(records[record, 1], striping)
        keys[record] = (line ^ column) << striping.bits | (min(line, column) if is_symmetric else column)


@exact_kernel
def _stripe_keys(records: Ints, striping: Striping, keys: Ints) -> None:
    for record in range(len(records)):
        keys[record] = _stripe_of(records[record, 1], striping)


def as_items(records: Ints) -> NDArray[Any]:
    """A view with one element for each record, which a kernel copies in one move."""
    return records.view([(f"column{at}", records.dtype) for at in range(records.shape[1])])[:, 0]


def _sort(records: Ints, keys: Ints, buckets: int, step_starts: Ints | None, target: Ints) -> Ints:
    steps = np.array([0, len(records)]) if step_starts is None else step_starts
    return _counting_sort(as_items(records), keys, buckets, steps, as_items(target))


@exact_kernel
def _counting_sort(
    items: NDArray[Any], keys: Ints, buckets: int, step_starts: Ints, target: NDArray[Any]
) -> Ints:
    starts = np.full((len(step_starts) - 1) * buckets + 1, len(items), np.int64)
    cursors = np.empty(buckets, np.uint32)
    for step in range(len(step_starts) - 1):
        position, end = step_starts[step], step_starts[step + 1]
        own_items, own_keys = items[position:end], keys[position:end]
        cursors[:] = 0
        for key in own_keys:
            cursors[key] += 1
        for bucket in range(buckets):
            starts[step * buckets + bucket] = position
            cursors[bucket], position = position, position + cursors[bucket]
        for item in range(len(own_items)):
            target[cursors[own_keys[item]]] = own_items[item]
            cursors[own_keys[item]] += 1
    return starts
