from itertools import permutations

import numpy as np
import pytest
from scipy.stats import false_discovery_control

from wordkiln.analysis.compare import permutation
from wordkiln.analysis.compare.p_values import FIRST_PERMUTATIONS, Tallies, q_values, settled
from wordkiln.analysis.compare.unit_vectors import Controls, UnitVectors
from wordkiln.analysis.compare.uses import DrawnUses
from wordkiln.analysis.compare.windows import DIM


def p_value(vectors, groups, most, seed=0, weights=None):
    weights = np.ones(len(groups)) if weights is None else weights
    strata, basis = np.zeros(len(groups), int), np.zeros((len(groups), 0), np.float32)
    units = UnitVectors(
        vectors.astype(np.float32), weights.astype(np.float32), np.array(groups), strata, basis
    )
    return Tallies(*map(np.array, permutation.permute(units, most, seed))).p_values


def welch(vectors, weights, groups):
    centred = vectors - np.average(vectors, axis=0, weights=weights)
    members = [groups == group for group in set(groups)]
    means = np.array([np.average(centred[own], axis=0, weights=weights[own]) for own in members])
    precisions = [weights[own].sum() ** 2 / ((centred[own].T * weights[own]) ** 2).sum() for own in members]
    return precisions @ ((means - np.average(means, axis=0, weights=precisions)) ** 2).sum(axis=1)


@pytest.mark.parametrize(
    "groups", [[0, 0, 0, 0, 1, 1, 1, 1], [1, 0, 0, 1, 0, 0, 0, 1], [0, 0, 0, 2, 2, 3, 3, 3]]
)
def test_p_values_are_those_of_listing_every_deal(groups):
    generator, groups = np.random.default_rng(1), np.array(groups)
    vectors = generator.normal(size=(len(groups), DIM)) + 0.25 * groups[:, None]
    weights = generator.uniform(1, 2, len(groups))
    differences = [welch(vectors, weights, np.array(deal)) for deal in set(permutations(groups))]
    exact = np.mean(np.array(differences) >= welch(vectors, weights, groups) - 1e-9)
    found = [p_value(vectors, groups, 100_000, seed, weights) for seed in range(100)]
    assert np.median(found) == pytest.approx(exact, rel=1e-9 if len(set(groups)) == 2 else 0.1)


def test_many_groups_give_even_p_values():
    generator, groups = np.random.default_rng(4), np.arange(60) % 10
    found = [p_value(generator.normal(size=(60, DIM)), groups, 200, seed) for seed in range(100)]
    assert 0.35 < np.mean(np.array(found) <= 0.5) < 0.65


@pytest.mark.parametrize("as_strata", [True, False])
def test_a_control_takes_away_its_own_effect_and_leaves_the_groups(as_strata):
    generator, periods = np.random.default_rng(5), np.arange(80) // 20
    groups = (np.arange(80) % 20 < 4 + 4 * periods).astype(int)
    uses, columns = DrawnUses(np.arange(80), groups, None, None), periods[:, None].astype(np.float32)
    controls = Controls(periods, columns[:, :0]) if as_strata else Controls(0 * periods, columns)

    def share_found(effect):
        found = []
        for seed in range(200):
            vectors = generator.normal(size=(80, DIM)) + periods[:, None] + effect * groups[:, None]
            styles = np.zeros((2, DIM), np.float32)
            units = UnitVectors.of(uses, vectors.astype(np.float32), controls, np.array([5, 5]), styles)
            found.append(Tallies(*map(np.array, permutation.permute(units, 200, seed))).p_values <= 0.1)
        return np.mean(found)

    assert 0.05 < share_found(0) < 0.15
    assert share_found(0.25) > 0.9


def test_a_small_group_of_noisy_documents_is_no_evidence():
    generator, groups = np.random.default_rng(2), np.repeat([0, 1], [100, 20])
    noise = np.where(groups, 3, 1)[:, None]
    found = [p_value(generator.normal(size=(120, DIM)) * noise, groups, 1000, seed) for seed in range(200)]
    assert np.mean(np.array(found) <= 0.05) < 0.09


def test_identical_documents_do_not_differ():
    assert p_value(np.ones((12, DIM)), [0, 1] * 6, 1000) == 1


def test_q_values_are_scipys_at_half_the_rate():
    p_values = np.random.default_rng(3).uniform(size=500) ** 4
    assert q_values(p_values) == pytest.approx(np.minimum(2 * false_discovery_control(p_values), 1))


def test_one_change_among_fifty_thousand_words_gets_a_p_value_that_is_fine_enough():
    first = Tallies(np.full(50_000, 40), np.full(50_000, permutation.ENOUGH_AS_LARGE), np.zeros(50_000, bool))
    first.permutations[7], first.as_large[7] = FIRST_PERMUTATIONS, 0
    tallies = settled(
        first, lambda _, places, as_large, more: Tallies(np.full(len(places), more), as_large, as_large < 0)
    )
    assert np.flatnonzero(q_values(tallies.p_values) < 0.01).tolist() == [7]
    assert np.flatnonzero(tallies.is_bound).tolist() == [7]
    assert tallies.permutations[7] < 20_000_000
