import numpy as np
import pytest
from scipy import sparse, stats

from wordkiln.analysis.design.design import Design
from wordkiln.analysis.design.exact import all_splits, exact_p_values
from wordkiln.analysis.design.rates import compare_rates
from wordkiln.analysis.design.regression import spline


def compared(counts, sizes, groups, controls=None, strata=None):
    if controls is None:
        controls, strata = np.zeros((len(sizes), 0)), np.zeros(len(sizes), int)
    design = Design(["a", "b"], False, [], groups, sizes, controls, strata, "document", "", [])
    return compare_rates(sparse.csr_array(counts), sizes, design)


def bursty(random, means, items, shape=1.0):
    return random.poisson(means[:, None] * random.gamma(shape, 1 / shape, (len(means), items)))


def test_the_exact_test_agrees_with_scipy():
    scores, is_focus = np.random.default_rng(0).normal(size=(10, 4)), np.arange(10) < 5
    expected = stats.permutation_test(
        (scores[:5], scores[5:]), lambda a, b, axis: a.mean(axis) - b.mean(axis), n_resamples=np.inf
    ).pvalue
    assert exact_p_values(scores, is_focus, all_splits(is_focus), np.zeros((10, 0))) == pytest.approx(
        expected
    )


def test_few_units_say_that_they_could_find_nothing():
    found = compared(np.array([[90], [80], [99], [0], [0], [0]]), np.full(6, 1000), np.repeat([0, 1], 3))
    assert found.p_values.tolist() == [0.1]
    assert "20 ways" in found.statement and "nothing could have been significant" in found.statement


def test_one_unit_against_one_has_a_ratio_and_no_interval():
    found = compared(np.array([[4000], [1000]]), np.full(2, 10**6), np.arange(2))
    assert found.log_ratios == pytest.approx([2], abs=0.001)
    assert np.isnan(found.lows).all() and found.p_values.tolist() == [1]


def test_strata_give_the_ratio_of_mantel_and_haenszel():
    counts, sizes = np.array([9000, 1000, 500, 3000]), np.array([9, 2, 1, 8]) * 10**5
    strata = np.array([0, 0, 1, 1])
    found = compared(counts[:, None], sizes, np.array([0, 1, 0, 1]), strata[:, None] * 1.0, strata)
    expected = (9000 * 2 / 11 + 500 * 8 / 9) / (1000 * 9 / 11 + 3000 * 1 / 9)
    assert 2 ** found.log_ratios[0] == pytest.approx(expected, rel=0.002)
    assert "all 4 ways" in found.statement


@pytest.mark.parametrize("in_groups", [(6, 6), (20, 20), (30, 300)])
def test_intervals_cover_the_true_ratio(in_groups):
    random, groups = np.random.default_rng(1), np.repeat([0, 1], in_groups)
    sizes = random.lognormal(9, 0.5, len(groups)).astype(int)
    found = compared(bursty(random, sizes / np.where(groups, 1000, 500), 3000, shape=2), sizes, groups)
    assert 0.93 <= np.mean((found.lows <= 1) & (found.highs >= 1)) <= 0.97


@pytest.mark.parametrize(
    ("in_groups", "longer"), [((12, 12), 1), ((15, 300), 1), ((300, 300), 2), ((300, 300), 30)]
)
def test_groups_of_unequal_numbers_and_lengths_pass_a_placebo(in_groups, longer):
    random, groups = np.random.default_rng(2), np.repeat([0, 1], in_groups)
    sizes = (random.lognormal(7, 0.7, len(groups)) * np.where(groups, longer, 1)).astype(int)
    found = compared(bursty(random, sizes / 1000, 1000, shape=0.5), sizes, groups)
    assert not found.is_significant.any()
    assert np.mean(found.p_values < 0.05) < 0.07


def test_a_control_takes_away_a_curved_trend_and_leaves_the_difference():
    random, years, sizes = np.random.default_rng(3), np.linspace(0, 1, 200), np.full(200, 5000)
    groups = (random.random(200) < 0.15 + 2.8 * years * (1 - years)).astype(int)
    means = 10 * np.exp(6 * years * (1 - years))
    counts = np.hstack([bursty(random, means, 200, 10), bursty(random, means * (2 - groups), 3, 10)])
    assert compared(counts, sizes, groups).is_significant[:200].mean() > 0.5
    found = compared(counts, sizes, groups, spline(years, years, 6))
    assert np.flatnonzero(found.is_significant).tolist() == [200, 201, 202]
    assert found.log_ratios[200:] == pytest.approx(1, abs=0.25)


def test_three_units_that_agree_by_chance_prove_nothing():
    groups = np.repeat([0, 1], [3, 300])
    counts = (np.arange(303) < 20).astype(int)[:, None]
    # The exact chance that three of 303 units are all among 20 users.
    assert compared(counts, np.full(303, 1000), groups).p_values[0] >= stats.hypergeom.pmf(3, 303, 20, 3)


def test_words_that_lose_half_their_uses_are_found_despite_bursts():
    random, groups, sizes = np.random.default_rng(4), np.arange(2000) % 2, np.full(2000, 1000)
    counts = random.poisson(0.3 * random.lognormal(0, 1.8, (2000, 500)))
    counts[groups == 0, :50] = random.binomial(counts[groups == 0, :50], 0.5)
    found = compared(counts, sizes, groups).is_significant
    undamped = stats.false_discovery_control(stats.ttest_ind(counts[::2], counts[1::2]).pvalue) <= 0.05
    assert found[:50].sum() >= 45 > undamped[:50].sum()
    assert found[50:].sum() <= 6
