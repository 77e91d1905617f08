"""Training that starts from earlier vectors."""

import numpy as np
import pytest
from helpers import MODELS, command

import wordkiln
from wordkiln.errors import InputError, SettingsError, TrainingError
from wordkiln.models.training import checkpoint

QUICK = {"sample": 0, "epochs": 2, "threads": 1}


@pytest.fixture
def first(tmp_path):
    (tmp_path / "first.txt").write_text("kiln clay\nclay glaze\nglaze kiln\nkiln kiln\n" * 30)
    return tmp_path / "first.txt"


@pytest.fixture
def second(tmp_path):
    (tmp_path / "second.txt").write_text("kiln clay\nclay brick\nbrick kiln\n" * 30)
    return tmp_path / "second.txt"


@pytest.mark.parametrize("model", MODELS)
def test_a_model_starts_where_the_earlier_one_ended_and_keeps_all_of_it(first, second, tmp_path, model):
    earlier = wordkiln.train(first, model, tmp_path / "earlier", dim=6, **QUICK)
    wordkiln.train(second, model, tmp_path / "later", init=tmp_path / "earlier", learning_rate=1e-9, **QUICK)
    later = wordkiln.load_vectors(tmp_path / "later")
    assert (sorted(later.words[:3]), later.words[3:], later.counts[3]) == (
        ["brick", "clay", "kiln"],
        ["glaze"],
        0,
    )
    unseen = ["glazed"] if earlier.subwords else []
    for before, after, words in ((earlier, later, unseen), (earlier.contexts, later.contexts, [])):
        for word in before.words + words:
            np.testing.assert_allclose(after[word], before[word], atol=1e-5)
    assert later.provenance["init"].items() >= {"source": "earlier", "untrained_words": 1}.items()


@pytest.mark.parametrize("model", ["skipgram", "fasttext-cbow", "glove"])
def test_any_files_vectors_are_a_start(second, tmp_path, model):
    (tmp_path / "a.vec").write_text("2 3\nkiln 1 2 3\nwheel 4 5 6\n")
    still, moved = (
        wordkiln.train(second, model, init=tmp_path / "a.vec", learning_rate=rate, **QUICK)
        for rate in (1e-9, 0.01)
    )
    np.testing.assert_allclose(still["kiln"], [1, 2, 3], atol=1e-5)
    assert np.abs(moved["kiln"] - [1, 2, 3]).max() > 1e-3
    assert moved["wheel"].tolist() == [4, 5, 6]


def test_a_checkpoint_serves_only_its_own_start(second, tmp_path, monkeypatch, messages):
    one, other = (wordkiln.Vectors(["kiln"], np.full((1, 4), value, np.float32)) for value in (0.1, 0.2))
    save = checkpoint.Checkpoints.save

    def save_and_stop(self, state, position):
        save(self, state, position)
        raise KeyboardInterrupt

    for init, resumes in ((other, False), (one, True)):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(checkpoint.Checkpoints, "is_due", True)
            patch.setattr(checkpoint.Checkpoints, "save", save_and_stop)
            wordkiln.train(second, out=tmp_path / str(resumes), init=one, **QUICK)
        later = wordkiln.train(second, out=tmp_path / str(resumes), init=init, **QUICK)
        assert any("going on from its checkpoint" in line for line in messages) == resumes
        assert later.matrix.tobytes() == wordkiln.train(second, init=init, **QUICK).matrix.tobytes()


def test_a_start_that_cannot_serve_says_why(second, tmp_path):
    (path := tmp_path / "a.vec").write_text("1 3\nwheel 4 5 6\n")
    with pytest.raises(SettingsError, match=r"a\.vec: has 3 dimensions, not 5"):
        wordkiln.train(second, init=path, dim=5)
    with pytest.raises(TrainingError, match="none of the corpus's words"):
        wordkiln.train(second, init=path)
    with pytest.raises(InputError, match="is an input"):
        wordkiln.train(second, out=path, init=path, force=True)


@pytest.mark.slow
def test_the_command_takes_the_dimensions_of_its_start(second, tmp_path):
    (tmp_path / "a.vec").write_text("2 3\nkiln 1 2 3\nwheel 4 5 6\n")
    done = command("train", second, "--init", tmp_path / "a.vec", "--sample", 0, "--out", "-", cwd=tmp_path)
    assert done.stdout.startswith("4 3\n")
    assert "1 words start from a.vec, and 2 are new" in done.stderr


def test_new_words_that_are_too_rare_are_named(first, second, messages):
    earlier = wordkiln.train(first, dim=6, **QUICK)
    second.write_text(second.read_text() + "raku glaze\nraku slip\n")
    wordkiln.train(second, init=earlier, **QUICK)
    assert any("under 5 times are left out (2, such as 'raku' and 'slip')" in each for each in messages)
