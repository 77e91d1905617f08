"""A large file's blocks reach the workers through the run folder."""

import gzip
import pickle

import pytest

import wordkiln
from wordkiln.pipeline.inputs.blocks import Block, Record
from wordkiln.workers.engine.spool import spool, spool_bytes
from wordkiln.workers.stages import split as split_stage


def test_a_block_comes_back_whole_and_its_text_is_not_in_the_job(tmp_path):
    records = [
        Record(1, "Água", "two\nlines \ud800" * 1000, False),
        Record(None, "", None, True, True, "7", ("a", None)),
    ]
    block = Block(tmp_path, "csv", 7, "é\r\n😀\n" * 1000, "<siteinfo>", records, is_first=False)
    spooled = spool([block, block], tmp_path / "waiting")
    assert spooled.read() == [block, block]
    assert len(pickle.dumps(spooled)) < 1000


@pytest.mark.slow
def test_only_the_blocks_under_way_stay_on_disk(tmp_path, monkeypatch):
    waiting = []

    def counted(data, path):
        spool_bytes(data, path)
        waiting.append(len(list(path.parent.iterdir())))

    monkeypatch.setattr(split_stage, "spool_bytes", counted)
    (tmp_path / "large.gz").write_bytes(gzip.compress(b"The cat sat on the mat.\n" * 1000, compresslevel=0))
    run = wordkiln.run(tmp_path / "large.gz", tmp_path / "run", until="split", shard_size=1000, workers=1)
    assert run.sentences == 1000
    assert len(waiting) > 20
    assert max(waiting) <= 3
    assert not (run.folder / "unfinished-split").exists()
