"""What this process may use of its machine.

Dask reads only the top of the cgroup tree, and so misses the limits of a systemd unit or a Slurm job.
"""

import math
import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
# By `ulimit`'s flag. These count memory that is only reserved, such as each thread's stack.
_MEMORY_ULIMITS = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _own_cgroups("cpu"):
        # Version 2 has both numbers in one file. No limit is "max" there, and -1 in version 1.
        numbers = _numbers(group / "cpu.max") or _numbers(
            group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"
        )
        if len(numbers) == 2 and numbers[0] > 0:
            quota, period = numbers
            cores = min(cores, math.ceil(quota / period))
    return cores


def total_memory() -> int:
    limits = [
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        resource.getrlimit(resource.RLIMIT_RSS)[1],
    ]
    for group in _own_cgroups("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers(group / name)
    return min(limit for limit in limits if limit > 0)


def free_memory() -> int:
    import psutil

    return int(min(total_memory() - psutil.Process().memory_info().rss, psutil.virtual_memory().available))


def memory_of_children() -> int:
    """What this process's descendants hold, apart from the pages that they share."""
    import psutil

    held = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            memory = child.memory_info()
            held += memory.rss - getattr(memory, "shared", 0)
    return held


def memory_ulimits() -> dict[str, int]:
    """The limits on this process's memory that are set, by `ulimit`'s flag and in its kilobytes."""
    limits = {flag: resource.getrlimit(kind)[0] for flag, kind in _MEMORY_ULIMITS.items()}
    return {flag: limit // 1024 for flag, limit in limits.items() if limit != resource.RLIM_INFINITY}


def raise_open_file_limit() -> int:
    """Lift the soft limit, which is only a default, to the hard one. Returns the limit in force."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS refuses an infinite limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if hard > 0 else 10_240, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def _own_cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of all above it, whose limits bind it too."""
    try:
        lines = Path("/proc/self/cgroup").read_text(encoding="utf-8").splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        # Version 2 has one tree for all controllers, and names none.
        if controllers and controller not in controllers.split(","):
            continue
        top = _CGROUPS / controller if controllers else _CGROUPS
        group = Path(name.lstrip("/"))
        yield from (top / level for level in (group, *group.parents))


def _numbers(*paths: Path) -> list[int]:
    try:
        return [int(word) for path in paths for word in path.read_text(encoding="ascii").split()]
    except (OSError, ValueError):
        return []
