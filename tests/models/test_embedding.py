"""`tokenize` and `embed`, on vectors that are small enough to work out by hand."""

import numpy as np

from wordkiln import Vectors
from wordkiln.models.word_lookup import LemmaTable

WORDS = ["cat", "dog", "0", "well-known"]


def test_a_text_is_the_mean_of_its_known_words(messages):
    model = Vectors(WORDS, np.eye(4, dtype=np.float32), normalized=True)
    text = "A well-known Cat (1999), and a cat."
    assert model.tokenize(text) == ["a", "well-known", "cat", "(", "0", ")", ",", "and", "a", "cat", "."]
    assert model.embed(text).tolist() == [0.5, 0, 0.25, 0.25]
    assert model.embed(iter(["Dog!", "A unicorn.", ""])).tolist() == [[0, 1, 0, 0], [0] * 4, [0] * 4]
    assert any("2 of 3 texts have no known word" in line for line in messages)
    assert model.embed([]).shape == (0, 4)


def test_a_model_of_lemmas_embeds_a_form_as_its_lemma():
    lemmas = LemmaTable({"dogs": "dog"}, answers_for_forms=True)
    model = Vectors(WORDS, np.eye(4, dtype=np.float32), normalized=True, lemmas=lemmas)
    assert model.embed("Dogs chase a cat.").tolist() == [0.5, 0.5, 0, 0]
