"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = Path(sys.executable).with_name("wordkiln")


@dataclass(frozen=True)
class Cost:
    seconds: float
    # The most that any one process of the command held.
    peak_megabytes: float


def timed(*arguments: object, quiet: bool = False) -> Cost:
    """Run a command to its end, start-up included."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, arguments)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL if quiet else None
    )
    while process.poll() is None:
        try:
            peak = max(
                peak, *(_high_water(member) for member in [process, *process.children(recursive=True)])
            )
        except (psutil.Error, OSError):
            continue
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{arguments[:2]} failed")
    return Cost(time.perf_counter() - started, peak / 1e6)


def describe_machine() -> None:
    blas = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")}
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {blas}")


def _high_water(process: psutil.Process) -> int:
    """Linux's own record of the peak, which sampling could miss."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM")), 0)
