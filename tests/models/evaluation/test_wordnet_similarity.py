import numpy as np
import pytest

from wordkiln.models.evaluation import wordnet_similarity
from wordkiln.models.evaluation.benchmarks import Benchmark
from wordkiln.models.evaluation.wordnet_similarity import WordNetModel


def scores(name, lang, firsts, seconds):
    return WordNetModel(name, lang, False).scores(Benchmark("b", firsts, seconds, []))


@pytest.mark.slow
def test_words_that_share_a_synset_score_one():
    assert scores("wordnet:wup", "en", ["poodle", "poodle"], ["poodle", "poodle dog"]).tolist() == [1, 1]


@pytest.mark.slow
def test_a_synset_that_wordnet_lacks_is_passed_over(monkeypatch):
    dog, cat, lacking = "02084071-n", "02121620-n", "14869976-n"
    senses = {"狗": [lacking, dog], "猫": [cat], "污点": [lacking]}
    monkeypatch.setattr(wordnet_similarity, "_senses", lambda lang: senses)
    np.testing.assert_array_equal(scores("wordnet:path", "zh", ["狗", "污点"], ["猫", "猫"]), [0.2, np.nan])
