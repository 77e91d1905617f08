import numpy as np
import pytest

from wordkiln.models.nearest import NO_NEIGHBOR, find_nearest, highest


@pytest.mark.parametrize("count", [1, 7, 500, 900])
def test_the_highest_scores_are_those_of_a_stable_sort(count):
    scores = np.random.default_rng(0).integers(200, size=(4, 700)).astype(np.float32)
    scores[0, 3] = np.nan
    expected = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    np.testing.assert_array_equal(highest(scores, count).rows, expected)


def test_the_search_is_a_stable_sort_of_all_cosines_across_its_tiles():
    random = np.random.default_rng(0)
    # Small whole numbers, whose products are exact and often equal.
    queries, candidates = (random.integers(-9, 9, (rows, 4)).astype(np.float32) for rows in (260, 8300))
    lengths = random.choice([1, 2], len(candidates)).astype(np.float32)
    cosines = queries @ candidates.T / lengths
    excluded = cosines.argmax(axis=1)[:, None]
    found = find_nearest(queries, candidates, 5, excluded.tolist(), lengths)
    expected = np.argsort(-cosines, axis=1, kind="stable")[:, 1:6]
    np.testing.assert_array_equal(found.rows, expected)
    np.testing.assert_array_equal(found.cosines, np.take_along_axis(cosines, expected, axis=1))


def test_a_list_ends_where_the_candidates_do():
    units = np.eye(2, dtype=np.float32)
    assert find_nearest(units, units, 5, [[0], []]).rows.tolist() == [[1, NO_NEIGHBOR], [1, 0]]
    assert find_nearest(units, units[:0], 5).rows.shape == (2, 0)
    assert find_nearest(units[:0], units, 5).rows.shape == (0, 2)
