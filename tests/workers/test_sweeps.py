"""Grids of models in one run."""

import html
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from clusters import RELEASED
from distributed import LocalCluster
from faults import attempts
from helpers import SMALL, SMALL_FLAGS, command, conllu_of

import wordkiln

GRID = Path(__file__).resolve().parents[2] / "examples/berlitz.toml"


def names(paths):
    return [path.name for path in paths]


@pytest.mark.slow
def test_the_papers_grid_gives_forty_models_with_its_authors_settings(scheduler, tmp_path):
    trees = conllu_of("o/2/det gato/3/nsubj dorme/0/root", "a/2/det menina/3/nsubj corre/0/root")
    (tmp_path / "a.conllu").write_text(trees * 30)
    run = wordkiln.run(
        tmp_path / "a.conllu", tmp_path / "run", config=GRID, until="train", sample=0, scheduler=scheduler
    )
    used = {path.name: wordkiln.load_vectors(path).provenance["training"] for path in run.models}
    assert len(used) == 40
    assert {training["min_count"] for training in used.values()} == {2}
    assert used["glove-50"].items() >= {"window": 15, "x_max": 10, "epochs": 15}.items()
    assert used["deps-1000"].items() >= {"negative": 15, "epochs": 1, "learning_rate": 0.025}.items()
    assert {"cbow-learningrate0.025-300", "cbow-learningrate0.05-300"} < used.keys()


@pytest.mark.slow
def test_each_repeated_option_is_an_axis_and_results_are_averaged_over_seeds(tiny_run, village, scheduler):
    first = (tiny_run / "models/deps-8/vectors.npy").read_bytes()
    axes = ["--window", 2, "--window", 10, "--seed", 1, "--seed", 2]
    said = command("run", village, "--out", tiny_run, "--scheduler", scheduler, *axes).stderr
    assert "--window changes from the default to 2 and 10." in said
    models = wordkiln.status(tiny_run).models
    skipgrams = [f"skipgram-window{window}-seed{seed}-8" for window in (2, 10) for seed in (1, 2)]
    assert names(models) == [*skipgrams, "deps-seed1-8", "deps-seed2-8"]
    trained = wordkiln.load_vectors(tiny_run / "models/skipgram-window10-seed2-8").provenance["training"]
    assert (trained["window"], trained["seed"]) == (10, 2)
    # It was there under another name.
    assert (tiny_run / "models/deps-seed1-8/vectors.npy").read_bytes() == first
    assert "deps-seed1-8" not in attempts(tiny_run, "train")

    results = json.loads((tiny_run / "results.json").read_text())
    scores = [
        row["spearman"] for row in results["similarity"] if row["model"].startswith("skipgram-window10")
    ]
    spread = {row["model"]: row for row in results["seeds"] if row["measure"] == "spearman"}
    assert list(spread) == ["skipgram-window2-8", "skipgram-window10-8", "deps-8"]
    assert spread["skipgram-window10-8"]["mean"] == pytest.approx(np.mean(scores))
    assert spread["skipgram-window10-8"]["standard_deviation"] == pytest.approx(np.std(scores, ddof=1))
    assert 'id="seeds"' in (tiny_run / "report.html").read_text()
    assert (tiny_run / "tables/seeds.csv").exists()
    assert "standard deviation" in command("evaluate", *models, "--benchmark", RELEASED / "scores.tsv").stdout


def test_glove_is_counted_for_each_window_and_minimum_count(again, tiny_run):
    run = again(model="glove", window=[2, 5], min_count=[2, 30], until="train", threads=1)
    assert len(run.models) == 4
    for path in run.models:
        ours = wordkiln.load_vectors(path)
        options = {
            name: ours.provenance["training"][name] for name in ("window", "min_count", "dim", "epochs")
        }
        alone = wordkiln.train(tiny_run, "glove", threads=1, **options)
        assert ours.counts.min() >= options["min_count"]
        assert ours.matrix.tobytes() == alone.matrix.tobytes()


def test_a_models_own_options_are_kept_until_the_option_is_given_for_all(again, tiny_run, tmp_path, messages):
    def epochs(run):
        return [wordkiln.load_vectors(path).provenance["training"]["epochs"] for path in run.models]

    (tmp_path / "a.toml").write_text("epochs = 2\n[deps]\nepochs = 3")
    assert epochs(again(config=tmp_path / "a.toml", until="train")) == [2, 3]
    assert "The own options of deps change from none to --epochs 3." in messages
    assert epochs(again(seed=2)) == [2, 3]
    settings = html.unescape(
        (tiny_run / "report.html").read_text().partition('id="settings">')[2].partition("<")[0]
    )
    assert tomllib.loads(settings)["deps"] == [{"epochs": [3]}]
    assert epochs(again(epochs=1, until="train")) == [1, 1]


@pytest.mark.slow
def test_a_second_recipe_and_model_add_to_a_run_and_redo_nothing(finished_run, corpus, tmp_path):
    run = shutil.copytree(finished_run, tmp_path / "run")
    more = ["--recipe", "levy-goldberg", "--recipe", "berlitz", "--bucket", 999]
    more += ["--model", "skipgram", "--model", "deps", "--model", "fasttext-cbow"]
    assert command("run", corpus, "--out", run, *SMALL_FLAGS, *more).returncode == 0
    names = ["skipgram-24", "deps-24", "deps-berlitz-24", "fasttext-cbow-24"]
    assert attempts(run, "train") == dict.fromkeys([*names, "blend-24"], 1)
    assert {*attempts(run, "parse").values(), *attempts(run, "contexts").values()} == {1}
    assert list(json.loads((run / "results.json").read_text())["models"]) == names
    for name, recipe in [("deps-24", "levy-goldberg"), ("deps-berlitz-24", "berlitz")]:
        contexts = wordkiln.load_vectors(run / "models" / name).contexts.words
        exported = (wordkiln.export(run, "contexts", tmp_path / recipe, recipe=recipe) / "cv").read_text()
        assert sorted(contexts) == sorted(exported.split()[0::2])
        assert ("detI_" in exported) == (recipe == "levy-goldberg")


@pytest.mark.slow
def test_a_cluster_shares_out_the_models_and_needs_no_parser(corpus, tmp_path):
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    grid = {
        **SMALL,
        "model": ["glove", "cbow"],
        "dim": [8, 9],
        "epochs": 2,
        "until": "train",
        "parser": "absent",
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        cluster.get_client() as client,
    ):
        client.get_task_stream()
        run = wordkiln.run(corpus, tmp_path / "run", scheduler=cluster.scheduler_address, **grid)
        trainers = [task["worker"] for task in client.get_task_stream() if task["key"].startswith("train-")]
    assert (len(trainers), len(set(trainers))) == (4, 2)
    assert list(run.stages) == ["split", "vocabulary", "cooccurrences", "train"]
    # Counted on Dask there and on threads here, and trained on one thread in both.
    alone = wordkiln.train(run.folder, "glove", dim=8, epochs=2, threads=1)
    assert (
        wordkiln.load_vectors(run.folder / "models/glove-8").provenance["losses"]
        == alone.provenance["losses"]
    )
