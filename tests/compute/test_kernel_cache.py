"""Real processes run a small package's kernel, and say whether they had to compile it."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

FILES = {
    "__init__.py": "",
    "constants.py": "FACTOR = 2\n",
    "unrelated.py": "",
    "helper.py": """
from wordkiln.compute.kernels import kernel
from .constants import FACTOR

@kernel
def scaled(number):
    return number * FACTOR
""",
    "caller.py": """
from wordkiln.compute.kernels import kernel
from . import helper

@kernel
def answer(number):
    return helper.scaled(number) + 1
""",
}
SCRIPT = """
import sys
from numba.core import event
from numba.core.compiler import CompileResult
for name in {"_rebuild", "_reduce"} & set(sys.argv):
    delattr(CompileResult, name)
from toy import unrelated
from toy.caller import answer

class Pause(event.Listener):
    def on_start(self, _):
        if "pause-compiling" in sys.argv:
            print("compiling", flush=True)
            input()
    def on_end(self, _):
        pass

event.register("numba:compile", Pause())
if "pause-imported" in sys.argv:
    print("imported", flush=True)
    input()
print(answer(10), "compiled" if answer.stats.cache_misses else "loaded")
"""


@pytest.fixture
def start(tmp_path, unprivileged):
    for folder in ("toy", "cache", "temporary"):
        (tmp_path / folder).mkdir()
    for name, text in FILES.items():
        (tmp_path / "toy" / name).write_text(text)
    places = {"WORDKILN_CACHE": str(tmp_path / "cache"), "TMPDIR": str(tmp_path / "temporary")}
    processes = []

    def start(*arguments, **variables):
        process = subprocess.Popen(
            [*unprivileged, sys.executable, "-B", "-c", SCRIPT, *arguments],
            cwd=tmp_path,
            env=os.environ | places | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()


def outcome(process):
    return process.communicate(timeout=120)[0].strip()


def assert_warns_and_compiles(process, cause):
    warning, result = outcome(process).splitlines()
    assert warning.startswith("The cache of kernels failed") and cause in warning
    assert result == "21 compiled"


def release(process):
    process.stdin.write("\n")
    process.stdin.flush()


def test_an_edit_two_imports_away_compiles_again_and_an_unrelated_one_does_not(start, tmp_path):
    assert outcome(start()) == "21 compiled"
    (tmp_path / "toy/unrelated.py").write_text("CHANGED = True\n")
    assert outcome(start()) == "21 loaded"
    (tmp_path / "toy/constants.py").write_text("FACTOR = 3\n")
    assert outcome(start()) == "31 compiled"


def test_a_process_from_before_an_upgrade_leaves_no_stale_code(start, tmp_path):
    old = start("pause-imported")
    assert old.stdout.readline() == "imported\n"
    (tmp_path / "toy/constants.py").write_text("FACTOR = 3\n")
    release(old)
    assert outcome(old) == "21 compiled"
    assert outcome(start()) == "31 compiled"


def test_another_processor_gets_its_own_code(start):
    assert outcome(start()) == "21 compiled"
    assert outcome(start(NUMBA_CPU_NAME="generic")) == "21 compiled"
    assert outcome(start()) == "21 loaded"


def test_of_processes_that_start_together_one_compiles(start):
    processes = [start("pause-imported") for _ in range(4)]
    for process in processes:
        assert process.stdout.readline() == "imported\n"
    for process in processes:
        release(process)
    assert sorted(map(outcome, processes)) == ["21 compiled", "21 loaded", "21 loaded", "21 loaded"]


def test_a_process_that_dies_while_it_compiles_holds_up_no_other(start):
    dying = start("pause-compiling")
    assert dying.stdout.readline() == "compiling\n"
    waiting = start("pause-imported")
    assert waiting.stdout.readline() == "imported\n"
    release(waiting)
    dying.kill()
    assert outcome(waiting) == "21 compiled"


def test_a_damaged_kernel_is_replaced_and_a_long_unused_one_removed(start, tmp_path):
    assert outcome(start()) == "21 compiled"
    [kernel] = tmp_path.glob("cache/kernels-*/answer-*.kernel")
    kernel.write_bytes(kernel.read_bytes()[:-100])
    unused = kernel.with_name("old.kernel")
    unused.touch()
    os.utime(unused, (0, 0))
    assert_warns_and_compiles(start(), "is damaged")
    assert outcome(start()) == "21 loaded"
    assert not unused.exists()


def test_a_numba_that_saves_or_loads_in_another_way_only_costs_a_compilation(start):
    assert_warns_and_compiles(start("_reduce"), "_reduce")
    assert outcome(start()) == "21 compiled"
    assert_warns_and_compiles(start("_rebuild"), "_rebuild")


def test_with_a_read_only_installation_and_cache_kernels_are_kept_privately(start, tmp_path):
    for folder in ("toy", "cache"):
        (tmp_path / folder).chmod(0o555)
    assert [outcome(start()), outcome(start())] == ["21 compiled", "21 loaded"]
    [spare] = (tmp_path / "temporary").iterdir()
    assert spare.stat().st_mode & 0o777 == 0o700
    assert not list((tmp_path / "cache").iterdir())


def test_with_only_folders_that_others_can_write_kernels_are_not_kept(start, tmp_path):
    for name in (f"cache/kernels-{os.geteuid()}", f"temporary/wordkiln-cache-{os.geteuid()}"):
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(0o777)
    assert_warns_and_compiles(start(), "set WORDKILN_CACHE")
    assert not list(tmp_path.rglob("*.kernel"))


def test_a_users_own_numba_cache_is_left_as_it_is(tmp_path):
    (tmp_path / "own.py").write_text(
        "import wordkiln.models.training.step, numba\nnumba.njit(cache=True)(lambda: 1)()\n"
    )
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    subprocess.run([sys.executable, "own.py"], cwd=tmp_path, env=environment, check=True)
    assert list(tmp_path.glob("__pycache__/own.*.nbc"))
