"""What the benchmarks share."""

import compileall
import os
import platform
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from multiprocessing.connection import wait
from pathlib import Path

import psutil

COMMAND = Path(sys.executable).with_name("wordkiln")


@dataclass(frozen=True)
class Cost:
    seconds: float
    # The most that any one process of the command held.
    peak_megabytes: float
    output: str = ""


def timed(*arguments: object, quiet: bool = False) -> Cost:
    """Run a command to its end, start-up included."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, arguments)), stdout=output, stderr=errors if quiet else None)
        # Readable as soon as the process ends.
        with os.fdopen(os.pidfd_open(process.pid)) as ended:
            while not wait([ended], 0.05):
                with suppress(psutil.Error, OSError):
                    peak = max(peak, *map(_high_water, [process, *process.children(recursive=True)]))
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        if process.wait():
            sys.exit(f"{arguments} failed\n{errors.read()}")
        return Cost(seconds, peak / 1e6, output.read())


def compile_package() -> None:
    """Write wordkiln's bytecode, as installing does. A checkout may lack it, and then starts more slowly."""
    [package] = find_spec("wordkiln").submodule_search_locations
    # Three of its folders are links, which compileall does not follow.
    for folder in (Path(package), *filter(Path.is_symlink, Path(package).iterdir())):
        compileall.compile_dir(folder, quiet=1)


def flags_of(options: Mapping[str, object]) -> list[object]:
    """The command line's form of the API's keywords."""
    flags: list[object] = []
    for name, values in options.items():
        flag = "--" + name.replace("_", "-")
        for value in values if isinstance(values, list) else [values]:
            flags += [flag] if value is True else [flag, value]
    return flags


def print_row(*cells: object) -> None:
    """Of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def describe_machine() -> None:
    blas = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")}
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {blas}")


def _high_water(process: psutil.Process) -> int:
    """Linux's own record of the peak, which sampling could miss."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM")), 0)
