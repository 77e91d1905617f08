"""Comparing models: intervals, shared pairs and significance."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from wordkiln.models.evaluation.benchmarks import Benchmark
from wordkiln.models.evaluation.similarity import compare_similarity


def compared(human, **models):
    firsts, seconds = ([f"{side}{number}" for number in range(len(human))] for side in "ab")
    benchmark = Benchmark("b", firsts, seconds, list(human))
    return {score.model: score for score in compare_similarity(benchmark, models)}


def test_intervals_are_scipys_and_models_are_ranked_on_the_pairs_that_all_know():
    generator = np.random.default_rng(0)
    human = generator.integers(10, size=200).astype(float)
    good, poor, picky = (human + generator.normal(0, noise, 200) for noise in (2, 6, 2.6))
    # It knows only the easy pairs, which flatters it.
    known = abs(human - 4.5) > 2
    scores = compared(human, good=good, poor=poor, picky=np.where(known, picky, np.nan), none=good * np.nan)

    for name, statistic in (("spearman", stats.spearmanr), ("pearson", stats.pearsonr)):
        options = {"paired": True, "method": "percentile", "n_resamples": 1000, "rng": 1, "vectorized": False}
        expected = stats.bootstrap((good, human), lambda a, b, f=statistic: f(a, b)[0], **options)
        assert getattr(scores["good"], f"{name}_interval") == pytest.approx(
            expected.confidence_interval, abs=0.015
        )
    assert scores["good"].shared == known.sum()
    assert scores["good"].spearman_shared == pytest.approx(stats.spearmanr(good[known], human[known])[0])
    assert [name for name, score in scores.items() if score.is_best] == ["good"]
    assert scores["poor"].p_value < 0.01
    assert scores["none"].spearman is scores["none"].p_value is None


def test_an_interval_allows_for_pairs_that_share_words():
    """A model that is wrong about a word is wrong about all of its pairs."""
    generator, pairs = np.random.default_rng(0), np.array(list(combinations(range(40), 2)))[::2]
    firsts, seconds = pairs.astype(str).T.tolist()
    scores = []
    for _ in range(200):
        human, errors = generator.normal(size=(2, 40))[:, pairs].sum(axis=2)
        scores += compare_similarity(Benchmark("b", firsts, seconds, list(human)), {"a": human + errors})
    truth = 0.5**0.5
    assert np.mean([low < truth < high for low, high in (each.pearson_interval for each in scores)]) > 0.9


def test_a_few_pairs_have_fishers_interval():
    human, ours = np.arange(10.0), np.random.default_rng(0).normal(np.arange(10), 3)
    expected = stats.pearsonr(ours, human).confidence_interval()
    assert compared(human, a=ours)["a"].pearson_interval == pytest.approx(expected)


def test_equal_models_are_told_apart_about_one_time_in_twenty():
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(150):
        human = generator.normal(size=65)
        scores = compared(human, **{name: human + generator.normal(size=65) for name in "ab"})
        alarms += any(score.p_value is not None and score.p_value < 0.05 for score in scores.values())
    assert 1 <= alarms <= 0.05 * 150
    assert compared(human, a=human + 1, same=human + 1)["same"].p_value == 1
