"""Short runs of the simulations in benchmarks/trend.py. The margins allow for so few trials."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from wordkiln.analysis.trend.changes import change_of, slope_of
from wordkiln.analysis.trend.dispersion import Dispersion, dispersion_of, intervals
from wordkiln.analysis.trend.series import Series

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "trend.py"))
SETTINGS, Setting, simulate = (BENCHMARK[name] for name in ("SETTINGS", "Setting", "simulate"))


def samples(setting, shape, trials):
    random = np.random.default_rng(1)
    for _ in range(trials):
        series, truth = simulate(setting, shape, random)
        yield series, dispersion_of(series), truth


@pytest.mark.parametrize("name", ["a speech a year", "presidents", "many documents a year", "an axis"])
def test_the_intervals_of_the_periods_hold_the_truth(name):
    held = []
    for series, dispersion, truth in samples(SETTINGS[name], np.linspace(1, 2, SETTINGS[name].periods), 60):
        low, high = intervals(series, dispersion)
        held.append((low <= truth) & (truth <= high))
    assert 0.93 <= np.mean(held) <= 0.97


def test_years_that_resemble_their_neighbours_fool_least_squares_and_not_the_slope():
    setting, ours, plain = SETTINGS["autocorrelation 0.8"], [], []
    for series, dispersion, _ in samples(setting, np.ones(setting.periods), 100):
        ours.append(slope_of(series, dispersion).p_value < 0.05)
        plain.append(stats.linregress(series.times, series.values).pvalue < 0.05)
    assert sum(ours) <= 9 and sum(plain) >= 30


def test_a_steady_slope_is_found_and_held():
    setting = SETTINGS["many documents a year"]
    found = [slope_of(*each[:2]) for each in samples(setting, 1 + np.arange(25) / 25, 80)]
    assert sum(slope.low <= 100 / 10_000 / 25 <= slope.high for slope in found) >= 72
    assert sum(slope.p_value < 0.05 for slope in found) >= 60


def test_a_step_is_dated_and_a_flat_series_has_none():
    setting = Setting(periods=30, documents=5, hits=60, wandering=0.1, autocorrelation=0.5)
    steps = [change_of(*each[:2]) for each in samples(setting, 1 + 1.5 * (np.arange(30) >= 12), 40)]
    held = [step.is_rise and step.low <= 12 <= step.high for step in steps if step.has_time]
    assert len(held) >= 30 and np.mean(held) >= 0.9
    assert sum(change_of(*each[:2]).has_time for each in samples(setting, np.ones(30), 40)) <= 3


@pytest.mark.slow
def test_the_time_of_a_rare_words_change_is_held_where_one_is_claimed():
    setting = SETTINGS["a rare word, in a corpus that grows"]
    steps = [change_of(*each[:2]) for each in samples(setting, 1.0 + (np.arange(50) >= 22), 1500)]
    held = [step.low <= 22 <= step.high for step in steps if step and step.has_time]
    assert len(held) >= 50 and np.mean(held) >= 0.9


def test_a_corpus_that_grows_shows_no_change_in_a_rare_word():
    setting = Setting(periods=60, hits=1, growth=100)
    changes = [change_of(*each[:2]) for each in samples(setting, np.ones(60), 30)]
    assert sum(change.p_value < 0.05 for change in changes) <= 3


def test_without_dispersion_an_interval_is_poissons():
    hits, places = np.array([0.0, 3, 50]), np.arange(3)
    series = Series.of(places * 1.0, places, places, hits, np.full(3, 1000.0), is_rate=True)
    low, high = (1000 * each for each in intervals(series, Dispersion(1, 0, np.inf, np.ones(3))))
    assert low[0] == 0
    for means, expected in ((high, 0.025), (low[1:], 0.975)):
        own = hits[-len(means) :]
        assert stats.poisson.cdf(own, means) - stats.poisson.pmf(own, means) / 2 == pytest.approx(
            expected, 1e-3
        )


def test_a_change_among_very_many_periods_is_dated_by_the_fields_own_values():
    setting = Setting(periods=1000, hits=10)
    [(series, dispersion, _)] = samples(setting, 1 + 2.0 * (np.arange(1000) >= 700), 1)
    change = change_of(series, dispersion)
    assert change.has_time and 680 <= change.low <= 700 <= change.high <= 720
