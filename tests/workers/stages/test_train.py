"""Finished training and checkpoints are never lost."""

import pytest
from faults import contents

import wordkiln
from wordkiln.models.training.checkpoint import Checkpoints
from wordkiln.workers.stages import train
from wordkiln.workers.tasks import train_model


def test_a_stop_just_after_a_model_is_saved_does_not_train_it_again(again, tiny_run, monkeypatch):
    def stop(path):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        # The first thing that follows the saving is the removal of the checkpoints.
        patch.setattr(train_model, "remove", stop)
        again(model="cbow", until="train")
    saved = contents(tiny_run / "models/cbow-8")
    assert wordkiln.resume(tiny_run).models == [tiny_run / "models/cbow-8"]
    assert contents(tiny_run / "models/cbow-8") == saved


def test_finishing_one_model_keeps_anothers_checkpoint(again, tiny_run, monkeypatch, messages):
    save = Checkpoints.save

    def save_and_stop(self, state, position):
        save(self, state, position)
        if position.epoch == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "is_due", True)
        patch.setattr(Checkpoints, "save", save_and_stop)
        again(model="cbow", epochs=4, until="train")
    again(model="skipgram", until="train")
    again(model="cbow", until="train")
    assert "cbow-8: going on from its checkpoint in epoch 3." in messages
    assert not (tiny_run / "unfinished-train").exists()


def test_a_model_records_what_made_it(tiny_run):
    model = wordkiln.load_vectors(tiny_run / "models/deps-8")
    assert model.provenance["wordkiln_version"] == wordkiln.status(tiny_run).version == wordkiln.__version__
    record = train.read_record(tiny_run / "models/deps-8/record.json")
    assert record.settings == model.provenance["training"]
    assert record.inputs == {"contexts": train.read_record(tiny_run / "records/contexts.json").digest}
