"""`tokenize` and `embed`, on vectors that are small enough to work out by hand."""

import numpy as np

from wordkiln import Vectors
from wordkiln.models.word_lookup import LemmaTable

WORDS = ["cat", "dog", "0", "well-known"]


def test_a_text_is_the_mean_of_its_known_words(messages):
    model = Vectors(WORDS, np.eye(4, dtype=np.float32), normalized=True)
    text = "A well-known Cat (1999), and a cat."
    assert model.tokenize(text) == ["a", "well-known", "cat", "(", "0", ")", ",", "and", "a", "cat", "."]
    assert model.embed(text, weighted=False).tolist() == [0.5, 0, 0.25, 0.25]
    plain = model.embed(iter(["Dog!", "A unicorn.", ""]), weighted=False)
    assert plain.tolist() == [[0, 1, 0, 0], [0] * 4, [0] * 4]
    assert any("2 of 3 texts have no known word" in line for line in messages)
    assert model.embed([]).shape == (0, 4)


def test_a_model_of_lemmas_embeds_a_form_as_its_lemma():
    lemmas = LemmaTable({"dogs": "dog"}, answers_for_forms=True)
    model = Vectors(WORDS, np.eye(4, dtype=np.float32), normalized=True, lemmas=lemmas)
    assert model.embed("Dogs chase a cat.", weighted=False).tolist() == [0.5, 0.5, 0, 0]
    assert model.embed("Dogs chase a cat.").tolist() == model.embed("dog cat").tolist()


def test_words_are_weighed_by_rarity_and_the_corpus_mean_is_removed():
    """In one dimension, damping scales every text by the root of a half."""
    model = Vectors(["the", "cat", "gnu"], np.float32([[1], [2], [7]]), counts=np.array([990, 9, 1]))
    weights = np.array([1 / 991, 1 / 10, 1 / 2])
    corpus, text = (np.average([1, 2, 7], weights=weights * uses) for uses in ([990, 9, 1], [2, 1, 1]))
    expected = [(text - corpus) * 0.5**0.5]
    np.testing.assert_allclose(model.embed("the cat the gnu"), expected, atol=1e-5)
    among_others = model.embed(["gnu", "the cat the gnu", "unicorn"])
    np.testing.assert_allclose(among_others[1:], [expected, [0]], atol=1e-5)


def test_an_axis_that_all_words_vary_along_does_not_drown_what_a_text_says():
    matrix = np.float32([[*topic, number] for topic in np.eye(8) for number in (2, -2)])
    words = [
        noun + ending
        for noun in ["cat", "dog", "cow", "hen", "pig", "fox", "owl", "bee"]
        for ending in ("", "s")
    ]
    model = Vectors(words, matrix, counts=np.full(16, 10))
    for weighted, nearest in [(False, "dog"), (True, "cats")]:
        asked, *offered = model.embed(["cat", "dog", "cats"], weighted=weighted)
        assert ["dog", "cats"][np.argmax(offered @ asked)] == nearest


def test_without_counts_the_order_of_the_words_stands_for_their_frequency():
    matrix = np.float32([[1], [-1]])
    assert Vectors(["the", "gnu"], matrix).embed("the gnu").item() < -0.01
    assert abs(Vectors(["gnu", "the"], matrix).embed("the gnu").item()) < 1e-6
