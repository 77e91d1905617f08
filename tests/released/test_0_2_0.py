"""What release 0.2.0 stored still opens, answers as it did, resumes and extends."""

# These tests and their data stay for good.

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from faults import attempts, contents, exports, trained_vectors, written_at
from gensim.models import KeyedVectors

import wordkiln

RELEASED = Path(__file__).with_name("0.2.0")
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
MODELS = ["skipgram-8", "deps-8", "blend-8"]
BERLITZ = {
    "clean": "berlitz",
    "lang": "tr",
    "parser_command": "python3 parser.py",
    "model": "deps",
    "shard_size": 4000,
    "dim": 8,
    "min_count": 2,
    "until": "train",
}


@pytest.fixture
def released(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "released"))
    return tmp_path / "released"


def export_checksums(run, out):
    return {name: hashlib.sha256(content).hexdigest() for name, content in exports(run, out).items()}


def assert_answers(model, expected):
    assert len(model) == expected["words"]
    for word, vector in expected["vectors"].items():
        np.testing.assert_allclose(model[word], vector, rtol=1e-5, atol=1e-7)
    assert model.tokenize([EXPECTED["text"]]) == [expected["tokens"]]
    plain_mean = model.embed(EXPECTED["text"], weighted=False)
    np.testing.assert_allclose(plain_mean, expected["embedded"], atol=1e-6)
    [score] = wordkiln.evaluate(model, RELEASED / "scores.tsv")
    assert score.spearman == pytest.approx(expected["spearman"])


def test_reading_a_run_gives_the_releases_answers_and_changes_nothing(released, tmp_path):
    run = released / "complete"
    before, status = contents(run), wordkiln.status(run)
    assert (status.state, status.version, status.sentences, status.parsed) == ("complete", "0.2.0", 252, 252)
    assert ([model.name for model in status.models], status.report) == (MODELS, run / "report.html")
    assert export_checksums(run, tmp_path / "out") == EXPECTED["exports"]["complete"]
    assert "# year = 1902" in (tmp_path / "out/conllu").read_text()
    assert "came_home" in wordkiln.train(run, "skipgram", dim=4, epochs=1).words
    assert wordkiln.neighbors(run / "models/deps-8", "dog", explain=True).explanations["deps-8"]
    assert contents(run) == before
    assert "blend-8" in wordkiln.report(run).read_text()


@pytest.mark.parametrize("path", EXPECTED["models"])
def test_a_model_answers_as_it_did(path):
    assert_answers(wordkiln.load_vectors(RELEASED / path), EXPECTED["models"][path])


def test_a_gensim_file_keeps_its_rule_its_lemmas_and_its_text_tables():
    keyed, expected = KeyedVectors.load(str(RELEASED / "lemmas.kv")), EXPECTED["models"]["models/lemmas"]
    np.testing.assert_allclose(keyed["Dogs"], expected["vectors"]["Dog"], rtol=1e-5, atol=1e-7)
    assert_answers(wordkiln.load_vectors(keyed), expected)


def test_a_fit_answers_as_it_did():
    fit = wordkiln.load_relations(RELEASED / "complete/models/deps-8", RELEASED / "fit")
    assert fit.methods == list(EXPECTED["fit"])
    for method, expected in EXPECTED["fit"].items():
        assert dict(fit.targets("goat", "kind-of", method, top=3)) == pytest.approx(dict(expected), abs=1e-4)


@pytest.mark.parametrize("name", ["complete", "berlitz"])
def test_resuming_a_complete_run_redoes_nothing(released, messages, name):
    before = trained_vectors(released / name)
    assert wordkiln.resume(name).version == wordkiln.__version__
    assert [line for line in messages if not line.endswith("already done")] == []
    assert trained_vectors(released / name) == before


@pytest.mark.slow
def test_a_run_killed_in_parsing_keeps_its_parses(released, scheduler, english_parser, tmp_path):
    run = released / "killed-in-parsing"
    assert (wordkiln.status(run).state, wordkiln.status(run).stages["parse"].done) == ("interrupted", 1)
    finished, first = attempts(run, "parse"), run / "parses/000000-000000.parquet"
    written = first.stat().st_mtime_ns
    assert [model.name for model in wordkiln.resume(run, scheduler=scheduler).models] == MODELS
    assert finished.items() <= attempts(run, "parse").items() and first.stat().st_mtime_ns == written
    assert export_checksums(run, tmp_path / "out") == EXPECTED["exports"]["complete"]


@pytest.mark.slow
def test_a_run_killed_in_blend_goes_on_from_the_source_that_it_had_trained(released, scheduler):
    """Only a run that reads its saved skip-gram gives other vectors when that has been altered."""
    run = released / "killed-in-blend"
    altered = shutil.copytree(run, released / "altered")
    [saved] = altered.glob("unfinished-train/blend-*/skipgram/vectors.npy")
    np.save(saved, np.load(saved)[::-1])
    parses = written_at(run / "parses")
    assert wordkiln.resume(run, scheduler=scheduler).report
    assert wordkiln.resume(altered, scheduler=scheduler).report
    assert trained_vectors(run)["blend-8"] != trained_vectors(altered)["blend-8"]
    assert written_at(run / "parses") == parses
    assert not (run / "unfinished-train").exists()


@pytest.mark.slow
def test_a_run_is_extended_without_parsing_its_text_again(released, scheduler, english_parser, tmp_path):
    run = released / "complete"
    parses = written_at(run / "parses")
    options = {"phrases": "phrases.txt", "model": "deps", "until": "train", "scheduler": scheduler}
    status = wordkiln.run(["village.jsonl", "more.jsonl"], run, **options)
    assert status.parsed == status.sentences > 252
    assert parses.items() < written_at(run / "parses").items()
    assert "came_home" in wordkiln.load_vectors(run / "models/deps-8").words
    assert "# newdoc id = m14" in wordkiln.export(run, "conllu", tmp_path / "conllu").read_text()


def test_a_run_with_the_papers_cleaning_keeps_the_rules_that_came_with_it(released, scheduler, tmp_path):
    """It read a web page as plain text, and gave Turkish the usual lower case."""
    run = released / "berlitz"
    vocabulary = contents(run / "vocabulary")
    for name in ("sentences", "tokens", "vocabulary", "contexts"):
        shutil.rmtree(run / name)
    options = {"parser_command": "python3 parser.py", "until": "train", "scheduler": scheduler}
    wordkiln.run(["page.html", "array.json"], run, **options)
    made = export_checksums(run, tmp_path / "out")
    # The trees name the input's folder, which is another one here.
    assert made | {"conllu": ""} == EXPECTED["exports"]["berlitz"] | {"conllu": ""}
    assert "the menu" in (tmp_path / "out/sentences").read_text(encoding="utf-8")
    assert "işık" in wordkiln.load_vectors(run / "models/deps-8").words
    assert contents(run / "vocabulary") == vocabulary


def test_such_a_run_keeps_those_rules_when_it_has_lost_its_manifest(released, scheduler):
    run = released / "berlitz"
    parses = written_at(run / "parses")
    for name in ("run.json", "records/run.json"):
        (run / name).unlink()
    wordkiln.run(["page.html", "array.json"], run, scheduler=scheduler, **BERLITZ)
    assert written_at(run / "parses") == parses
    assert "işık" in wordkiln.load_vectors(run / "models/deps-8").words


def test_a_new_run_takes_only_the_cleaning(released, scheduler):
    run = wordkiln.run(["page.html", "array.json"], "new", scheduler=scheduler, **BERLITZ).folder
    sentences = wordkiln.export(run, "sentences", "sentences").read_text(encoding="utf-8")
    assert "Işık İzmir'e geldi." in sentences and "the menu" not in sentences
    model = wordkiln.load_vectors(run / "models/deps-8")
    assert "ışık" in model.words
    assert model.tokenize(["Işık [sic] well-known CD4+"]) == [["ışık", "well-known", "cd4+"]]


def test_a_stored_run_keeps_all_its_epochs_at_any_size(released):
    assert not wordkiln.open(released / "complete").settings.scale_epochs
