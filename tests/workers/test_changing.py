"""`run` on an existing folder: what it keeps, what it says, what goes stale, and what a refusal leaves."""

import json
import shutil

import pytest
from clusters import RELEASED, TINY
from faults import attempts, contents, written_at
from helpers import command, conllu_of

import wordkiln
from wordkiln.errors import RunFolderError, SettingsError, TrainingError, WordkilnError
from wordkiln.models.training import memory
from wordkiln.workers.stages.train import Train


def names(paths):
    return sorted(path.name for path in paths)


def training_of(run, model):
    return wordkiln.load_vectors(run / "models" / model).provenance["training"]


def test_a_second_run_keeps_every_setting_but_until(village, scheduler, tmp_path, monkeypatch, messages):
    (tmp_path / "here").mkdir()
    shutil.copy(TINY["parser_command"][-1], tmp_path / "here/parser.py")
    monkeypatch.chdir(tmp_path / "here")
    first = {
        "parser_command": "python3 parser.py",
        "recipe": "berlitz",
        "dim": 7,
        "lang": "pt",
        "lemmas": True,
    }
    stopped = wordkiln.run(
        village, tmp_path / "run", until="split", min_count=2, scheduler=scheduler, **first
    )
    assert (stopped.state, stopped.until) == ("complete", "split")
    assert "complete up to split, where --until stopped it" in command("status", stopped.folder).stdout

    monkeypatch.chdir(tmp_path)
    run = wordkiln.run(village, "run", until="train", scheduler=scheduler)
    assert names(run.models) == ["blend-7", "deps-7", "skipgram-7"]
    model = wordkiln.load_vectors(run.folder / "models/deps-7")
    given = {"lang": "pt", "min_count": 2, "lemmas": True, "recipe": "berlitz"}
    assert model.provenance["corpus"].items() >= given.items()
    assert {context.partition("_")[0] for context in model.contexts.words} == {"next"}
    kept = next(line for line in messages if line.startswith("Keeping the run's settings"))
    assert all(part in kept for part in ("--lang pt", "--recipe berlitz", "--dim 7", "--lemmas on"))


def test_each_change_is_printed_with_what_it_redoes(again, tiny_run, messages):
    again(recipe="berlitz", seed=1, until="contexts")
    assert [line for line in messages if "changes from" in line] == [
        "--recipe changes from levy-goldberg to berlitz."
    ]
    assert "To be brought up to date: contexts." in messages
    assert names((tiny_run / "models").iterdir()) == ["skipgram-8"]


def test_a_setting_is_switched_off_or_reset(again, tiny_run, village, tmp_path):
    (tmp_path / "settings.toml").write_text("keep-contexts = false\nseed = 5")
    again(config=tmp_path / "settings.toml", seed=6, skip_shared_synsets=True, until="split")
    flags = ["--keep-contexts", "--no-skip-shared-synsets", "--reset", "epochs", "--until", "split"]
    said = command("run", village, "--out", tiny_run, *flags).stderr
    assert "--epochs changes from 1 to the default." in said
    stored = json.loads((tiny_run / "run.json").read_text())["settings"]
    changed = [stored[name] for name in ("keep_contexts", "skip_shared_synsets", "epochs", "seed")]
    assert changed == [True, False, None, 6]


def test_counts_never_pass_for_those_of_other_settings(again, tiny_run, tmp_path):
    again(model="skipgram", recipe="berlitz", lemmas=True, until="train")
    for use in (
        lambda: wordkiln.export(tiny_run, "contexts", tmp_path / "out", recipe="berlitz"),
        lambda: wordkiln.train(tiny_run, "deps"),
        lambda: wordkiln.train(tiny_run, "hybrid"),
    ):
        with pytest.raises(RunFolderError, match=r"contexts stage is out of date.*--until contexts"):
            use()
    with pytest.raises(SettingsError, match="has no recipe 'levy-goldberg'"):
        wordkiln.export(tiny_run, "contexts", tmp_path / "out", recipe="levy-goldberg")
    assert not (tmp_path / "out").exists()


def test_an_added_input_leaves_no_stale_model_report_or_parses_in_use(again, tiny_run, village, tmp_path):
    earlier = contents(tiny_run / "models/deps-8")
    status = again([village, RELEASED / "more.txt"], model="skipgram", until="train")
    assert names(status.models) == names((tiny_run / "models").iterdir()) == ["skipgram-8"]
    assert contents(tiny_run / "superseded/deps-8.1") == earlier
    assert status.report is None
    assert not list(tiny_run.glob("re[ps][ou]*"))
    assert (tiny_run / "superseded/report.1/tables/similarity.csv").exists()
    with pytest.raises(RunFolderError, match="parse stage is out of date"):
        wordkiln.export(tiny_run, "conllu", tmp_path / "out")
    assert names(again([village, RELEASED / "more.txt"], model="deps", until="split").models) == []


def test_a_model_that_is_no_longer_asked_for_stays_while_its_counts_do(again, tiny_run):
    assert names(again(model="cbow", epochs=2, until="train").models) == ["cbow-8"]
    assert names((tiny_run / "models").iterdir()) == ["cbow-8", "deps-8", "skipgram-8"]


def test_going_back_to_earlier_settings_takes_the_earlier_model_back(again, tiny_run):
    earlier = contents(tiny_run / "models")
    again(min_count=4, until="train")
    assert training_of(tiny_run, "deps-8")["min_count"] == 4
    assert again(min_count=2).report
    assert contents(tiny_run / "models") == earlier


def test_until_on_an_evaluated_run_keeps_its_models_and_report(again, tiny_run):
    tables = contents(tiny_run / "tables")
    status = again(until="split")
    assert (status.state, status.until, len(status.models)) == ("complete", None, 2)
    assert 'id="similarity"' in wordkiln.report(tiny_run).read_text()
    assert contents(tiny_run / "tables") == tables


def test_a_users_files_among_the_models_cost_nothing(tiny_run):
    model = tiny_run / "models/deps-8"
    (model / "NOTES.txt").write_text("The best so far.")
    wordkiln.convert(model, model / "deps.vec")
    wordkiln.convert(model, tiny_run / "models/mine")
    before = written_at(model)
    wordkiln.resume(tiny_run)
    assert written_at(model) == before
    assert names((tiny_run / "models").iterdir()) == ["deps-8", "mine", "skipgram-8"]


@pytest.mark.parametrize("file", ["model.json", "words.json", "vectors.npy"])
def test_a_damaged_model_is_trained_again(tiny_run, file):
    (tiny_run / "models/deps-8" / file).write_text("null")
    wordkiln.resume(tiny_run)
    assert attempts(tiny_run, "train") == {"skipgram-8": 1, "deps-8": 2}
    assert len(wordkiln.load_vectors(tiny_run / "models/deps-8")) > 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "wang2vec-cbow", "dim": 10_000, "window": 100}, "GB of memory to train"),
        ({"model": "wang2vec-cbow", "dim": 10_000, "window": 100, "min_count": 1}, "GB of memory to train"),
        ({"dim": 9, "lang": "pt"}, "lang was en and is now pt"),
        ({"dim": 9, "parser_command": "cat", "until": "split"}, "the parser was"),
        ({"dim": 9, "benchmark": "absent.tsv"}, "no such benchmark"),
        ({"dim": 9, "method": "lrcoss"}, "no method"),
        ({"dim": 9, "scheduler": "nonsense://"}, "no Dask scheduler answers"),
        ({"reset": "dims"}, "Did you mean 'dim'"),
    ],
)
def test_a_refused_command_changes_nothing(again, tiny_run, monkeypatch, options, message):
    monkeypatch.setattr("wordkiln.workers.stages.train.free_memory", lambda: 100_000_000)
    monkeypatch.setattr("wordkiln.workers.stages.train.memory_of_children", lambda: 10_000_000_000)
    before = contents(tiny_run)
    with pytest.raises(WordkilnError, match=message):
        again(**options)
    assert contents(tiny_run) == before


def test_a_model_that_does_not_fit_is_left_out_before_parsing_and_tried_again(
    village, scheduler, tmp_path, monkeypatch, messages
):
    options = TINY | {"model": ["cbow", "deps"], "scheduler": scheduler}
    with monkeypatch.context() as patch:
        patch.setattr(Train, "_may_spread", lambda *_: False)
        patch.setattr(memory, "training_bytes", lambda of, words, *_: words * 10**12 * (of.model == "cbow"))
        run = wordkiln.run(village, tmp_path / "run", **options)
        [found] = (at for at, line in enumerate(messages) if line.endswith("The other models go on."))
        assert any(line.startswith("parse: done") for line in messages[found:])
        with pytest.raises(WordkilnError, match="Raise --min-count to"):
            wordkiln.run(village, tmp_path / "alone", **options | {"model": "cbow"})
    assert (run.state, names(run.models)) == ("complete", ["deps-8"])
    assert "Left out: cbow-8 needs" in run.report.read_text()
    resumed = wordkiln.resume(run.folder, scheduler=scheduler)
    assert names(resumed.models) == ["cbow-8", "deps-8"]
    assert "Left out" not in resumed.report.read_text()


def test_lemmas_that_the_parses_lack_are_refused_before_any_change(scheduler, tmp_path):
    (tmp_path / "a.conllu").write_text(conllu_of("a/0/root b/1/dep"))
    run = wordkiln.run(tmp_path / "a.conllu", tmp_path / "run", until="split", scheduler=scheduler).folder
    before = contents(run)
    with pytest.raises(SettingsError, match="no lemmas"):
        wordkiln.run(tmp_path / "a.conllu", run, lemmas=True, until="vocabulary", scheduler=scheduler)
    assert contents(run) == before


def test_a_failed_training_loses_no_model(again, tiny_run):
    earlier = contents(tiny_run / "models")
    with pytest.raises(TrainingError, match="diverged"):
        again(learning_rate=1e6, sample=0)
    assert wordkiln.status(tiny_run).models == []
    again(reset=["learning-rate", "sample"], until="train")
    assert contents(tiny_run / "models") == earlier
