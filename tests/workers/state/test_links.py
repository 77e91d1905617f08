"""A run whose folders are links to another disk."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from clusters import RELEASED, TINY
from faults import exports, trained_vectors

import wordkiln
from wordkiln.errors import RunFolderError


@pytest.fixture
def scratch(tmp_path):
    """On another filesystem than the run, where the machine has one."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else tmp_path) as name:
        yield Path(name)


def link_away(folder, scratch):
    folder.mkdir(exist_ok=True)
    folder.symlink_to(shutil.move(folder, scratch))


@pytest.mark.slow
def test_every_folder_may_be_a_link(tiny_run, village, scheduler, scratch, tmp_path):
    run = tmp_path / "linked"
    options = TINY | {"scheduler": scheduler, "benchmark": RELEASED / "scores.tsv"}
    wordkiln.run(village, run, until="split", **options)
    names = {path.name for path in tiny_run.iterdir() if path.is_dir()}
    for name in names | {"unfinished-parse", "unfinished-train", "unfinished-split"}:
        link_away(run / name, scratch)
    (scratch / "unfinished-parse/notes.txt").write_text("Someone else's.")

    assert wordkiln.run(village, run, **options).state == "complete"
    assert exports(run, tmp_path / "a") == exports(tiny_run, tmp_path / "b")
    assert (scratch / "unfinished-parse/notes.txt").exists()

    # The models go to `superseded/` on the run's own disk, and come back from there.
    wordkiln.run(village, run, **options | {"min_count": 3})
    assert list(run.glob("superseded/skipgram*"))
    wordkiln.run(village, run, **options)
    assert trained_vectors(run) == trained_vectors(tiny_run)
    assert (run / "models").is_symlink() and (run / "parses").is_symlink()


def test_a_link_whose_disk_is_gone_is_named(tiny_run, scratch):
    link_away(tiny_run / "parses", scratch)
    shutil.rmtree(scratch / "parses")
    with pytest.raises(RunFolderError, match=r"parses: leads to .*, which is gone"):
        wordkiln.resume(tiny_run)
