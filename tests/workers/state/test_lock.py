"""One driver a folder, whatever the filesystem's locks do, and `status` for those who may only read."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from faults import TOY_PARSER, started, wait_until
from helpers import COMMAND

import wordkiln
from wordkiln.errors import RunFolderError
from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.state import lock


@pytest.fixture
def shared_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def read_only_status(run):
    """`status` on a read-only mount of the folder."""
    script = 'mount --bind "$1" "$1" && mount -o remount,ro,bind "$1" && exec "$0" status "$1" --json'
    return json.loads(subprocess.check_output(["unshare", "--mount", "sh", "-c", script, COMMAND, run]))


def colleagues_status(run):
    """`status` by a user who owns no file and can write none. The capability lets it reach this Python."""
    colleague = ["--reuid=65534", "--regid=65534", "--clear-groups"]
    can_read = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    return json.loads(
        subprocess.check_output(["setpriv", *colleague, *can_read, COMMAND, "status", run, "--json"])
    )


@pytest.mark.parametrize("status", [read_only_status, colleagues_status])
def test_status_needs_no_right_to_write(root, program, tiny_run, shared_folder, status):
    program("setpriv")
    tiny_run = shutil.copytree(tiny_run, shared_folder / "run")
    with closing(sqlite3.connect(tiny_run / "ledger.sqlite", isolation_level=None)) as ledger:
        ledger.execute("update facts set value = '\"running\"' where name = 'state'")
        with lock.driving(RunFolder(tiny_run)):
            assert status(tiny_run)["state"] == "running"
        # A copy made in mid-write is what a killed driver leaves.
        ledger.executescript("pragma cache_size = 1; begin; delete from shards;")
        ledger.executemany("insert into facts values (?, ?)", [(str(n), "0" * 4000) for n in range(200)])
        killed = shutil.copytree(tiny_run, shared_folder / "killed")
    assert (killed / "ledger.sqlite-journal").exists()
    assert (status(killed)["state"], status(killed)["sentences"]) == ("interrupted", 252)


@pytest.mark.slow
def test_a_driver_on_another_machine_is_seen_without_its_lock(root, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("This sentence HANGS the parser.")
    run = tmp_path / "run"
    line = [
        "run",
        tmp_path / "a.txt",
        "--out",
        run,
        "--until",
        "parse",
        "--parser-command",
        shlex.join(TOY_PARSER),
    ]
    elsewhere = ["--uts", "sh", "-c", 'hostname node-2 && exec "$@"', "-", COMMAND, *line]
    with started(*elsewhere, program="unshare") as driver:
        wait_until(lambda: list(run.glob("unfinished-parse/*")), driver)
        # As under `localflock` or `nolock`, this machine's lock on the file is now apart from that one's.
        (run / "driver.lock").unlink()
        assert wordkiln.status(run).state == "running"
        with pytest.raises(RunFolderError, match=f"process {driver.pid} on node-2 is running it"):
            wordkiln.resume(run)
        assert driver.poll() is None
    [lease] = run.glob(".permit-*")
    os.utime(lease, (time.time() - 19, time.time() - 19))
    monkeypatch.setenv("TOY_MENDED", "1")
    assert wordkiln.resume(run, workers=1).parsed == 1
