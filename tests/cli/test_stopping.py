"""An interrupt always stops the command, and says how to go on."""

import subprocess
import sys

import pytest

PROGRAM = """
import contextlib, signal, time
from wordkiln.cli.stopping import stoppable

class Finalizer:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def swallow():
    with contextlib.suppress(BaseException):
        signal.raise_signal(signal.SIGTERM)

def turn_into_an_error():
    swallow()
    raise TypeError("not a path")

def be_slow_to_stop():
    try:
        signal.raise_signal(signal.SIGTERM)
    finally:
        time.sleep(60)

with stoppable(lambda: ["resume", "run"], {seconds}):
    try:
        {library}()
        time.sleep(60)
    finally:
        # Long enough for a reminder to come.
        time.sleep(0.15)
        print("tidied up")
"""


@pytest.mark.parametrize(
    ("library", "seconds", "printed"),
    [
        ("Finalizer", 30, "tidied up\n"),
        ("swallow", 30, "tidied up\n"),
        ("turn_into_an_error", 30, "tidied up\n"),
        ("be_slow_to_stop", 0.1, ""),
    ],
)
def test_an_interrupt_stops_the_command_whatever_a_library_does_with_it(library, seconds, printed):
    program = PROGRAM.format(library=library, seconds=seconds)
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (130, printed)
    assert ended.stderr == "Interrupted. To go on: wordkiln resume run\n"
