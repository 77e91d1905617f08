import numpy as np
import pytest

from wordkiln.analysis.compare.frequencies import GroupedText
from wordkiln.analysis.compare.uses import draw_uses, quotas_for

pytestmark = pytest.mark.slow


def uses_of_word_0(documents, groups):
    ids = np.array([word for document in documents for word in document], np.int32)
    starts = np.cumsum([0, *map(len, documents)])
    text = GroupedText(ids, starts, np.arange(len(documents)), np.array(groups))
    [uses] = draw_uses([text], np.array([0]), quotas_for(np.bincount(groups)[:, None]))
    return uses


def test_a_window_ends_with_its_sentence():
    uses = uses_of_word_0([[1, 2, 0, 3, -1, 0, 4, -1]], [0])
    assert uses.places.tolist() == [2, 5]
    assert uses.windows[:, :5].tolist() == [[2, 3, 1, -1, -1], [-1, 4, -1, -1, -1]]


def test_a_repeated_context_is_kept_once_and_in_either_group():
    uses = uses_of_word_0([[1 + number % 200, 0, -1] for number in range(400)], [0] * 200 + [1] * 200)
    assert sorted(uses.windows[:, 0]) == list(range(1, 201))
    assert 70 < uses.groups.sum() < 130


def test_a_frequent_word_is_sampled_from_all_over_its_documents_and_a_small_group_is_kept_whole():
    documents = [[word for use in range(80) for word in (1 + 80 * at + use, 0, -1)] for at in range(2050)]
    uses = uses_of_word_0(documents, [0] * 2000 + [1] * 50)
    drawn, counts = np.unique(uses.documents, return_counts=True)
    assert 430 < (drawn < 2000).sum() < 570
    assert (drawn >= 2000).sum() == 50
    assert set(counts) == {8}
    assert set((uses.windows[:, 0] - 1) % 80) == set(range(0, 80, 10))
