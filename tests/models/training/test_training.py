"""Whole trainings, and what they do when something goes wrong."""

import os
import signal
import sys
from collections import Counter

import numpy as np
import pytest
from faults import started, wait_until
from helpers import MODELS, command, topic_corpus

import wordkiln
from wordkiln.errors import InputError, SettingsError, TrainingError
from wordkiln.formats.counts import SENTENCE_END
from wordkiln.models.training import checkpoint, given_corpus


@pytest.mark.parametrize("model", MODELS)
def test_words_with_the_same_contexts_become_neighbours(tmp_path, model):
    vectors = wordkiln.train(topic_corpus(tmp_path / "a.txt", model), model, dim=20, sample=0, threads=2)
    assert len(vectors) == 32
    assert all(other[0] == word[0] for word in vectors.words for other, _ in vectors.nearest(word, 7))


@pytest.mark.parametrize("dim", [1, 1000])
@pytest.mark.parametrize("model", MODELS)
def test_any_dimension_and_no_reserved_word(tmp_path, model, dim):
    (tmp_path / "a.txt").write_text("<unk> </s>\n</s> -1\n-1 <unk>\n" * 20)
    vectors = wordkiln.train(tmp_path / "a.txt", model, dim=dim, sample=0, epochs=2)
    assert sorted(vectors.words) == ["-1", "</s>", "<unk>"]
    assert vectors.matrix.shape == (3, dim)
    assert np.isfinite(vectors.matrix).all()


@pytest.mark.parametrize("model", ["skipgram", "fasttext-cbow", "glove"])
def test_a_long_sentence_is_trained_to_its_end(tmp_path, model):
    (tmp_path / "a.txt").write_text("a b " * 15_000 + "y z " * 10)
    assert wordkiln.train(tmp_path / "a.txt", model, dim=8, sample=0).contexts["z"].std() > 0.01


@pytest.mark.parametrize("model", MODELS)
def test_a_seed_repeats_to_the_bit_interrupted_or_not(tmp_path, monkeypatch, model):
    path, options = (
        topic_corpus(tmp_path / "a.txt", model),
        {"dim": 8, "threads": 1, "epochs": 9 if model == "glove" else 3},
    )
    whole, other = (wordkiln.train(path, model, seed=seed, **options) for seed in (1, 2))
    save, saves = checkpoint.Checkpoints.save, []

    def save_and_sometimes_stop(self, state, position):
        saves.append((position.epoch, position.batch))
        if len(saves) % 4 == 0:
            save(self, state, position)
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint.Checkpoints, "is_due", True)
    monkeypatch.setattr(checkpoint.Checkpoints, "save", save_and_sometimes_stop)
    with pytest.raises(KeyboardInterrupt):
        wordkiln.train(path, model, tmp_path / "model", **options)
    stopped_at = saves[-1]
    with pytest.raises(KeyboardInterrupt):
        wordkiln.train(path, model, tmp_path / "model", **options)
    assert saves[4] > stopped_at
    monkeypatch.undo()
    wordkiln.train(path, model, tmp_path / "model", **options | {"threads": 3})

    resumed = wordkiln.load_vectors(tmp_path / "model")
    assert resumed.matrix.tobytes() == whole.matrix.tobytes() != other.matrix.tobytes()
    assert resumed.contexts.matrix.tobytes() == whole.contexts.matrix.tobytes()
    assert resumed.provenance["losses"] == whole.provenance["losses"]
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["a.txt", "model"]


def test_a_checkpoint_is_not_used_for_a_text_in_other_spellings(tmp_path, monkeypatch):
    british, american = ([[word, "red", "green"]] * 200 for word in ("colour", "color"))
    options, save = {"dim": 8, "epochs": 2, "sample": 0}, checkpoint.Checkpoints.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoint.Checkpoints, "is_due", True)
        patch.setattr(checkpoint.Checkpoints, "save", save_and_stop)
        wordkiln.train(british, "fasttext-cbow", tmp_path / "model", **options)
    again = wordkiln.train(american, "fasttext-cbow", tmp_path / "model", **options)
    assert again.matrix.tobytes() == wordkiln.train(american, "fasttext-cbow", **options).matrix.tobytes()


def test_a_damaged_checkpoint_is_not_used(tmp_path):
    saves, state = checkpoint.Checkpoints(tmp_path), {"rows": np.ones(100, np.float32)}
    saves.save(state, checkpoint.Position(epoch=2))
    assert saves.restore(state).epoch == 2
    [file] = tmp_path.glob("*/rows.npy")
    file.write_bytes(file.read_bytes()[:-1] + b"!")
    assert saves.restore(state).epoch == 0
    assert (state["rows"] == 1).all()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.slow
def test_a_run_stopped_in_training_goes_on_from_its_checkpoint(tmp_path, stop):
    (tmp_path / "sitecustomize.py").write_text(
        "from wordkiln.models.training import checkpoint\ncheckpoint.SECONDS_BETWEEN_SAVES = 0.2"
    )
    text, run = topic_corpus(tmp_path / "a.txt", "cbow"), tmp_path / "run"
    line = ["run", text, "--out", run, "--model", "cbow", "--until", "train", "--epochs", 150, "--workers", 1]
    with started(
        *line, env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    ) as driver:
        wait_until(lambda: list(run.glob("unfinished-train/*/0*")), driver)
        driver.send_signal(stop)
        driver.wait(30)
    messages = command("resume", run, "--workers", 2).stderr
    assert "cbow-100: going on from its checkpoint in epoch" in messages
    assert " to 150: " in messages
    whole = wordkiln.train(run, "cbow", epochs=150, threads=1)
    assert wordkiln.load_vectors(run / "models/cbow-100").matrix.tobytes() == whole.matrix.tobytes()


def test_text_is_read_whole_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(given_corpus, "_BLOCK_CHARACTERS", 50)
    lines = ["  a\tb  é ", "", " ".join(f"w{n % 7}" for n in range(20_000)), "</s> no\u00a0break"]
    (tmp_path / "a.txt").write_text("\r\n".join(lines), encoding="utf-8-sig")
    with (tmp_path / "ids").open("w+b") as scratch:
        read = given_corpus.read_text_corpus(tmp_path / "a.txt", False, scratch, 2)
        ids = read.files[0].read(0, read.files[0].rows)
    words = [[word.decode() for word in line.encode().split()] for line in lines]
    expected = [word for line in words for word in [*line, None]][:-1]
    assert [None if number == SENTENCE_END else read.words.names[number] for number in ids] == expected
    assert dict(zip(read.words.names, read.words.counts, strict=True)) == Counter(filter(None, expected))


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        ("", {}, TrainingError, "too small"),
        ("each word only once", {}, TrainingError, "too small"),
        ("a\nb\n" * 10, {}, TrainingError, "gave no pairs"),
        ("a b\nthree words here\n", {"model": "deps"}, InputError, "line 2: has 3 fields"),
        ("a b c d " * 500, {"learning_rate": 1e6, "sample": 0}, TrainingError, "diverged"),
        ("a b", {"model": "skipgrams"}, SettingsError, "Choose from skipgram, cbow"),
        ("a b c d " * 500, {"model": "glove", "learning_rate": 1e30}, TrainingError, "diverged"),
        ("a\nb\n" * 10, {"model": "glove"}, TrainingError, "gave no pairs"),
        ("", {"model": "glove"}, TrainingError, "too small"),
        (
            " ".join(map(str, range(200_000))),
            {"model": "wang2vec-cbow", "dim": 10_000, "window": 100, "min_count": 1, "threads": 1},
            TrainingError,
            "wang2vec-cbow-10000 needs 1,642.1 GB",
        ),
        ("a b", {"model": "fasttext-cbow", "minn": 7}, SettingsError, "minn = 7"),
        ("a b", {"dim": 0}, SettingsError, "dim = 0"),
        ("a b", {"epoch": 3}, SettingsError, "Did you mean 'epochs'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_train_says_why_and_saves_nothing(tmp_path, text, options, error, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(error, match=message):
        wordkiln.train(tmp_path / "a.txt", out=tmp_path / "model", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_training_never_overwrites_a_file(tmp_path):
    path = topic_corpus(tmp_path / "a.txt", "skipgram")
    with pytest.raises(InputError, match="is an input"):
        wordkiln.train(path, out=path, force=True)
    (tmp_path / "a.vec").write_text("notes")
    with pytest.raises(InputError, match="already exists"):
        wordkiln.train(path, out=tmp_path / "a.vec")
    assert (tmp_path / "a.vec").read_text() == "notes"
    assert command("train", path, "--out", tmp_path / "a.vec", "--dim", 3, "--force").returncode == 0
    assert (tmp_path / "a.vec").read_text().startswith("32 3\n")


def test_a_model_can_go_to_standard_output(tmp_path):
    path = topic_corpus(tmp_path / "a.txt", "skipgram")
    lines = command("train", path, "--out", "-", "--dim", 3, cwd=tmp_path).stdout.splitlines()
    assert (lines[0], len(lines)) == ("32 3", 33)
    assert [entry.name for entry in tmp_path.iterdir()] == ["a.txt"]


@pytest.mark.parametrize(
    ("model", "options", "epochs"),
    [
        ("skipgram", {}, 3),
        ("deps", {}, 5),
        ("glove", {}, 25),
        ("skipgram", {"epochs": 5}, 5),
        ("skipgram", {"scale_epochs": False}, 5),
    ],
)
def test_four_times_the_full_efforts_text_gets_half_the_epochs(tmp_path, monkeypatch, model, options, epochs):
    (tmp_path / "a.txt").write_text("a b\nb c\nc d\nd a\n" * 100)
    words = 400 if model == "deps" else 800
    monkeypatch.setattr("wordkiln.settings.table._FULL_EFFORT_TOKENS", words // 4)
    about = wordkiln.train(tmp_path / "a.txt", model, dim=4, sample=0, **options).provenance
    assert about["training"]["epochs"] == len(about["losses"]) == epochs
