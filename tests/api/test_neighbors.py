import json
from dataclasses import asdict, replace

import conllu
import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import command

import wordkiln
from wordkiln import Vectors
from wordkiln.errors import SettingsError
from wordkiln.normalization import normalize
from wordkiln.resources.samples import gensim_data

LEE = gensim_data("lee_fasttext.vec")
SMALL = Vectors(["cat", "dog"], np.array([[1, 0], [2, 0]], np.float32))
ITSELF = {"word": "cat", "source": "word", "count": None}
EXPECTED = {"cat": {"model": [("dog", 1.0)]}, "dgo": {"model": None}}


def test_the_result_is_a_dataclass_that_reads_as_a_dictionary(tmp_path):
    wordkiln.save_vectors(SMALL, tmp_path / "model")
    found = wordkiln.neighbors(tmp_path / "model", ["cat", "dgo"])
    assert found == dict(found.items()) == EXPECTED
    assert (len(found), list(found), "cat" in found, found.get("cow")) == (2, ["cat", "dgo"], True, None)
    assert asdict(found) == {
        "nearest": EXPECTED,
        "suggestions": {"dgo": ["dog"]},
        "explanations": {},
        "refined": {},
        "notes": {
            "cat": {"model": {"matches": {"cat": ITSELF}, "rare": {}, "inflections": [], "terms": []}},
            "dgo": {"model": {"matches": {"dgo": None}, "rare": {}, "inflections": [], "terms": []}},
        },
    }
    printed = command("neighbors", tmp_path / "model", "--word", "cat", "--word", "dgo", "--json").stdout
    assert json.loads(printed) == json.loads(json.dumps(EXPECTED))


def test_an_unknown_word_gets_close_spellings():
    result = command("neighbors", LEE, "--word", "goverment")
    assert result.returncode == 1
    assert "Close spellings: government" in result.stderr


def test_shared_contexts_come_with_sentences_that_have_them(finished_run, tmp_path):
    models = sorted((finished_run / "models").iterdir())
    explanations = wordkiln.neighbors(models, ["Anarchism", "autism"], explain=True).explanations["deps-24"]
    assert (explanations[-1].word, explanations[-1].other) == ("anarchism", "autism")
    assert explanations[-1].contexts
    pairs = (wordkiln.export(finished_run, "contexts", tmp_path) / "dep.contexts").read_text().splitlines()
    exported = wordkiln.export(finished_run, "conllu", tmp_path / "trees").read_text()
    trees = {tree.metadata["text"]: tree for tree in conllu.parse(exported)}
    for each in explanations:
        for shared in each.contexts:
            for word, count, text in zip(
                (each.word, each.other), shared.counts, shared.sentences, strict=True
            ):
                assert count == pairs.count(f"{word} {shared.context}")
                assert {word, shared.context.partition("_")[2]} <= {
                    normalize(token["form"]) for token in trees[text]
                }
    assert (
        "anarchism and autism share:"
        in command("neighbors", *models, "--word", "anarchism", "--word", "autism", "--explain").stdout
    )
    with pytest.raises(SettingsError, match="needs a `deps` model"):
        wordkiln.neighbors(finished_run / "models/skipgram-24", "war", explain=True)


def test_neighbours_are_gensims():
    expected = KeyedVectors.load_word2vec_format(LEE).most_similar("night", topn=5)
    found = wordkiln.neighbors(LEE, ["night", "zzz"], top=5)
    assert found["night"][LEE.name] == [(word, pytest.approx(cosine, abs=1e-5)) for word, cosine in expected]
    assert found["zzz"] == {LEE.name: None}


@pytest.mark.slow
def test_a_sum_is_asked_for_on_the_command_line():
    [(expected, _)] = KeyedVectors.load_word2vec_format(LEE).most_similar(
        ["night", "police"], ["day"], topn=1
    )
    printed = command("neighbors", LEE, "--word", "night - day + police", "--json").stdout
    assert json.loads(printed)["night - day + police"][LEE.name][0][0] == expected
    assert "goverment: not in the vocabulary" in command("neighbors", LEE, "--word", "day + goverment").stderr


@pytest.mark.slow
def test_the_json_keeps_a_refined_models_name_and_marks_it_beside(tmp_path):
    wordkiln.save_vectors(
        replace(SMALL, provenance={"refined": [{"lexicon": "wordnet"}]}), tmp_path / "model"
    )
    printed = command("neighbors", tmp_path / "model", "--word", "cat", "--json")
    assert json.loads(printed.stdout) == {"cat": {"model": [["dog", 1.0]]}}
    assert "is refined with" in printed.stderr
