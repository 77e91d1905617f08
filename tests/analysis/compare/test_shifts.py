import numpy as np
import pytest

from wordkiln.analysis.compare.shifts import Averages, Moments
from wordkiln.analysis.compare.unit_vectors import UnitVectors
from wordkiln.analysis.compare.windows import DIM


def intervals(size, distance, trials):
    generator, groups, moments = np.random.default_rng(0), np.repeat([0, 1], size), []
    for _ in range(trials):
        direction, *vectors = (
            generator.normal(size=(2 * size + 1, DIM)) * 0.3 / np.sqrt(np.arange(1, DIM + 1))
        )
        vectors += distance * groups[:, None] * direction / np.linalg.norm(direction)
        weights, basis = generator.uniform(1, 2.5, 2 * size), np.zeros((2 * size, 0))
        moments.append(Averages.of(UnitVectors(vectors, weights, groups, 0 * groups, basis), 2).moments(0, 1))
    return Moments(*np.array(moments).T).intervals()


@pytest.mark.parametrize("distance", [0, 0.15, 0.5])
def test_intervals_cover_the_true_distance_95_times_in_100(distance):
    low, high = intervals(30, distance, 1500)
    assert 0.93 <= ((low <= distance) & (distance <= high)).mean() <= 0.97


def test_one_unit_against_one_rules_no_distance_out():
    assert np.ravel(intervals(1, 0.5, 1)).tolist() == [0, 2]
