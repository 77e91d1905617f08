"""The test of one word: how often do its groups differ as much when its units are permuted?

Only the units that use the word are permuted, each within its stratum, and each group gets as many as it had.
So a word that is merely more frequent in one group does not differ.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import lgamma, log

import numpy as np
from scipy.sparse import csr_array

from wordkiln.analysis.compare.unit_vectors import UnitVectors
from wordkiln.analysis.compare.windows import DIM
from wordkiln.analysis.design.exact import MOST_SPLITS, all_splits
from wordkiln.arrays import Flags, Floats, Ints

# Once this many permutations differ as much, the p-value is known well enough (Besag and Clifford 1991).
ENOUGH_AS_LARGE = 20
# A row has a unit's weighted vector, that vector's weight and its squared length, and its weighted controls.
_WEIGHT, _SQUARE, _CONTROLS = DIM, DIM + 1, DIM + 2
# Groups are not compared if the controls leave less than this share of what tells them apart.
_LEAST_OVERLAP = 0.01
# The same permutation must count as a tie, though its sums are rounded in another order.
_TIE = 1e-4
_TINY = np.float32(1e-12)
# A batch has this many permutations, or the second number if this word needs the third or more.
_FIRST_BATCH, _LARGE_BATCH, _MANY = 48, 512, 10_000
_MOST_DENSE_GROUPS = 6
_LABEL_BITS, _LOT_BITS = 8, 24


def permute(units: UnitVectors, most: int, seed: int, as_large: int = 0) -> tuple[int, int, bool]:
    """The permutations made, those that differed as much, counting on from `as_large`, and if all were."""
    sizes = np.bincount(units.groups)
    if np.count_nonzero(sizes) < 2:
        return 0, as_large, False
    groups, labels = int(np.count_nonzero(sizes)), (np.cumsum(sizes > 0) - 1)[units.groups]
    vectors = units.centred(units.vectors) * units.weights[:, None]
    rows = np.column_stack([vectors, units.weights, np.einsum("ij,ij->i", vectors, vectors)])
    rows = np.hstack([rows, units.basis * units.weights[:, None]])
    order = np.argsort(units.strata, kind="stable")
    rows, labels, strata = rows[order], labels[order], units.strata[order].astype(np.int64)
    whole = rows.sum(axis=0)
    real = _members(labels[None], groups) @ rows
    if units.basis.size:
        is_saturated = len(rows) - groups - units.controls < 1
        if is_saturated or _overlaps(_of_all_groups(real, whole, groups))[0] <= _LEAST_OVERLAP:
            return 0, as_large, False
    [observed] = _differences(real, whole, groups)
    observed -= _TIE * max(observed, 1)
    table = np.bincount(strata * groups + labels, minlength=(strata[-1] + 1) * groups).reshape(-1, groups)
    if groups == 2 and log_ways(table) <= log(min(most, MOST_SPLITS)):
        splits = _all_splits(tuple(map(tuple, table.tolist())))
        if splits is not None:
            differences = _differences(splits @ rows, whole, groups)
            return len(differences), max(int((differences >= observed).sum()), 1), True
    made = 0
    for sums in _permuted_sums(rows, labels, strata, groups, most, np.random.default_rng(seed)):
        hits = np.flatnonzero(_differences(sums, whole, groups)[: most - made] >= observed)
        if as_large + len(hits) >= ENOUGH_AS_LARGE:
            return made + int(hits[ENOUGH_AS_LARGE - as_large - 1]) + 1, ENOUGH_AS_LARGE, False
        made, as_large = made + len(sums) // (groups - 1), as_large + len(hits)
        if made >= most:
            break
    return most, as_large, False


def log_ways(table: Ints) -> float:
    """The logarithm of the ways to divide units so that each stratum, a row, has these in each group."""
    return sum(lgamma(sum(row) + 1) - sum(lgamma(size + 1) for size in row) for row in table.tolist())


def _permuted_sums(
    rows: Floats, labels: Ints, strata: Ints, groups: int, most: int, generator: np.random.Generator
) -> Iterator[Floats]:
    """Batch after batch. Drawing divisions takes longer than summing them, so one set is used again.

    Each batch shuffles the rows under that set, which makes every division in it a new and uniform one.
    """
    batch = _LARGE_BATCH if most >= _MANY else _FIRST_BATCH
    members = _members(_shuffled(labels, strata, batch, generator), groups)
    while True:
        yield members @ rows
        rows = rows[np.argsort(strata + generator.random(len(rows)))]


def _shuffled(labels: Ints, strata: Ints, count: int, generator: np.random.Generator) -> Ints:
    keys = generator.integers(1 << _LOT_BITS, size=(count, len(labels))) << _LABEL_BITS
    keys |= strata << (_LOT_BITS + _LABEL_BITS) | labels
    keys.sort(axis=1)
    return keys & ((1 << _LABEL_BITS) - 1)


@lru_cache(maxsize=64)
def _all_splits(table: tuple[tuple[int, int], ...]) -> Flags | None:
    """For units in the order of their strata. Many words have the same table."""
    is_second = np.repeat(np.tile([False, True], len(table)), np.ravel(table))
    return all_splits(is_second, np.repeat(np.arange(len(table)), np.sum(table, axis=1)))


def _members(divisions: Ints, groups: int) -> Floats | csr_array:
    """A row of flags for each division and each group but the first, which gets what the others leave."""
    if groups <= _MOST_DENSE_GROUPS:
        flags = divisions[:, None] == np.arange(1, groups)[:, None]
        return flags.reshape(-1, divisions.shape[1]).astype(np.float32)
    division, unit = np.nonzero(divisions)
    cells = division * (groups - 1) + divisions[division, unit] - 1, unit
    return csr_array(
        (np.ones(len(unit), np.float32), cells), (len(divisions) * (groups - 1), divisions.shape[1])
    )


def _differences(sums: Floats, whole: Floats, groups: int) -> Floats:
    """The squared distances of the groups' averages from their common one, each over its own variance.

    That is Welch's way, under which a group of short, noisy units is no evidence of a difference.
    """
    if groups == 2 and len(whole) == _CONTROLS:
        # The vectors are centred, so the first group's sum is the second's, reversed.
        weight, square = sums[:, _WEIGHT], sums[:, _SQUARE]
        other_weight, other_square = whole[_WEIGHT] - weight, whole[_SQUARE] - square
        distances = np.einsum("ij,ij->i", sums[:, :DIM], sums[:, :DIM]) * whole[_WEIGHT] ** 2
        return np.asarray(distances / np.maximum(square * other_weight**2 + other_square * weight**2, _TINY))
    sums = _of_all_groups(sums, whole, groups)
    vectors, weights, squares = sums[..., :DIM], sums[..., _WEIGHT], np.maximum(sums[..., _SQUARE], _TINY)
    pooled = np.einsum("ig,igd->id", weights / squares, vectors)
    own = (np.einsum("igd,igd->ig", vectors, vectors) / squares).sum(axis=1)
    differences = own - np.einsum("id,id->i", pooled, pooled) / (weights**2 / squares).sum(axis=1)
    return np.asarray(differences / _overlaps(sums))


def _of_all_groups(sums: Floats, whole: Floats, groups: int) -> Floats:
    sums = sums.reshape(-1, groups - 1, len(whole))
    return np.concatenate([whole - sums.sum(axis=1, keepdims=True), sums], axis=1)


def _overlaps(sums: Floats) -> Floats:
    """For each division, the share of it that the controls do not predict.

    The vectors have lost the rest, so a division that follows the controls would seem to differ less.
    """
    predicted = (np.square(sums[..., _CONTROLS:]).sum(axis=2) / sums[..., _WEIGHT]).sum(axis=1)
    return np.asarray(np.maximum(1 - predicted / (sums.shape[1] - 1), _LEAST_OVERLAP))
