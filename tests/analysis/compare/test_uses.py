import numpy as np
import pytest

from wordkiln.analysis.compare.texts import GroupedText, WordIds
from wordkiln.analysis.compare.uses import draw_uses


@pytest.fixture
def uses_of_word_0(tmp_path):
    def draw(documents, groups):
        np.save(tmp_path / "ids.npy", np.concatenate(documents).astype(np.int32))
        starts, numbers = np.cumsum([0, *map(len, documents)]), np.arange(len(documents))
        text = GroupedText(WordIds(tmp_path / "ids.npy"), starts, numbers, numbers, np.array(groups))
        [uses] = draw_uses([text], np.array([0]), np.bincount(groups)[:, None])
        return uses

    return draw


def test_a_window_ends_with_its_sentence(uses_of_word_0):
    uses = uses_of_word_0([[1, 2, 0, 3, -1, 0, 4, -1]], [0])
    assert uses.places.tolist() == [2, 5]
    assert uses.windows[:, :5].tolist() == [[2, 3, 1, -1, -1], [-1, 4, -1, -1, -1]]


def test_a_repeated_context_is_kept_once_and_in_either_group(uses_of_word_0):
    uses = uses_of_word_0([[1 + number % 200, 0, -1] for number in range(400)], [0] * 200 + [1] * 200)
    assert sorted(uses.windows[:, 0]) == list(range(1, 201))
    assert 70 < uses.groups.sum() < 130


def test_a_frequent_word_is_sampled_from_all_over_its_units_and_a_small_group_is_whole(uses_of_word_0):
    documents = [[word for use in range(80) for word in (1 + 80 * at + use, 0, -1)] for at in range(2050)]
    uses = uses_of_word_0(documents, [0] * 2000 + [1] * 50)
    drawn, counts = np.unique(uses.units, return_counts=True)
    assert 430 < (drawn < 2000).sum() < 570
    assert (drawn >= 2000).sum() == 50
    assert set(counts) == {8}
    assert set((uses.windows[:, 0] - 1) % 80) == set(range(0, 80, 10))
