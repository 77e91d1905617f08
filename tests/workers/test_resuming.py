"""Resuming and changing runs, with real Dask processes."""

import shutil

import pytest
from distributed import LocalCluster
from faults import attempts, exports
from helpers import SMALL, SMALL_FLAGS, command, train_pipeline

import wordkiln
from wordkiln.errors import RunFolderError


@pytest.fixture
def copy(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "copy")


def test_the_same_command_again_does_nothing_even_if_the_input_has_moved(copy, corpus, tmp_path):
    result = command("run", shutil.copy(corpus, tmp_path), "--out", copy, *SMALL_FLAGS)
    assert result.returncode == 0
    lines = [line for line in result.stderr.splitlines() if "download" not in line]
    assert all(line.endswith(": already done") for line in lines), lines


def test_a_damaged_shard_alone_is_made_again(copy, finished_run, tmp_path):
    missing, damaged = sorted((copy / "parses").iterdir())[:2]
    missing.unlink()
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
    with pytest.raises(RunFolderError, match=f"{missing.name}: is missing or damaged"):
        wordkiln.export(copy, "conllu", tmp_path / "never")
    wordkiln.resume(copy, workers=1)
    assert [name for name, count in attempts(copy, "parse").items() if count > 1] == [
        missing.stem,
        damaged.stem,
    ]
    assert exports(copy, tmp_path / "mended") == exports(finished_run, tmp_path / "whole")


@pytest.mark.parametrize(
    "pattern", ["punkt.json", "sentences/*", "tokens/*", "*/words.parquet", "contexts/ids/*", "results.json"]
)
@pytest.mark.slow
def test_any_stages_truncated_file_is_mended(copy, finished_run, pattern):
    damaged = sorted(copy.glob(pattern))[-1]
    damaged.write_bytes(damaged.read_bytes()[:50])
    wordkiln.resume(copy, workers=1)
    assert damaged.read_bytes() == (finished_run / damaged.relative_to(copy)).read_bytes()
    assert set(attempts(copy, "train").values()) == {1}


@pytest.mark.slow
def test_resume_needs_nothing_but_the_folder(corpus, english_parser, tmp_path):
    project = tmp_path / "project"
    parser = shutil.copytree(english_parser, project / "parser")
    (project / "text.txt").write_text(corpus.read_text()[:30_000])
    (project / "pairs.tsv").write_text("state\tlaw\t3\nanarchism\tstate\t1\nsocial\tpolitical\t4\n")
    options = {"parser": parser, "benchmark": project / "pairs.tsv", "min_count": 1, "dim": 8, "workers": 1}
    results = wordkiln.run(project / "text.txt", tmp_path / "run", **options).folder / "results.json"
    expected = results.read_bytes()
    shutil.rmtree(project)
    results.unlink()
    wordkiln.resume((tmp_path / "run").rename(tmp_path / "moved"))
    assert (tmp_path / "moved/results.json").read_bytes() == expected


def test_new_training_options_reuse_the_parses_and_keep_the_old_model(copy, corpus):
    old = (copy / "models/deps-24/vectors.npy").read_bytes()
    wordkiln.run(corpus, copy, model="deps", epochs=2, **SMALL)
    assert {*attempts(copy, "parse").values(), *attempts(copy, "contexts").values()} == {1}
    assert wordkiln.load_vectors(copy / "models/deps-24").provenance["training"]["epochs"] == 2
    assert (copy / "superseded/deps-24.1/vectors.npy").read_bytes() == old


@pytest.mark.slow
def test_an_added_file_extends_the_run_on_the_users_cluster(copy, corpus, tmp_path):
    (tmp_path / "more.txt").write_text("One more sentence joins the corpus.")
    before = wordkiln.status(copy).sentences
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=1, threads_per_worker=2, **loopback) as cluster:
        inputs = [corpus, tmp_path / "more.txt"]
        after = wordkiln.run(inputs, copy, until="contexts", scheduler=cluster.scheduler_address, **SMALL)
    assert after.sentences == before + 1
    assert set(attempts(copy, "parse").values()) == {1}
    assert "# text = One more sentence" in wordkiln.export(copy, "conllu", tmp_path / "out").read_text()


@pytest.mark.slow
def test_other_inputs_settings_or_parser_are_refused_until_redo(copy, corpus, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("The cat saw a dog. A boy lost the key.")
    parser = train_pipeline(tmp_path / "parser")
    for inputs, changed, message in [
        (other, {}, "wiki.txt is no longer an input"),
        (corpus, {"min_tokens": 7}, "min_tokens was 4 and is now 7"),
        (corpus, {"parser": parser}, "the parser was en_core_web_sm"),
    ]:
        with pytest.raises(RunFolderError, match=f"(?s){message}.*--redo"):
            wordkiln.run(inputs, copy, **SMALL, **changed)
    assert wordkiln.status(copy).state == "complete"

    redone = wordkiln.run(other, copy, parser=parser, redo=True, until="contexts", workers=1, min_count=1)
    assert redone.sentences == 2
    assert [len(list((copy / folder).iterdir())) for folder in ("parses", "tokens", "contexts/ids")] == [
        1,
        1,
        1,
    ]
    other.write_text("The cat saw a fox. A boy lost the key.")
    with pytest.raises(RunFolderError, match=r"other\.txt has changed"):
        wordkiln.run(other, copy, parser=parser, until="contexts", min_count=1)
