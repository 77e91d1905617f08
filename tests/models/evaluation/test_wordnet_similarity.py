import random

import numpy as np
import pytest
from nltk_wordnet import open_wordnet

from wordkiln.models.evaluation import wordnet_similarity
from wordkiln.models.evaluation.benchmarks import Benchmark
from wordkiln.models.evaluation.taxonomy import Taxonomy
from wordkiln.models.evaluation.wordnet_similarity import WordNetModel
from wordkiln.resources.wordnet import WORDNET_30, read_irregular_forms
from wordkiln.resources.wordnet_look_up import WordNetFiles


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


def key_of(synset):
    return f"{synset.offset():08}-{synset.pos().replace('s', 'a')}"


@pytest.mark.slow
def test_words_and_their_inflections_have_nltks_synsets():
    nltk, files, generator = open_wordnet(WORDNET_30), WordNetFiles(WORDNET_30), random.Random(0)
    lemmas = generator.sample(sorted(nltk.all_lemma_names()), 1000)
    irregular = generator.sample([form for form, _ in read_irregular_forms(WORDNET_30)], 500)
    inflected = [lemma + ending for lemma in lemmas for ending in ("s", "es", "ed", "ing", "er", "est")]
    for word in [*lemmas, *irregular, *inflected, "", "s", "women", "wolves", "'hood", "zyrian", "zzz", "é"]:
        assert files.synsets(word) == list(map(key_of, nltk.synsets(word))), word


@pytest.mark.slow
def test_the_measures_are_nltks_to_the_last_bit():
    nltk, generator = open_wordnet(WORDNET_30), random.Random(1)
    taxonomy = Taxonomy(WordNetFiles(WORDNET_30))
    words = [generator.sample(sorted(nltk.all_lemma_names(kind)), 500) for kind in "nnnvvar"]
    synsets = [generator.choice(nltk.synsets(word)) for each in words for word in each]
    pairs = [(synset, generator.choice(synsets)) for synset in synsets]
    # Near relatives have the ties between common hypernyms.
    for synset in synsets:
        ancestor = generator.choice(generator.choice(sorted(synset.hypernym_paths())))
        cousin = generator.choice(sorted(ancestor.hyponyms()) or [ancestor])
        pairs += [(synset, synset), (synset, ancestor), (ancestor, synset), (synset, cousin)]
    for first, second in pairs:
        keys = key_of(first), key_of(second)
        assert taxonomy.path(*keys) == first.path_similarity(second), (first, second)
        assert taxonomy.wu_palmer(*keys) == first.wup_similarity(second), (first, second)
