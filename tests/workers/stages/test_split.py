"""Large files are shared out among the workers. One that changes as it is read stops the run."""

import gzip
import json
import lzma
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkiln
from wordkiln.errors import InputError, RunFolderError, WorkerError
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.inputs.sources import describe
from wordkiln.settings import Reading
from wordkiln.workers.engine.jobs import Job
from wordkiln.workers.stages import split
from wordkiln.workers.state.ledger import Ledger
from wordkiln.workers.tasks import split_shard

LINES = [f"Sentence number {number:05d} stands on its own line." for number in range(3000)]
TEXT = "\n".join(LINES) + "\n"


def truncate(path):
    os.truncate(path, len(TEXT) // 2)


def rewrite_with_the_same_size_and_time(path):
    before = path.stat()
    with path.open("r+") as file:
        file.write(TEXT.replace("stands", "STANDS"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("change", [truncate, rewrite_with_the_same_size_and_time, os.unlink])
def test_a_large_file_that_changes_is_read_again_once_it_is_back(scheduler, tmp_path, monkeypatch, change):
    path, run = tmp_path / "large.txt", tmp_path / "run"
    path.write_text(TEXT)

    def change_before_a_job(name, *rest):
        if name.endswith("03"):
            change(path)
        return Job(name, *rest)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="changed while it was being read"):
        patch.setattr(split, "Job", change_before_a_job)
        wordkiln.run(path, run, until="split", shard_size=12_000, scheduler=scheduler)
    assert wordkiln.status(run).state == "failed"
    with pytest.raises(RunFolderError, match="split stage is not complete"):
        wordkiln.export(run, "sentences", tmp_path / "out")
    with pytest.raises(InputError, match="is gone or has changed"):
        wordkiln.resume(run, scheduler=scheduler)

    path.write_text(TEXT)
    wordkiln.resume(run, scheduler=scheduler)
    assert wordkiln.export(run, "sentences", tmp_path / "out").read_text() == TEXT


def test_a_worker_writes_no_shard_from_a_file_that_has_changed(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text("1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n")
    described = describe(path)
    path.write_text("1\tan\t_\t_\t_\t_\t0\troot\t_\t_\n")
    with pytest.raises(InputError, match="changed while it was being read"):
        split_shard.split_parsed(
            RunFolder(tmp_path / "run"), "0", split_shard.ShardInput([described]), Reading()
        )
    assert not (tmp_path / "run").exists()


def test_a_rewrite_that_keeps_the_size_and_time_is_noticed_by_the_next_run(scheduler, tmp_path):
    (path := tmp_path / "a.txt").write_text(TEXT)
    wordkiln.run(path, tmp_path / "run", until="split", scheduler=scheduler)
    rewrite_with_the_same_size_and_time(path)
    with pytest.raises(RunFolderError, match=r"a\.txt has changed"):
        wordkiln.run(path, tmp_path / "run", until="split", scheduler=scheduler)


@pytest.mark.slow
def test_large_files_of_every_kind_come_out_in_order(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr("wordkiln.pipeline.inputs.formats.parquet_places.MAX_ENTERED_GROUP_BYTES", 50_000)
    lines = [f"Line {os.urandom(8).hex()} stands on its own." for _ in range(6000)]
    texts = ["\n".join(lines[at : at + 1000]).encode() + b"\n" for at in range(0, 3000, 1000)]
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "a.txt.gz").write_bytes(gzip.compress(texts[0]))
    (corpus / "b.txt.xz").write_bytes(lzma.compress(texts[1]))
    (corpus / "c.txt").write_bytes(texts[2].replace(b"\n", b"\r\n"))
    pq.write_table(pa.table({"text": lines[3000:4000]}), corpus / "d.parquet", row_group_size=7)
    pq.write_table(pa.table({"text": lines[4000:]}), corpus / "e.parquet")
    run = wordkiln.run(corpus, tmp_path / "run", until="split", shard_size=9000, scheduler=scheduler)
    assert wordkiln.export(run.folder, "sentences", tmp_path / "out").read_text().splitlines() == lines
    assert not (run.folder / "unfinished-split").exists()


@pytest.mark.slow
def test_the_first_fault_is_named_though_a_later_one_is_met_sooner(data, scheduler, tmp_path):
    # The row with the later fault is so long that the driver reads it, before any job has begun.
    rows = [json.dumps({"text": line}) for line in LINES[:30]]
    rows[20], rows[29] = "{broken", "{" + "broken " * 1000
    (path := tmp_path / "a.jsonl").write_text("\n".join(rows))
    with pytest.raises(InputError, match="line 21: not valid JSON"):
        wordkiln.run(
            path, tmp_path / "run", until="split", shard_size=1000, punkt="pretrained", scheduler=scheduler
        )


@pytest.mark.slow
def test_jobs_that_share_a_task_give_the_same_shards_and_records(scheduler, tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text(TEXT)

    def records(name):
        wordkiln.run(path, tmp_path / name, until="split", shard_size=5000, scheduler=scheduler)
        with Ledger.open(RunFolder(tmp_path / name).ledger) as ledger:
            return [(job.name, job.fingerprint, job.counts, job.files) for job in ledger.records("split")]

    alone = records("alone")
    monkeypatch.setattr(split, "bundle_size", lambda cores, left: 4)
    assert records("bundled") == alone
    assert len(alone) > len(TEXT) // 5000


@pytest.mark.slow
def test_a_worker_that_cannot_see_a_large_input_is_refused_before_any_work(scheduler, tmp_path, monkeypatch):
    (corpus := tmp_path / "corpus").mkdir()
    for name in ("a.txt", "b.txt"):
        (corpus / name).write_text(TEXT)
    monkeypatch.setattr(split, "_CHECKED_INPUTS", 1)
    check = split.Split.check

    def check_and_hide(self, products):
        check(self, products)
        (corpus / "a.txt").unlink()

    monkeypatch.setattr(split.Split, "check", check_and_hide)
    with pytest.raises(WorkerError, match=r"cannot read the input .*a\.txt"):
        wordkiln.run(corpus, tmp_path / "run", until="split", shard_size=12_000, scheduler=scheduler)
