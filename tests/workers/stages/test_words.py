"""Whole runs: case, numbers, phrases and one vocabulary for all models."""

import shutil

import pytest
from clusters import TINY
from faults import written_at

import wordkiln
from wordkiln.errors import InputError, SettingsError

SENTENCES = [
    "Temer visited São Paulo in 1984 .",
    "The voters of Rio de Janeiro saw Temer .",
    "They say that machine learning is hard to temer .",
    "São Paulo has the well-known kilns of Temer .",
    "Machine learning is what they do in São Paulo .",
]


@pytest.fixture
def run(tmp_path, scheduler):
    (corpus := tmp_path / "news.txt").write_text("\n".join(SENTENCES * 8), encoding="utf-8")

    def run(out="run", **options):
        return wordkiln.run(
            corpus, tmp_path / out, scheduler=scheduler, **TINY | {"until": "train"} | options
        )

    return run


@pytest.fixture
def terms(tmp_path):
    (path := tmp_path / "terms.txt").write_text("São Paulo\nmachine learning\n", encoding="utf-8")
    return path


def exported(status, what):
    out = wordkiln.export(status.folder, what, status.folder.parent / what, force=True)
    return out.read_text(encoding="utf-8").splitlines()


def models(status):
    assert status.models
    return list(map(wordkiln.load_vectors, status.models))


def test_case_and_numbers_reach_every_model_and_reuse_the_parses(run):
    parses = written_at(run(until="parse").folder / "parses")
    status = run(keep_case=True, keep_numbers=True, model=["glove", "hybrid", "deps"])
    assert written_at(status.folder / "parses") == parses
    assert exported(status, "tokens")[:2] == [SENTENCES[0], "the voters of Rio de Janeiro saw Temer ."]
    for model in models(status):
        assert {"Temer", "temer", "1984", "they"} <= set(model.words)
        assert not {"The", "They", "0"} & set(model.words)
        assert (model.words[model.row("janeiro")], model.row("1985")) == ("Janeiro", -1)


def test_a_rule_that_changes_no_count_still_reaches_the_models(tmp_path, scheduler):
    (corpus := tmp_path / "a.txt").write_text("The kiln fires the clay .\n" * 20)
    for keeps in (False, True):
        options = TINY | {"model": "glove", "until": "train", "keep_numbers": keeps}
        [model] = models(wordkiln.run(corpus, tmp_path / "run", scheduler=scheduler, **options))
        assert model.rule.keep_numbers == keeps


def test_turkish_is_lower_cased_as_turkish(tmp_path, scheduler):
    (corpus := tmp_path / "tr.txt").write_text("Işık bugün İstanbul için parlıyor.", encoding="utf-8")
    status = wordkiln.run(corpus, tmp_path / "run", scheduler=scheduler, lang="tr", until="split")
    assert exported(status, "tokens") == ["ışık bugün istanbul için parlıyor ."]


@pytest.mark.parametrize("clean", ["careful", "berlitz"])
def test_deps_has_the_hyphenated_words_of_window_models(run, english_parser, clean):
    [deps] = models(run(parser_command=None, model="deps", clean=clean))
    assert "well-known" in deps.words and "known" not in deps.words
    assert "amod_well-known" in deps.contexts.words


def test_phrases_are_found_for_every_model_and_explained(run):
    status = run(phrases="auto", model=["skipgram", "deps", "hybrid"])
    assert {"são_paulo\t24", "machine_learning\t16", "rio_de_janeiro\t8"} <= set(exported(status, "phrases"))
    for model in models(status):
        assert model.words[model.row("São Paulo")] == "são_paulo"
        assert "paulo" not in model.words
    found = wordkiln.neighbors(status.folder / "models/deps-8", ["São Paulo", "1984"], explain=True)
    shared = [each for pair in found.explanations["deps-8"] if pair.other == "0" for each in pair.contexts]
    assert ("nextI_in" in [each.context for each in shared]) and "São Paulo" in shared[0].sentences[0]


def test_phrases_go_with_lemmas_and_case(run, terms):
    status = run(phrases=terms, lemmas=True, keep_case=True)
    assert exported(status, "phrases") == ["São_Paulo\t24", "machine_learning\t16"]
    for model in models(status):
        assert {"São_Paulo", "machine_learning", "voter"} <= set(model.words)


def test_a_run_notices_an_edit_of_its_list_and_resumes_without_it(run, terms, scheduler):
    status = run(phrases=terms)
    trained = written_at(status.folder / "models")
    terms.write_text("machine_learning\r\nSão Paulo\r\n", encoding="utf-16")
    assert written_at(run(phrases=terms).folder / "models") == trained
    terms.write_text("Rio de Janeiro\n")
    for model in models(run(phrases=terms)):
        assert [word for word in model.words if "_" in word] == ["rio_de_janeiro"]
    terms.unlink()
    (status.folder / "phrases/phrases.parquet").unlink()
    shutil.rmtree(status.folder / "vocabulary")
    assert exported(wordkiln.resume(status.folder, scheduler=scheduler), "phrases") == ["rio_de_janeiro\t8"]


def test_auto_goes_with_a_list_and_a_plural_is_found_under_its_singular(run, terms):
    terms.write_text("well-known kiln\nSão Paulo\n", encoding="utf-8")
    status = run(phrases=["auto", terms])
    assert {"well-known_kiln\t8", "são_paulo\t24", "rio_de_janeiro\t8"} <= set(exported(status, "phrases"))
    for model in models(status):
        assert model.find("well-known kilns").word == "well-known_kiln"


def test_a_term_that_the_reference_uses_as_often_is_left_out_but_a_name_is_not(run, tmp_path):
    reference = run("reference", until="split").folder
    phrases = exported(run(phrases="auto", against=reference, until="vocabulary"), "phrases")
    assert "são_paulo\t24" in phrases and "machine_learning\t16" not in phrases
    with pytest.raises(SettingsError, match="is the run itself"):
        run(against=tmp_path / "run")
    with pytest.raises(SettingsError, match="--against is for --phrases auto"):
        run("other", against=reference)


def test_a_missing_list_is_refused_before_any_work(run, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        run(phrases=tmp_path / "absent.txt")
    assert not (tmp_path / "run/sentences").exists()


def test_a_run_without_phrases_says_how_to_get_them(tiny_run, tmp_path):
    with pytest.raises(SettingsError, match="--phrases auto"):
        wordkiln.export(tiny_run, "phrases", tmp_path / "phrases")


def test_a_recipe_that_does_not_know_the_labels_is_refused(again, tiny_run):
    before = written_at(tiny_run / "models")
    with pytest.raises(SettingsError, match=r"vulic keeps 0 of (?s:.*)--recipe berlitz"):
        again(recipe="vulic")
    assert written_at(tiny_run / "models") == before


@pytest.mark.parametrize("lemmas", [False, True])
def test_a_shard_without_trees_and_a_corpus_without_phrases_do_no_harm(tmp_path, scheduler, lemmas):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("It is what it is .\n" * 70)
    (tmp_path / "in/b.txt").write_text(f"It VANISHES {'in it ' * 170}.\n")
    (tmp_path / "in/c.txt").write_text("No.\n" * 300)
    options = TINY | {"shard_size": 1100, "phrases": "auto", "keep_case": True, "lemmas": lemmas}
    status = wordkiln.run(tmp_path / "in", tmp_path / "run", scheduler=scheduler, until="contexts", **options)
    assert (status.quarantined, exported(status, "phrases")) == (1, [])
    assert exported(status, "tokens")[0] == "it is what it is ."
