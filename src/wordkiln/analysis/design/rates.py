"""Tests whether items, such as words or collocates, have different rates in a group and in the rest."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from wordkiln.analysis.design.design import Design
from wordkiln.analysis.design.exact import all_splits, exact_p_values, least_p_value
from wordkiln.analysis.design.regression import (
    LeastSquares,
    joint_freedom,
    overlap_weights,
    residuals,
    spline,
    with_constant,
)
from wordkiln.arrays import Doubles, Flags, Ints

FALSE_DISCOVERY_RATE, CONFIDENCE = 0.05, 0.95
# It is added to each group's count, so that an item which one group lacks has a ratio.
_HALF_A_USE = 0.5
# A unit's count is damped once it is past this many uses, and this share of those that are expected of it.
_UNDAMPED_USES, _UNDAMPED_SHARE = 0.5, 0.5
# A unit's share of an item's uses: what is small, and the most by which it may pass its share of the text.
_SMALL_SHARE, _MOST_EXCESS = 0.02, 0.999
_FEW_USERS = 5
_UNITS_PER_SIZE_COLUMN, _MOST_SIZE_COLUMNS = 20, 4
# Units whose log sizes vary less than this are taken to be of one size.
_EQUAL_SIZES = 0.02
# Allowing for the units' sizes must leave this share of the information.
_LEAST_LEFT_BY_SIZE = 0.5


class RateTest(NamedTuple):
    """Each array has a value for each item. A ratio is the group's rate over the rest's, as log2."""

    log_ratios: Doubles
    lows: Doubles
    highs: Doubles
    p_values: Doubles
    q_values: Doubles
    # Which test it was and, with few units, what it could have found.
    statement: str

    @property
    def is_significant(self) -> Flags:
        return self.q_values <= FALSE_DISCOVERY_RATE


class _Sample(NamedTuple):
    """The units that have any exposure."""

    counts: sparse.csr_array
    exposures: Doubles
    is_focus: Flags
    controls: Doubles


def compare_rates(
    counts: sparse.csr_array, exposures: Ints | Doubles, design: Design, group: int = 0
) -> RateTest:
    """Test one group against all the others.

    `counts` has a row for each unit and a column for each item. A unit's exposure is its number of chances
    to use an item: its tokens for a word, or the uses of a headword for its collocates. If the units cannot
    give an interval, its ends are NaN.
    """
    used = np.flatnonzero(exposures > 0)
    counts = sparse.csr_array(counts if len(used) == len(exposures) else counts[used])
    counts = _with_values(counts, counts.data.astype(np.float64))
    sample = _Sample(
        counts, exposures[used].astype(np.float64), design.groups[used] == group, design.controls[used]
    )
    if not counts.shape[1] or not _can_be_compared(sample):
        unknown, ones = np.full(counts.shape[1], np.nan), np.ones(counts.shape[1])
        return RateTest(unknown, unknown, unknown, ones, ones, "The groups have nothing alike to compare.")
    log_ratios, margins = _log_ratios(sample)
    splits = all_splits(sample.is_focus, None if design.strata is None else design.strata[used])
    if splits is None:
        signs, p_values, statement = _approximate_test(sample)
    else:
        scores = _centred_scores(sample)
        signs = residuals(sample.is_focus.astype(np.float64), with_constant(sample.controls)) @ scores
        p_values = exact_p_values(scores, sample.is_focus, splits, sample.controls)
        statement = _power_statement(sample, splits, is_exact=design.strata is not None)
    # If most units lean one way and the totals the other, neither group can be said to use it more.
    p_values[signs * log_ratios < 0] = 1
    return RateTest(
        log_ratios, log_ratios - margins, log_ratios + margins, p_values, q_values(p_values), statement
    )


def q_values(p_values: Doubles) -> Doubles:
    """The least false discovery rate at which each is significant (Benjamini and Hochberg 1995)."""
    # It takes half a second to import.
    from scipy.stats import false_discovery_control

    return np.asarray(false_discovery_control(p_values)) if len(p_values) else p_values


def _can_be_compared(sample: _Sample) -> bool:
    left = residuals(sample.is_focus.astype(np.float64), with_constant(sample.controls))
    return bool(left @ left > 1e-6)


def _log_ratios(sample: _Sample) -> tuple[Doubles, Doubles]:
    """Those of the groups' total rates, and half the width of each interval."""
    counts, exposures, is_focus, controls = sample
    sides = np.array([is_focus, ~is_focus])
    weights = sides * np.maximum(overlap_weights(is_focus, controls, exposures), 1e-12)
    # From counts to rates, and what one use adds to a group's rate.
    weights /= (weights @ exposures)[:, None]
    steps = (weights**2 @ exposures)[:, None]
    rates = weights @ counts + _HALF_A_USE * steps
    log_ratios = np.log2(rates[0] / rates[1])
    fit = LeastSquares(with_constant(controls, is_focus) * exposures[:, None], 1 / exposures, is_focus)
    if fit.freedom < 0.5:
        return log_ratios, np.full(len(log_ratios), np.nan)
    relative = _relative_counts(sample, rates, weights.sum(axis=0))
    spread = fit.spread(relative, weights[0] - weights[1], exposures**1.5)
    # A group's only unit shows no spread, and is taken to vary as the others do.
    parts = np.where((sides.sum(axis=1) == 1)[:, None], spread.pooled, spread.parts)
    # The units that use an item are all that show its spread. A few vary at least as Poisson's counts do.
    users = sides @ _with_values(counts, np.sign(counts.data))
    parts = np.maximum(parts, steps / rates * (users < _FEW_USERS))
    freedom = np.minimum(joint_freedom(parts, spread.freedoms[:, None]), np.maximum(users.sum(axis=0), 1))
    return log_ratios, stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(parts.sum(axis=0)) / math.log(2)


def _relative_counts(sample: _Sample, rates: Doubles, weights: Doubles) -> sparse.csr_array:
    """Counts over their group's rate. Times its unit's weight, each is how far it moves the log of that rate.

    That holds for a small share of an item's uses. A large one gets the jackknife's longer step.
    """
    counts = sample.counts
    cells = np.repeat(np.where(sample.is_focus, 0, counts.shape[1]).astype(np.int32), np.diff(counts.indptr))
    cells += counts.indices
    relative = (1 / rates).ravel()[cells]
    relative *= counts.data
    large = np.flatnonzero(relative > np.repeat(_SMALL_SHARE / weights, np.diff(counts.indptr)))
    units = np.searchsorted(counts.indptr, large, side="right") - 1
    excess = np.minimum((relative[large] - sample.exposures[units]) * weights[units], _MOST_EXCESS)
    relative[large] = sample.exposures[units] - np.log1p(-excess) / weights[units]
    return _with_values(counts, relative)


def _with_values(counts: sparse.csr_array, values: Doubles) -> sparse.csr_array:
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


def _damped(counts: Doubles, expected: Doubles) -> Doubles:
    """A word comes in bursts, so its twentieth use in a unit says much less than its first."""
    return np.asarray(np.log1p(counts / _undamped(expected)))


def _undamped(expected: Doubles) -> Doubles:
    return _UNDAMPED_USES + _UNDAMPED_SHARE * expected


def _centred_scores(sample: _Sample) -> Doubles:
    expected = np.outer(sample.exposures, sample.counts.sum(axis=0) / sample.exposures.sum())
    return _damped(sample.counts.toarray(), expected) - _damped(expected, expected)


def _approximate_test(sample: _Sample) -> tuple[Doubles, Doubles, str]:
    """The differences, their p-values, and the test's name."""
    counts, exposures, is_focus, controls = sample
    columns = int(np.clip(len(exposures) // _UNITS_PER_SIZE_COLUMN, 1, _MOST_SIZE_COLUMNS))
    logs = np.log(exposures)
    sizes = spline(logs, logs, columns if logs.std() > _EQUAL_SIZES else 0)
    before, after = (
        residuals(is_focus.astype(np.float64), basis)
        for basis in (with_constant(controls), with_constant(controls, sizes))
    )
    if after @ after >= _LEAST_LEFT_BY_SIZE * (before @ before):
        rates = counts.sum(axis=0) / exposures.sum()
        expected = np.repeat(exposures, np.diff(counts.indptr)) * rates.take(counts.indices)
        scores = _with_values(counts, _damped(counts.data, expected))
        noise = _with_values(counts, counts.data / (counts.data + _undamped(expected)) ** 2)
        fit = LeastSquares(with_constant(controls, sizes, is_focus), np.ones(len(exposures)), is_focus)
        statement = (
            "The p-values are from a t-test of the units' counts, allowing for size and damping bursts."
        )
    else:
        # Damping takes more from long units than from short ones, which here would pass for a difference.
        scores = noise = counts
        fit = LeastSquares(with_constant(controls, is_focus) * exposures[:, None], 1 / exposures, is_focus)
        statement = "The p-values are from a t-test of the units' rates."
    differences, spread = fit.contrast @ scores, fit.spread(scores, fit.contrast, exposures)
    # With groups of unequal size, Student's test errs for an item that is mostly in the smaller one, and
    # Welch's for an item that is mostly in the larger. So both must pass.
    student = _two_sided(differences, spread.pooled, max(fit.freedom, 1))
    # A few units may have equal counts by chance, so a group's variance is at least that of Poisson's counts.
    parts = np.maximum(spread.parts, (np.array([is_focus, ~is_focus]) * fit.contrast**2) @ noise)
    welch = _two_sided(differences, parts.sum(axis=0), joint_freedom(parts, spread.freedoms[:, None]))
    return differences, np.maximum(student, welch), statement


def _two_sided(differences: Doubles, variances: Doubles, freedom: Doubles | float) -> Doubles:
    statistics = np.abs(differences) / np.sqrt(np.maximum(variances, 1e-24))
    return np.asarray(2 * stdtr(freedom, -statistics))


def _power_statement(sample: _Sample, splits: Flags, is_exact: bool) -> str:
    least, items = least_p_value(sample.is_focus, splits, sample.controls), sample.counts.shape[1]
    test = "an exact test" if is_exact else "a permutation test"
    opening = (
        f"With {sample.is_focus.sum():,} against {(~sample.is_focus).sum():,} units, {test} tried all "
        f"{len(splits):,} ways to split them. No p-value can be under {least:.2g}"
    )
    needed = math.ceil(items * least / FALSE_DISCOVERY_RATE - 1e-9)
    if needed > items:
        return f"{opening}, so nothing could have been significant, however large. That takes more units."
    if needed > 1:
        return (
            f"{opening}, so it could find a difference only if {needed:,} or more of the {items:,} had one."
        )
    return f"{opening}, which a difference reaches if it parts the groups' units completely."
