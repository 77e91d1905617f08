"""Models of real runs, moved out of them, on real text: in `embed`, in gensim and in spaCy."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors, Word2Vec
from helpers import command

import wordkiln
from wordkiln.errors import InputError
from wordkiln.resources.samples import gensim_data

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"
RUNS = {
    "plain": {"model": ["skipgram", "fasttext-skipgram"], "bucket": 5000},
    "cased": {"model": "skipgram", "keep_case": True, "phrases": "auto"},
    "lemmas": {"model": "skipgram", "lemmas": True, "phrases": "auto"},
}
MODELS = ["plain/skipgram-16", "plain/fasttext-skipgram-16", "cased/skipgram-16", "lemmas/skipgram-16"]
ASKED = ["State", "STATE", "sTaTe", "states", "1999", "3,141.5", "United States", "Zzyzxism", "€"]


@pytest.fixture(scope="module")
def texts(corpus):
    return corpus.read_text().split("\n")[:500]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, texts):
    """The runs, and in `moved/` their models, away from them."""
    folder = tmp_path_factory.mktemp("use")
    rows = [{"text": text} for text in texts]
    for name, settings in RUNS.items():
        common = {"dim": 16, "epochs": 1, "min_count": 3, "min_tokens": 1, "until": "train", "workers": 1}
        wordkiln.run(rows, folder / name, **common, **settings)
        shutil.copytree(folder / name / "models", folder / "moved" / name)
    return folder


def exported_words(run, path):
    return wordkiln.export(run, "tokens", path).read_text().split()


@pytest.mark.parametrize("name", ["plain", "cased"])
def test_texts_are_read_as_the_run_read_them(runs, texts, name, tmp_path):
    model = wordkiln.load_vectors(runs / "moved" / name / "skipgram-16")
    by_text = model.tokenize(texts)
    assert [word for words in by_text for word in words] == exported_words(runs / name, tmp_path / "tokens")
    embedded = model.embed((text for text in ["", *texts, "zzzq"]), weighted=False)
    assert not embedded[0].any() and not embedded[-1].any()
    for words, vector in zip(by_text[:40], embedded[1:], strict=False):
        known = [model[word] for word in words if word in model] or [np.zeros(16)]
        np.testing.assert_allclose(vector, np.mean(known, axis=0), atol=1e-5)
    np.testing.assert_allclose(model.embed(texts[0]), model.embed(texts)[0], atol=1e-6)
    assert model.embed([]).shape == (0, 16)
    assert not model.embed(["", " "]).any()
    with pytest.raises(InputError, match="Text 2: is of type float"):
        model.embed(["a", float("nan")])


def test_a_lemma_model_reads_and_answers_through_usual_lemmas(runs, texts):
    path = runs / "moved/lemmas/skipgram-16"
    model = wordkiln.load_vectors(path)
    assert model.tokenize("The children were in the United States.")[1:6] == [
        *("child", "be", "in", "the", "united_states")
    ]
    assert "children is through its lemma child" in command("neighbors", path, "--word", "children").stdout
    assert wordkiln.train(runs / "lemmas", "cbow", dim=8, epochs=1).find("were").word == "be"


def test_a_lemma_run_from_before_the_forms_stage_stays_current(runs, tmp_path):
    run = Path(shutil.copytree(runs / "lemmas", tmp_path / "run"))
    shutil.rmtree(run / "forms")
    (run / "records" / "forms.json").unlink()
    status = wordkiln.status(run)
    assert (status.state, len(status.models)) == ("complete", 1)
    assert "skipgram-16" in status._repr_html_()


def test_a_released_model_reads_text_as_its_release_did():
    models = RELEASED / "complete" / "models"
    text = "A well-known [sic] King of 1999, e.g. Mr. Li."
    rest = ["king", "of", "0", ",", "e.g.", "mr.", "li", "."]
    assert wordkiln.load_vectors(models / "skipgram-8").tokenize(text) == ["a", "well-known", *rest]
    assert wordkiln.load_vectors(models / "deps-8").tokenize(text) == ["a", "well", "-", "known", *rest]


def test_a_released_model_of_lemmas_has_texts_lemmatised_by_the_parser():
    model = wordkiln.load_vectors(RELEASED / "complete" / "models" / "skipgram-8")
    model.provenance["corpus"]["lemmas"] = True
    assert model.tokenize(["", "The children left."]) == [[], ["the", "child", "leave", "."]]
    assert model.tokenize("") == []


def test_every_model_of_a_run_sets_the_same_inflections_apart(finished_run):
    models = sorted((finished_run / "models").iterdir())
    found = wordkiln.neighbors(models, ["child", "is"])
    for path in models:
        assert [form for form, _ in found.notes["child"][path.name].inflections] == ["children"]
        assert {"was", "were", "be"} < dict(found.notes["is"][path.name].inflections).keys()
    assert command("neighbors", *models, "--word", "child").stdout.count("apart: children") == len(models) > 2


def test_an_answer_from_n_grams_is_marked(runs):
    asked = ["neighbors", runs / "moved/plain/fasttext-skipgram-16", "--word", "São Paulo"]
    assert "from its n-grams" in command(*asked).stdout
    notes = json.loads(command(*asked, "--notes").stdout)["notes"]["São Paulo"]["fasttext-skipgram-16"]
    assert notes["matches"] == {"São Paulo": {"word": "são_paulo", "source": "n-grams", "count": None}}


@pytest.mark.parametrize("name", MODELS)
def test_gensim_answers_as_wordkiln_does(runs, texts, name, tmp_path):
    model = wordkiln.load_vectors(runs / "moved" / name)
    model.to_gensim().save(str(tmp_path / "saved"))
    for keyed in (model.to_gensim(), KeyedVectors.load(str(tmp_path / "saved"))):
        for word in [*ASKED, *" ".join(texts[:10]).split()]:
            if word in model:
                np.testing.assert_allclose(keyed[word], model[word], atol=1e-5)
            elif not model.subwords:
                assert word not in keyed
        assert keyed.similarity("STATE", "state") == pytest.approx(1, abs=1e-5)
        for word in ("STATE", "1999"):
            cosines = dict(model.nearest(word, len(model), inflections=True))
            for other, cosine in keyed.most_similar(word):
                assert cosine == pytest.approx(cosines[other], abs=1e-5)
        back = wordkiln.load_vectors(keyed)
        assert (back.words, back.provenance, back.find("1999").word) == (model.words, model.provenance, "0")


@pytest.mark.parametrize("name", MODELS)
def test_spacy_answers_as_wordkiln_does(runs, texts, name, tmp_path):
    model = wordkiln.convert(runs / "moved" / name, tmp_path / "pipeline", "spacy")
    nlp = spacy.load(tmp_path / "pipeline")
    for token in nlp(" ".join([*texts[:40], *ASKED, "see www.kiln.io"])):
        match = model.find(token.text)
        is_known = match is not None and match.source != "n-grams"
        assert token.has_vector == is_known, token.text
        if is_known:
            assert token.vector.tolist() == model[token.text].tolist(), token.text
    assert nlp.vocab["1999"].vector.tolist() == model["0"].tolist()
    expected = ["United States"] if "plain" not in name else ["United", "States"]
    assert [token.text for token in nlp("well-known United States")] == ["well-known", *expected]
    back = wordkiln.load_vectors(f"spacy:{tmp_path / 'pipeline'}")
    assert (back.words, back.rule, back.lemmas) == (model.words, model.rule, model.lemmas)


def test_a_pipeline_needs_no_wordkiln_and_is_replaced_only_by_force(runs, tmp_path):
    arguments = ["convert", runs / "moved/plain/skipgram-16", tmp_path, "--format", "spacy"]
    assert [command(*arguments, *more).returncode for more in ([], [], ["--force"])] == [0, 1, 0]
    script = "import sys; sys.modules['wordkiln'] = None; import spacy; "
    script += "assert all(token.has_vector for token in spacy.load(sys.argv[1])('The STATE 12,345.6'))"
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


def test_a_plain_file_says_what_it_loses(runs, tmp_path):
    result = command("convert", runs / "moved/plain/skipgram-16", tmp_path / "a.vec")
    assert "capitals (King), numbers (1999)" in result.stderr
    assert not command("convert", tmp_path / "a.vec", tmp_path / "b.vec").stderr


def test_each_function_takes_gensims_vectors(tmp_path, texts):
    path = gensim_data("lee_fasttext.vec")
    keyed, pairs = KeyedVectors.load_word2vec_format(path), gensim_data("wordsim353.tsv")
    first, second = wordkiln.evaluate([keyed, path], pairs)
    assert first.spearman == second.spearman == wordkiln.evaluate(keyed, pairs)[0].spearman
    assert wordkiln.neighbors(keyed, "night")["night"]["vectors 1"][0][0] == keyed.most_similar("night")[0][0]
    assert wordkiln.convert(keyed, tmp_path / "top.vec", limit=5).counts is None
    wordkiln.save_vectors(keyed, tmp_path / "whole")
    assert wordkiln.refine(keyed, tmp_path / "taught", teacher=keyed).words == keyed.index_to_key
    sentences = [text.split() for text in texts[:50]]
    assert "night" in wordkiln.train(sentences, init=keyed, epochs=1).words
    trained = Word2Vec(sentences, vector_size=8, workers=1, epochs=1)
    assert wordkiln.load_vectors(trained).find("the").count == sum(each.count("the") for each in sentences)
    with pytest.raises(InputError, match="A ndarray is not vectors"):
        wordkiln.load_vectors(keyed.vectors)
