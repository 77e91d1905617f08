"""Local workers start from whatever program and folder they are called in."""

import resource
import shlex
import subprocess
import sys
from urllib.request import urlopen

import pytest
from faults import TOY_PARSER, started

import wordkiln
from wordkiln.workers.cluster.local import local_cluster
from wordkiln.workers.cluster.process_state import prepared_for_a_cluster

pytestmark = pytest.mark.slow

WITH_MANY_FILES = """
import os, resource, sys, wordkiln
resource.setrlimit(resource.RLIMIT_NOFILE, (2000, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
files = [open(os.devnull) for _ in range(1100)]
print("The script starts.")
wordkiln.run(sys.argv[1], "run", parser_command=sys.argv[2:], until="parse", workers=1)
"""


def test_a_script_with_no_guard_and_over_1024_open_files_can_run(village, tmp_path):
    if 0 < resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2000:
        pytest.skip("A process may not open that many files here.")
    (tmp_path / "script.py").write_text(WITH_MANY_FILES)
    line = [sys.executable, "script.py", village, *TOY_PARSER]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "The script starts.\n"), result.stderr
    assert wordkiln.status(tmp_path / "run").stages["parse"].complete


def test_the_working_folders_modules_reach_a_parser_command_but_no_worker(village, tmp_path):
    (tmp_path / "tempfile.py").write_text("raise SystemExit(1)")
    (tmp_path / "own.py").write_text(f"import os\nos.execv({TOY_PARSER[0]!r}, {TOY_PARSER!r})")
    (tmp_path / "parser.py").write_text("import own")
    flags = ["--parser-command", shlex.join([sys.executable, "-S", "parser.py"]), "--until", "parse"]
    with started("run", village, "--out", "run", "--workers", 1, *flags, cwd=tmp_path) as driver:
        messages = driver.communicate(timeout=120)[1]
    assert driver.returncode == 0 and "Traceback" not in messages, messages
    assert wordkiln.status(tmp_path / "run").quarantined == 0


def test_dasks_own_pages_are_served():
    with prepared_for_a_cluster(), local_cluster("127.0.0.1:0", 10**9, 60) as workers:
        root = workers.cluster.dashboard_link.removesuffix("status")
        for path in ("", "status", "workers"):
            with urlopen(root + path) as page:
                assert b"Bokeh" in page.read()
