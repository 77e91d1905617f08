import numpy as np

from wordkiln.analysis.compare.frequencies import Frequencies
from wordkiln.analysis.compare.texts import GroupedText, WordIds
from wordkiln.pipeline.corpus.groups import NO_GROUP


def test_a_unit_counts_once_and_text_in_no_group_not_at_all(tmp_path):
    np.save(tmp_path / "ids.npy", np.array([0, 0, -1, 1, -1, 0, 2, -1, 0, 1, -1], np.int32))
    starts, units, groups = np.array([0, 3, 5, 8, 11]), np.array([0, 1, 0, -1]), np.array([0, 1, 0, NO_GROUP])
    text = GroupedText(WordIds(tmp_path / "ids.npy"), starts, np.arange(4), units, groups)
    frequencies = Frequencies.of(text, 2, np.array([0, 1]))
    assert frequencies.uses.tolist() == [[3, 0], [0, 1]]
    assert frequencies.units.tolist() == [[1, 0], [0, 1]]
