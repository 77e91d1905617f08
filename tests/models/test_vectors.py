from dataclasses import replace

import numpy as np

from wordkiln import Vectors
from wordkiln.models.files.folder import read_folder, write_folder
from wordkiln.models.files.selection import Selection
from wordkiln.models.subwords import Hashing, Subwords
from wordkiln.normalization import WordRule


def test_look_ups_pass_through_the_models_normalisation():
    matrix = np.eye(3, dtype=np.float32)
    assert Vectors(["0", "URL", "ação"], matrix, normalized=True).rows(
        ["1984", "www.a.org", "Ação"]
    ).tolist() == [0, 1, 2]
    assert Vectors(["0", "Rome", "rome"], matrix).rows(["1984", "Rome", "ROME"]).tolist() == [-1, 1, 2]


def cased_model():
    words = ["temer", "Temer", "Paris", "PARIS", "São_Paulo", "1984", "ışık"]
    rule = WordRule(keep_case=True, keep_numbers=True, dotless_i=True)
    contexts = Vectors(words, np.eye(7, dtype=np.float32), True, rule=rule)
    return replace(contexts, read_contexts=lambda: contexts)


def test_a_model_that_keeps_case_falls_back_on_the_most_frequent_case():
    asked = ["Temer", "temer", "TEMER", "paris", "PARIS", "São Paulo", "são_paulo", "1984", "1985", "Işık"]
    assert cased_model().rows(asked).tolist() == [1, 0, 0, 2, 3, 4, 4, 5, -1, 6]


def test_a_phrase_is_found_by_its_spaces_in_anyones_vectors():
    vectors = Vectors(["new_york", "Los_Angeles"], np.eye(2, dtype=np.float32))
    assert vectors.rows(["New York", "Los Angeles"]).tolist() == [0, 1]


def test_n_grams_are_those_of_the_word_under_the_models_rule():
    matrix = np.random.default_rng(0).random((64, 7), np.float32)
    model = replace(cased_model(), subwords=Subwords(Hashing(3, 3, 64), np.arange(64), matrix))
    sums, sizes = model.subwords.sums(["Rio_Branco"])
    np.testing.assert_allclose(model["Rio Branco"], sums[0] / sizes[0], rtol=1e-6)


def test_the_rule_is_saved_with_the_model(tmp_path):
    model = cased_model()
    write_folder(model, tmp_path / "cased")
    loaded = read_folder(tmp_path / "cased")
    assert loaded.rule == loaded.contexts.rule == model.rule
    assert "rule" not in loaded.provenance


def test_a_selection_keeps_what_look_ups_fall_back_on():
    selected = Selection.of(None, ["paris", "são paulo", "Işık"]).apply(cased_model())
    assert selected.words == ["Paris", "São_Paulo", "ışık"]
