"""Losing the terminal never ends a run, and a platform that cannot work says so."""

import os
import pty
import subprocess
import sys

import pytest
from faults import wait_until
from helpers import COMMAND

import wordkiln


def run_line(village, run):
    return [
        COMMAND,
        "run",
        str(village),
        "--out",
        str(run),
        "--model",
        "cbow",
        "--until",
        "train",
        "--workers",
        "1",
    ]


@pytest.mark.slow
def test_a_run_outlasts_its_terminal(village, tmp_path):
    terminal, its_end = pty.openpty()
    # setsid makes it the run's controlling terminal, whose closing sends SIGHUP.
    line = ["setsid", "--ctty", "--wait", *run_line(village, tmp_path / "run")]
    with subprocess.Popen(line, stdin=its_end, stdout=its_end, stderr=its_end) as driver:
        os.close(its_end)
        wait_until(lambda: b"Live page" in os.read(terminal, 4096))
        os.close(terminal)
    assert driver.returncode == 0
    assert len(wordkiln.status(tmp_path / "run").models) == 1
    assert "train: done" in (tmp_path / "run/run.log").read_text()


@pytest.mark.slow
def test_a_run_outlasts_the_reader_of_its_pipe(village, tmp_path):
    pipeline = [
        "bash",
        "-o",
        "pipefail",
        "-c",
        '"$@" 2>&1 | head -1',
        "-",
        *run_line(village, tmp_path / "run"),
    ]
    assert subprocess.run(pipeline, capture_output=True).returncode == 0
    assert wordkiln.status(tmp_path / "run").state == "complete"


@pytest.mark.parametrize("call", ["wordkiln.cli.main.main()", "wordkiln.run"])
def test_windows_is_refused_in_one_line(call):
    script = f"import sys, wordkiln.cli.main\nsys.platform = 'win32'\n{call}"
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert said.endswith("wordkiln needs a system like Linux, and this is win32. On Windows, use WSL.\n")
    assert call == "wordkiln.run" or len(said.splitlines()) == 1
