import numpy as np
import pytest

from wordkiln.errors import ResourceError
from wordkiln.models.evaluation import wordnet_similarity
from wordkiln.models.evaluation.benchmarks import Benchmark
from wordkiln.models.evaluation.wordnet_similarity import WordNetModel
from wordkiln.resources import nltk_wordnet
from wordkiln.resources.nltk_data import find_nltk_data
from wordkiln.resources.wordnet import WORDNET_30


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


@pytest.mark.slow
@pytest.mark.parametrize(("name", "expected"), [("wordnet:path", 1 / 5), ("wordnet:wup", 2 * 12 / (14 + 14))])
def test_inflected_words_are_scored_by_their_closest_senses(name, expected):
    """A dog is a canine and a cat a feline. Both are carnivores, which is 12th from the top."""
    found = scores(name, "en", ["Dogs", "dog"], ["cats", "qqq"])
    np.testing.assert_allclose(found, [expected, np.nan])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["data.noun", "index.noun"])
def test_a_file_that_is_cut_short_is_reported(tmp_path, monkeypatch, name):
    for file in find_nltk_data(WORDNET_30).iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes()[: 100_000 if file.name == name else None])
    monkeypatch.setattr(nltk_wordnet, "find_nltk_data", lambda resource: tmp_path)
    monkeypatch.setattr(nltk_wordnet, "open_wordnet", nltk_wordnet.open_wordnet.__wrapped__)
    with pytest.raises(ResourceError, match="damaged"):
        scores("wordnet:path", "en", ["dog"], ["cat"])
