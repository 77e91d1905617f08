"""Harm to the driver, the workers and the disk, with real processes."""

import ipaddress
import os
import re
import shlex
import signal
import subprocess
import sys

import psutil
import pytest
from chaos import Chaos
from faults import (
    TOY_PARSER,
    attempts,
    done,
    exports,
    family_of,
    started,
    survivors,
    trained_vectors,
    wait_until,
    workers_of,
)
from helpers import SMALL_FLAGS, command

import wordkiln
from wordkiln.errors import RunFolderError
from wordkiln.formats import atomic


def run_line(corpus, run, *more):
    return ["run", corpus, "--out", run, "--until", "contexts", "--workers", 2, *SMALL_FLAGS, *more]


def test_a_killed_run_leaves_no_worker_and_resumes_elsewhere(finished_run, corpus, tmp_path):
    run = tmp_path / "run"
    with started(*run_line(corpus, run)) as driver:
        wait_until(lambda: done(run, "parse") > 2, driver)
        family = family_of(driver)
        # Even a frozen one, which cannot notice that its driver has gone.
        workers_of(driver)[0].suspend()
    assert not survivors(family)
    status = wordkiln.status(run)
    assert status.state == "interrupted"
    assert status.stages["parse"].done < status.stages["parse"].total
    finished_before = attempts(run, "parse")

    moved = run.rename(tmp_path / "moved")
    assert command("resume", moved, "--workers", 1).returncode == 0

    assert finished_before.items() <= attempts(moved, "parse").items()
    assert exports(moved, tmp_path / "resumed") == exports(finished_run, tmp_path / "whole")


@pytest.mark.parametrize(("send", "stop"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
@pytest.mark.slow
def test_a_run_stuck_in_its_parser_is_on_loopback_locked_and_stoppable(tmp_path, send, stop):
    run, text = tmp_path / "run", tmp_path / "text.txt"
    text.write_text("This sentence HANGS the parser.")
    with started(
        *run_line(text, run, "--parser-command", shlex.join(TOY_PARSER), "--time-limit", 900)
    ) as driver:
        wait_until(lambda: any(map(is_sleep, family_of(driver))), driver)
        family = [psutil.Process(driver.pid), *family_of(driver)]
        hosts = [c.laddr.ip for p in family for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
        assert len(hosts) > 3
        assert all(ipaddress.ip_address(host).is_loopback for host in hosts)
        assert wordkiln.status(run).state == "running"
        with pytest.raises(RunFolderError, match=f"process {driver.pid} on .* is running it"):
            wordkiln.resume(run)

        send(driver.pid, stop)
        messages = driver.communicate(timeout=60)[1]
    assert not survivors(family)
    assert "Traceback" not in messages
    assert messages.endswith(f"To go on: wordkiln resume {run} --workers 2\n")
    assert wordkiln.status(run).state == "interrupted"


def is_sleep(process):
    try:
        return process.name() == "sleep"
    except psutil.Error:
        return False


@pytest.mark.slow
def test_the_run_goes_on_when_workers_are_killed_or_frozen(finished_run, corpus, tmp_path):
    run = tmp_path / "run"
    with started(*run_line(corpus, run, "--time-limit", 6)) as driver:
        # One dies while it is still starting, which its nanny does not survive.
        wait_until(lambda: workers_of(driver), driver)[0].kill()
        wait_until(lambda: done(run, "split"), driver)
        frozen = workers_of(driver)[0]
        frozen.suspend()
        wait_until(lambda: done(run, "parse"), driver)
        for worker in workers_of(driver):
            worker.kill()
        messages = driver.communicate()[1]
    assert driver.returncode == 0
    assert re.search("parse: shard .* is tried again, because its worker died", messages)
    assert "Traceback" not in messages
    assert not survivors([frozen])
    assert wordkiln.status(run).quarantined == 0
    assert exports(run, tmp_path / "survived") == exports(finished_run, tmp_path / "whole")


# Imported for every worker. The split job of one shard misbehaves, once or every time.
SABOTAGE = """
import os, re, sys
if "--multiprocessing-fork" in sys.orig_argv:
    from wordkiln.formats import shard_files
    write = shard_files.write_tokens
    def sabotaged(path, *more):
        orders = os.path.join(os.path.dirname(__file__), "orders")
        if path.stem == "000000-000001" and (left := open(orders).read().split()):
            open(orders, "w").write(" ".join(left[1:]))
            hoard = []
            while left[0] == "hoard":
                hoard.append(b"x" * 20_000_000)
                __import__("time").sleep(0.01)
            if left[0] == "hang":
                re.match("(a+)+b", "a" * 99)
            raise OSError("stale file handle")
        write(path, *more)
    shard_files.write_tokens = sabotaged
"""


def sabotaged_split(corpus, tmp_path, orders):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    (tmp_path / "orders").write_text(orders)
    flags = ["--until", "split", "--workers", 1, "--worker-memory", "800MB", "--time-limit", 2, *SMALL_FLAGS]
    return command(
        "run", corpus, "--out", tmp_path / "run", *flags, env=os.environ | {"PYTHONPATH": str(tmp_path)}
    )


@pytest.mark.slow
def test_a_job_that_hangs_in_c_hoards_memory_or_errs_is_tried_again(finished_run, corpus, tmp_path):
    assert sabotaged_split(corpus, tmp_path, "hang hoard raise").returncode == 0
    assert attempts(tmp_path / "run", "split")["000000-000001"] >= 4
    assert "in sabotaged" in (tmp_path / "run/run.log").read_text()
    ours, clean = (
        wordkiln.export(run, "tokens", tmp_path / name)
        for run, name in [(tmp_path / "run", "a"), (finished_run, "b")]
    )
    assert ours.read_bytes() == clean.read_bytes()


@pytest.mark.slow
def test_a_job_that_always_fails_stops_the_run_by_name(corpus, tmp_path):
    result = sabotaged_split(corpus, tmp_path, "raise " * 20)
    assert result.returncode == 1
    assert (
        "error: split failed 6 times on shard 000000-000001: it raised OSError('stale file" in result.stderr
    )
    assert wordkiln.status(tmp_path / "run").state == "failed"


FILL_THE_DISK = """
import shutil, subprocess, sys
disk, rescued, *line = sys.argv[1:]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "none", disk], check=True)
for kilobytes in (8, 32, 500, 1400, 2500, 3300, 50_000):
    subprocess.run(["mount", "-o", f"remount,size={kilobytes}k", disk], check=True)
    subprocess.run(line)
shutil.copytree(disk + "/run", rescued)
"""


@pytest.mark.slow
def test_a_full_disk_is_named_at_any_stage_and_costs_nothing(finished_run, corpus, root, tmp_path):
    (tmp_path / "disk").mkdir()
    line = [sys.executable, "-m", "wordkiln", "run", corpus, "--out", tmp_path / "disk/run", *SMALL_FLAGS]
    script = [
        "unshare",
        "--mount",
        sys.executable,
        "-c",
        FILL_THE_DISK,
        tmp_path / "disk",
        tmp_path / "rescued",
    ]
    messages = subprocess.run([*script, *line], capture_output=True, text=True, check=True).stderr
    errors = re.findall("^error: .*", messages, re.MULTILINE)
    assert len(errors) == 6, messages
    assert all("the disk is full" in error for error in errors), messages
    assert "Traceback" not in messages
    status = wordkiln.status(tmp_path / "rescued")
    assert (status.state, status.quarantined) == ("complete", 0)
    assert exports(status.folder, tmp_path / "survived") == exports(finished_run, tmp_path / "whole")


def test_a_job_that_outlives_its_driver_cannot_overwrite_the_next_ones_work(tmp_path):
    (lease := tmp_path / "lease").touch()
    token = atomic.lease.set(lease)
    try:
        with pytest.raises(RunFolderError), atomic.published(tmp_path / "shard") as draft:
            draft.write_text("stale")
            lease.unlink()
    finally:
        atomic.lease.reset(token)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_chaos(finished_run, corpus, tmp_path, seed):
    chaos = Chaos(seed)
    chaos.finish(["run", corpus, "--out", tmp_path / "run", *SMALL_FLAGS], tmp_path / "run")
    assert chaos.blows
    assert trained_vectors(tmp_path / "run") == trained_vectors(finished_run)
    assert exports(tmp_path / "run", tmp_path / "survived") == exports(finished_run, tmp_path / "whole")
