"""Draws a bounded sample of each word's uses, with their contexts, from the whole corpus."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.analysis.compare.texts import GroupedText
from wordkiln.analysis.compare.windows import NEAR, SIZE
from wordkiln.arrays import Ints, sorted_with_order

# A use's place is its file's number above its offset in that file.
OFFSET_BITS = 32
# For one word: the groups share this many units, and the units this many uses.
_UNITS, _USES = 1000, 4000
_LEAST_UNITS_PER_GROUP, _LEAST_USES_PER_UNIT = 100, 8
_LOT_BITS = 20
# Odd numbers with no pattern, which scatter the bits of what they multiply.
_SCATTER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


class DrawnUses(NamedTuple):
    """Each has a row for each use."""

    units: Ints
    groups: Ints
    places: Ints
    windows: Ints

    def take(self, rows: Ints) -> "DrawnUses":
        return DrawnUses(*(column.take(rows, axis=0) for column in self))


def draw_uses(texts: Sequence[GroupedText], words: Ints, units: Ints) -> Iterator[DrawnUses]:
    """For each of `words`, its uses in the order of their units. No word's sample depends on the others.

    `units` says by group and word how many there are to draw from.
    """
    drawn = np.minimum(units, max(_UNITS // len(units), _LEAST_UNITS_PER_GROUP))
    # The last row is for `NO_GROUP`.
    shares = np.vstack([drawn / np.maximum(units, 1), np.zeros(len(words))])
    # It is the same for all groups, or their units could not stand in for each other.
    uses_per_unit = np.maximum(_USES // np.maximum(drawn.sum(axis=0), 1), _LEAST_USES_PER_UNIT)
    found = []
    for file, text in enumerate(texts):
        offsets, slots = text.ids.find(words)
        passages = text.passages_of(offsets)
        own_units, groups = text.units[passages], text.groups[passages]
        lots = _lots(words[slots], own_units)
        kept = np.flatnonzero(lots < shares[groups, slots] * 2**_LOT_BITS)
        found.append((slots[kept], own_units[kept], groups[kept], offsets[kept] + (file << OFFSET_BITS)))
    slots, own_units, groups, places = map(np.concatenate, zip(*found, strict=True))
    del found
    keys, order = sorted_with_order(slots * (int(own_units.max(initial=0)) + 1) + own_units)
    order = order[_evenly_spread(keys, uses_per_unit[slots[order]])]
    # Windows are read in the order of the text, which is much quicker.
    in_text_order = np.sort(order)
    windows, rows = _windows(texts, places[in_text_order]), np.empty(len(slots), np.int64)
    rows[in_text_order] = np.arange(len(order))
    for first, end in pairwise(np.searchsorted(slots[order], np.arange(len(words) + 1))):
        own = order[first:end]
        uses = DrawnUses(own_units[own], groups[own], places[own], windows.take(rows[own], axis=0))
        yield _without_copies(uses)


def scrambled(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for factor in _SCATTER:
        values = values * factor
        values ^= values >> np.uint64(29)
    return values


# What the hash of a context multiplies its words by.
_COLUMN_FACTORS = scrambled(np.arange(1, NEAR + 1, dtype=np.uint64)) | np.uint64(1)


def _lots(words: Ints, units: Ints) -> NDArray[np.uint64]:
    keys = ((words.astype(np.int64) + 1) << OFFSET_BITS) + units
    return scrambled(keys.view(np.uint64)) >> np.uint64(64 - _LOT_BITS)


def _evenly_spread(keys: Ints, quotas: Ints) -> Ints:
    """The rows to keep, so that each run of equal keys has no more than its quota."""
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    sizes = np.diff(firsts, append=len(keys))
    before = np.arange(len(keys)) - np.repeat(firsts, sizes)
    return np.flatnonzero(before * quotas % np.repeat(sizes, sizes) < quotas)


def _windows(texts: Sequence[GroupedText], places: Ints) -> Ints:
    windows = np.empty((len(places), SIZE), np.int32)
    bounds = np.searchsorted(places, np.arange(len(texts) + 1) << OFFSET_BITS)
    for file, (first, end) in enumerate(pairwise(bounds)):
        windows[first:end] = texts[file].ids.windows(places[first:end] - (file << OFFSET_BITS))
    return windows


def _without_copies(uses: DrawnUses) -> DrawnUses:
    """One of each set of uses with the same context: a copied text, or a formula, counts once.

    A lot that is drawn for each unit decides which, so that no group is favoured.
    """
    contexts = uses.windows[:, :NEAR].astype(np.uint64) @ _COLUMN_FACTORS
    ascending = np.sort(contexts)
    if (ascending[1:] != ascending[:-1]).all():
        return uses
    order = np.lexsort((scrambled(uses.units.astype(np.uint64) + np.uint64(1)), contexts))
    is_first = np.append(True, ascending[1:] != ascending[:-1])
    return uses.take(np.sort(order[is_first]))
