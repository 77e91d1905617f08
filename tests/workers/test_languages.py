"""Which parser a language gets, and what a run does without one."""

import json
import shutil

import pytest
from faults import contents

import wordkiln
from wordkiln.errors import ResourceError, SettingsError
from wordkiln.resources import pipelines


def test_a_language_with_no_parser_gets_the_models_that_need_none(village, scheduler, tmp_path, messages):
    run = wordkiln.run(village, tmp_path / "run", lang="tr", dim=8, scheduler=scheduler)
    assert [model.name for model in run.models] == ["skipgram-8", "blend-8"]
    reason = "Left out: deps, since spaCy has no parser for 'tr'"
    assert any(line.startswith(reason) for line in messages)
    assert any(
        gap.startswith(reason) for gap in json.loads((run.folder / "results.json").read_text())["gaps"]
    )
    assert wordkiln.resume(run.folder).models == run.models


@pytest.mark.parametrize("options", [{"model": "deps"}, {"lemmas": True}, {"until": "parse"}])
def test_what_cannot_do_without_a_parser_is_refused(village, tmp_path, options):
    with pytest.raises(SettingsError, match="spaCy has no parser for 'tr'"):
        wordkiln.run(village, tmp_path / "run", lang="tr", **options)
    assert not (tmp_path / "run").exists()


def test_a_pipeline_that_needs_another_package_is_refused_before_any_work(village, english_parser, tmp_path):
    parser = shutil.copytree(english_parser, tmp_path / "parser")
    meta = json.loads((parser / "meta.json").read_text()) | {"requirements": ["no-such-tokenizer>=1"]}
    (parser / "meta.json").write_text(json.dumps(meta))
    with pytest.raises(ResourceError, match="needs no-such-tokenizer"):
        wordkiln.run(village, tmp_path / "run", parser=parser)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_portuguese_works_by_default_and_keeps_to_its_parser(
    data, scheduler, tmp_path, monkeypatch, messages
):
    text = data / "pt-text/europarl/ep-00-01-17.pt.txt.gz"
    # As where only package registries are in reach.
    monkeypatch.setattr(pipelines, "RELEASES", "http://127.0.0.1:9")
    monkeypatch.setattr(pipelines, "_is_at_hand", lambda name: False)
    monkeypatch.setattr(
        pipelines, "_cache_entry", lambda name: f"spacy/{name}-3.8.0".replace("_sm", "_absent")
    )
    run = wordkiln.run(text, tmp_path / "run", lang="pt", dim=16, scheduler=scheduler)
    assert any(line.startswith("The parser is pt_core_news_md, since") for line in messages)
    assert (len(run.models), run.quarantined) == (3, 0)
    assert "prep:de_comissão" in wordkiln.load_vectors(run.models[1]).contexts.words

    monkeypatch.setattr("wordkiln.resources.parsers.choose_default_parser", lambda lang: "pt_core_news_sm")
    parses = contents(run.folder / "parses")
    next((run.folder / "parses").iterdir()).unlink()
    wordkiln.resume(run.folder, scheduler=scheduler)
    wordkiln.run(text, run.folder, scheduler=scheduler)
    assert contents(run.folder / "parses") == parses
