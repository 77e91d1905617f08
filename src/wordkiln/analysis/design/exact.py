"""For few units: every way of dividing them into two groups of the real sizes."""

import math
from itertools import combinations

import numpy as np

from wordkiln.analysis.design.regression import residuals, with_constant
from wordkiln.arrays import Doubles, Flags, Ints, batches

# Nine units against nine. Past it, or past so many cells in their table, an approximation takes over.
MOST_SPLITS, _MOST_CELLS = 50_000, 5_000_000
_CELLS_AT_ONCE = 4_000_000
_ROUNDING = 1e-9


def all_splits(is_focus: Flags, strata: Ints | None = None) -> Flags | None:
    """A row for each split that keeps each stratum's numbers, or None if there are too many."""
    strata = np.zeros(len(is_focus), np.int64) if strata is None else strata
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    chosen = [int(is_focus[own].sum()) for own in members]
    # Choosing 20 is already too many ways, and quicker to count than choosing thousands.
    count = math.prod(
        math.comb(len(own), min(k, len(own) - k, 20)) for own, k in zip(members, chosen, strict=True)
    )
    if count > MOST_SPLITS or count * len(is_focus) > _MOST_CELLS:
        return None
    splits = np.zeros((1, len(is_focus)), np.bool_)
    for own, number in zip(members, chosen, strict=True):
        choices = np.array(list(combinations(own, number)), np.int64)
        added = np.zeros((len(choices), len(is_focus)), np.bool_)
        np.put_along_axis(added, choices, True, axis=1)
        splits = (splits[:, None] | added).reshape(-1, len(is_focus))
    return splits


def exact_p_values(scores: Doubles, is_focus: Flags, splits: Flags, controls: Doubles) -> Doubles:
    """For each column of `scores`, the share of splits whose partial correlation with it is as strong."""
    directions = _directions(np.vstack([is_focus, splits]), controls)
    observed = np.abs(directions[0] @ scores) - _ROUNDING
    as_large = np.zeros(scores.shape[1])
    for items in batches(scores.shape[1], max(_CELLS_AT_ONCE // len(splits), 1)):
        sums = directions[1:] @ scores[:, items]
        as_large[items] = np.count_nonzero(np.abs(sums, out=sums) >= observed[items], axis=0)
    return as_large / len(splits)


def least_p_value(is_focus: Flags, splits: Flags, controls: Doubles) -> float:
    """That of an item which follows the groups perfectly."""
    return float(exact_p_values(is_focus[:, None].astype(np.float64), is_focus, splits, controls)[0])


def _directions(splits: Flags, controls: Doubles) -> Doubles:
    """What the controls leave of each split, at length 1."""
    left = residuals(splits.T.astype(np.float64), with_constant(controls)).T
    return np.asarray(left / np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-4))
