"""Whatever is wrong with a model folder or a fit, the error is one line that names it."""

import io
import json
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest

import wordkiln
from wordkiln import Vectors, WordkilnError
from wordkiln.formats.run_folder import MODEL_FILES
from wordkiln.formats.text_tables import StoredText
from wordkiln.models.subwords import Hashing, Subwords
from wordkiln.models.word_lookup import LemmaTable

MATRIX = np.random.default_rng(0).normal(size=(6, 3)).astype(np.float32)
PLAIN = Vectors(list("abcdef"), MATRIX)
PROVENANCE = {"corpus": {"lang": "en"}, "training": {"model": "deps", "window": 5}, "losses": [1.0, None]}
WRONG_VALUES = [None, "text", [[]], {"a": None}, 1.5, -1]


@pytest.fixture
def model(tmp_path):
    subwords = Subwords(Hashing(2, 3, 10), np.arange(6), MATRIX)
    whole = replace(PLAIN, provenance=PROVENANCE, counts=np.arange(6), subwords=subwords)
    whole = replace(
        whole, lemmas=LemmaTable({"b": "a"}), text=StoredText(b'{"wordkiln_text": 1, "openers": []}')
    )
    wordkiln.save_vectors(replace(whole, read_contexts=lambda: PLAIN), tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def fit(tmp_path):
    (tmp_path / "next.txt").write_text("a b\nc d\n")
    wordkiln.fit_relations(PLAIN, save=tmp_path / "fit", pairs=tmp_path / "next.txt", candidates="all")
    return tmp_path / "fit"


def saved(save, *arrays, **named):
    save(buffer := io.BytesIO(), *arrays, **named)
    return buffer.getvalue()


def damaged_copies(path):
    whole = path.read_bytes()
    texts = [b"", whole[:20], whole[:-4], b"null", b"7", b"[null]", b'{"a": 1}', b"\xff\xfe\0"]
    arrays = [saved(np.save, each) for each in (np.float32(1), np.array([["a"] * 3] * 6), np.ones((5, 1)))]
    archives = [saved(np.savez, **each) for each in ({}, {"offset": np.ones(3)}, {"offset": np.ones((1, 2))})]
    return texts + arrays + archives


def with_wrong_values(description):
    for key, value in description.items():
        yield from (description | {key: wrong} for wrong in WRONG_VALUES)
        if isinstance(value, dict):
            yield from (description | {key: inner} for inner in with_wrong_values(value))


@pytest.mark.parametrize("name", MODEL_FILES)
def test_a_damaged_file_of_a_model(model, name):
    for content in damaged_copies(model / name):
        (model / name).write_bytes(content)
        with pytest.raises(WordkilnError, match=rf"^{model}: the model is damaged \(.*{name}.*again\.$"):
            wordkiln.convert(model, model.with_name("copy"))


@pytest.mark.parametrize("name", ["fit.json", "words.json", "fits.npz"])
def test_a_damaged_file_of_a_fit(fit, name):
    for content in damaged_copies(fit / name):
        (fit / name).write_bytes(content)
        with pytest.raises(WordkilnError, match=rf"^{fit}: the fit is damaged \(.*again\.$"):
            wordkiln.load_relations(PLAIN, fit)


def test_a_wrong_value_in_model_json_is_named_or_harmless(model, tmp_path):
    (tmp_path / "pairs.tsv").write_text("a\tb\t3\na\tunseen\t2\n")
    errors = set()
    for description in with_wrong_values(json.loads((model / "model.json").read_text())):
        (model / "model.json").write_text(json.dumps(description))
        try:
            wordkiln.evaluate(model, tmp_path / "pairs.tsv")
            wordkiln.convert(model, "/dev/null", "fasttext")
        except WordkilnError as error:
            errors.add(str(error))
    assert all(error.startswith(f"{model}: the model is damaged (model.json ") for error in errors)
    assert any("has a wrong value for corpus.lang" in error for error in errors)


def test_a_wrong_value_in_fit_json_is_refused_or_harmless(fit):
    expected = wordkiln.load_relations(PLAIN, fit).targets("a", "next")
    for description in with_wrong_values(json.loads((fit / "fit.json").read_text())):
        (fit / "fit.json").write_text(json.dumps(description))
        with suppress(WordkilnError):
            assert wordkiln.load_relations(PLAIN, fit).targets("a", "next") == expected


def test_a_missing_file_and_a_newer_format_are_named(model):
    (model / "ngrams.npy").unlink()
    with pytest.raises(WordkilnError, match=r"ngrams\.npy is missing"):
        wordkiln.neighbors(model, "a")
    (model / "model.json").write_text('{"wordkiln_model": 99}')
    with pytest.raises(WordkilnError, match="made by a newer wordkiln"):
        wordkiln.evaluate(model)


def test_models_and_fits_record_the_version_and_a_copy_keeps_its_trainers(model, fit, tmp_path):
    description = json.loads((model / "model.json").read_text())
    assert description["wordkiln_version"] == version("wordkiln")
    assert json.loads((fit / "fit.json").read_text())["wordkiln_version"] == version("wordkiln")
    (model / "model.json").write_text(json.dumps(description | {"wordkiln_version": "0.0.1"}))
    wordkiln.convert(model, tmp_path / "copy")
    assert wordkiln.load_vectors(tmp_path / "copy").provenance["wordkiln_version"] == "0.0.1"
