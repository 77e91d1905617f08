"""Interrupting, resuming and changing runs, with real Dask processes."""

import ipaddress
import os
import shutil
import signal
import sqlite3
import subprocess
import time
import urllib.request
from contextlib import closing, contextmanager

import psutil
import pytest
from distributed import LocalCluster
from helpers import COMMAND, SMALL, SMALL_FLAGS, command, train_pipeline

import wordkiln
from wordkiln.errors import RunFolderError


def exports(run, out):
    for what in ("sentences", "tokens", "conllu", "contexts"):
        wordkiln.export(run, what, out / what)
    return {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def attempts(run, stage):
    """By name, the attempts of each finished shard."""
    with closing(sqlite3.connect(run / "ledger.sqlite")) as ledger:
        return dict(
            ledger.execute("select name, attempts from shards where stage = ? and state = 'done'", [stage])
        )


@contextmanager
def caught_in(stage, corpus, run):
    """Start a run, and yield its process when the stage has finished a few shards but not all."""
    arguments = [COMMAND, "run", corpus, "--out", run, "--until", "contexts", "--workers", "2", *SMALL_FLAGS]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as driver:
        try:
            while not (run / "run.json").exists() or wordkiln.status(run).stages[stage].done < 3:
                assert driver.poll() is None
                time.sleep(0.01)
            yield driver
        finally:
            driver.kill()


@pytest.mark.parametrize("stage", ["split", "parse"])
def test_a_killed_run_resumes_to_the_same_bytes(finished_run, corpus, tmp_path, stage):
    run = tmp_path / "run"
    with caught_in(stage, corpus, run) as driver:
        family = psutil.Process(driver.pid).children(recursive=True)
    psutil.wait_procs(family, timeout=10)
    assert not [process for process in family if process.is_running() and process.status() != "zombie"]
    status = wordkiln.status(run)
    assert status.state == "interrupted"
    assert status.stages[stage].done < status.stages[stage].total
    finished_before = attempts(run, stage)

    moved = run.rename(tmp_path / "moved")
    assert command("resume", moved, "--workers", 1).returncode == 0

    assert {name: attempts(moved, stage)[name] for name in finished_before} == finished_before
    assert exports(moved, tmp_path / "resumed") == exports(finished_run, tmp_path / "whole")


@pytest.mark.parametrize(("send", "stop"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_a_live_run_is_watchable_on_loopback_locked_and_stoppable(corpus, tmp_path, send, stop):
    run = tmp_path / "run"
    with caught_in("split", corpus, run) as driver:
        status = wordkiln.status(run)
        assert status.state == "running"
        with urllib.request.urlopen(status.dashboard) as page:
            assert b"Dask" in page.read()
        family = [psutil.Process(driver.pid), *psutil.Process(driver.pid).children(recursive=True)]
        hosts = [c.laddr.ip for p in family for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
        assert len(hosts) > 3
        assert all(ipaddress.ip_address(host).is_loopback for host in hosts)

        # Held still, so that it cannot finish while the second driver waits for the lock.
        driver.send_signal(signal.SIGSTOP)
        with pytest.raises(RunFolderError, match=f"process {driver.pid} on .* is running it"):
            wordkiln.resume(run)
        driver.send_signal(signal.SIGCONT)

        send(driver.pid, stop)
        messages = driver.communicate()[1]
    assert f"Dask dashboard: {status.dashboard}" in messages
    assert "Traceback" not in messages
    assert messages.endswith(f"wordkiln resume {run}\n")
    assert wordkiln.status(run).state == "interrupted"


def test_a_killed_worker_costs_nothing(finished_run, corpus, tmp_path):
    with caught_in("parse", corpus, tmp_path / "run") as driver:
        max(psutil.Process(driver.pid).children(), key=lambda child: child.memory_info().rss).kill()
        driver.communicate()
    assert driver.returncode == 0
    assert exports(tmp_path / "run", tmp_path / "survived") == exports(finished_run, tmp_path / "whole")


@pytest.fixture
def copy(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "copy")


def test_the_same_command_again_does_nothing_even_if_the_input_has_moved(copy, corpus, tmp_path):
    result = command("run", shutil.copy(corpus, tmp_path), "--out", copy, *SMALL_FLAGS)
    assert result.returncode == 0
    assert all(line.endswith(": already done") for line in result.stderr.splitlines())


def test_a_damaged_shard_alone_is_made_again(copy, finished_run, tmp_path):
    missing, damaged = sorted((copy / "parses").iterdir())[:2]
    missing.unlink()
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
    wordkiln.resume(copy, workers=1)
    assert [name for name, count in attempts(copy, "parse").items() if count > 1] == [
        missing.stem,
        damaged.stem,
    ]
    assert exports(copy, tmp_path / "mended") == exports(finished_run, tmp_path / "whole")


def test_new_training_options_reuse_the_parses_and_keep_the_old_model(copy, corpus):
    old = (copy / "models/deps-24/vectors.npy").read_bytes()
    wordkiln.run(corpus, copy, model="deps", epochs=2, **SMALL)
    assert {*attempts(copy, "parse").values(), *attempts(copy, "contexts").values()} == {1}
    assert wordkiln.load_vectors(copy / "models/deps-24").provenance["training"]["epochs"] == 2
    assert (copy / "superseded/deps-24.1/vectors.npy").read_bytes() == old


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


def test_other_inputs_settings_or_parser_are_refused_until_redo(copy, corpus, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("The cat saw a dog. A boy lost the key.")
    parser = train_pipeline(tmp_path / "parser")
    for inputs, changed, message in [
        (other, {}, "wiki.txt is no longer an input"),
        (corpus, {"encoding": "latin-1"}, "encoding was utf-8 and is now iso8859-1"),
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
