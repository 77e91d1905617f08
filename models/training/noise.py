"""Draws negatives from one stripe of a matrix, in proportion to the rows' weights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Ints, ceil_div
from wordkiln.compute.kernels import exact_kernel

from .sampling import State, below, random_bits
from .stripes import Striping, row_in
from .tasks import Tasks

_CERTAIN = 2**16


class Noise(NamedTuple):
    """A rank is drawn by its heaviest row, and the stripe's row in it is accepted by its share of that."""

    # Walker's alias table: rows of (threshold, alias).
    ranks: Ints
    acceptance: Ints

    @classmethod
    def of(cls, row_weights: NDArray[np.float64], bits: int) -> "Noise":
        weights = np.zeros((ceil_div(len(row_weights), 1 << bits), 1 << bits))
        weights.ravel()[: len(row_weights)] = row_weights
        heaviest = weights.max(axis=1)
        table = np.empty((len(heaviest), 2), np.uint32)
        _fill_alias_table(heaviest * (len(heaviest) / heaviest.sum()), table)
        return cls(table, np.ceil(weights / heaviest[:, None] * _CERTAIN).astype(np.uint32).ravel())


@exact_kernel
def draw_negatives(
    noise: Noise, striping: Striping, tasks: Tasks, count: int, fresh: int, state: State, negatives: Ints
) -> None:
    """For each task, from its output stripe and from its `first_negative` on, as `train_pairs` needs."""
    for task in tasks:
        if task["end"] == task["first"]:
            continue
        stripe = task["output_stripe"] & ((1 << striping.bits) - 1)
        own = negatives[task["first_negative"] :][: (task["end"] - task["first"]) * fresh + count]
        drawn = 0
        while drawn < len(own):
            bits = random_bits(state)
            rank = np.uint64(below(bits, len(noise.ranks)))
            threshold, alias = noise.ranks[rank, 0], noise.ranks[rank, 1]
            row = row_in(stripe, int(np.int64(rank if np.uint32(bits) < threshold else alias)), striping)
            own[np.uint64(drawn)] = row
            # The lowest bits, which have next to no say in the comparison above.
            drawn += np.uint16(bits) < noise.acceptance[np.uint64(row)]


@exact_kernel
def _fill_alias_table(shares: NDArray[np.float64], table: Ints) -> None:
    under, over = np.empty(len(shares), np.int64), np.empty(len(shares), np.int64)
    unders = overs = 0
    for row in range(len(shares)):
        table[row, 0], table[row, 1] = 0, row
        if shares[row] < 1:
            under[unders], unders = row, unders + 1
        else:
            over[overs], overs = row, overs + 1
    while unders and overs:
        row, donor = under[unders - 1], over[overs - 1]
        table[row, 0], table[row, 1] = shares[row] * (2.0**32 - 1), donor
        shares[donor] = max(shares[donor] - (1 - shares[row]), 0.0)
        if shares[donor] < 1:
            under[unders - 1], overs = donor, overs - 1
        else:
            unders -= 1
