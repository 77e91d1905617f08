import numpy as np
import pytest

from wordkiln.arrays import sorted_with_order


@pytest.mark.parametrize("largest", [3, 2**40, 2**54 - 1, 2**54, 2**63 - 1])
@pytest.mark.parametrize("size", [0, 1, 500])
def test_sorting_gives_the_places_of_a_stable_sort(largest, size):
    values = np.random.default_rng(0).choice([0, 1, largest // 2, largest], size)
    in_order, places = sorted_with_order(values)
    expected = sorted(range(size), key=values.tolist().__getitem__)
    assert places.tolist() == expected
    assert in_order.tolist() == sorted(values.tolist())
