import numpy as np
import pytest

from wordkiln.analysis.compare.documents import EncodedDocuments
from wordkiln.analysis.compare.stretches import count_stretches, cut_into_stretches
from wordkiln.formats.shards import Strings


def documents_of(files, tokens, starts=(), own=()):
    names = Strings.of(files)
    hashes = np.arange(len(files), dtype=np.uint64) * 1000
    return EncodedDocuments(
        names,
        np.zeros(len(files), int),
        np.array(tokens),
        hashes,
        [*map(np.array, starts)],
        [*map(np.array, own)],
    )


@pytest.mark.parametrize(
    ("files", "tokens", "groups", "expected"),
    [
        ("ab", [300_000, 600_000], [0, 1], [30, 60]),
        ("abc", [5_000_000, 10_000_000, 9_000_000], [0, 1, -1], [50, 100, 1]),
        ("ab", [200_000, 300_000], [0, 1], [1, 30]),
        # Rows of one file mark their own documents.
        ("aabb", [900_000] * 4, [0, 0, 1, 1], [1] * 4),
        ("abcdefghijklmnopqrst", [900_000] * 20, [0, 1] * 10, [1] * 20),
    ],
)
def test_only_very_long_files_are_cut_and_only_if_a_group_needs_it(files, tokens, groups, expected):
    documents = documents_of(list(files), tokens)._replace(groups=np.array(groups))
    assert count_stretches(documents).tolist() == expected


def test_stretches_run_on_from_one_file_of_ids_to_the_next():
    documents = documents_of(list("abc"), [2, 10, 3], [[0, 2, 8], [0, 2], [0, 4, 7]], [[0, 1], [1], [1, 2]])
    cut = cut_into_stretches(documents, np.array([1, 3, 1]))
    of_id = map(np.repeat, cut.passage_documents, map(np.diff, cut.passage_starts))
    assert [each.tolist() for each in of_id] == [[0, 0, 1, 1, 1, 1, 2, 2], [2, 2], [3, 3, 3, 3, 4, 4, 4]]
    assert cut.sources.to_list() == list("abbbc")
    assert cut.tokens.tolist() == [2, 3, 3, 4, 3]
