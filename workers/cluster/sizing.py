"""How many local workers a machine has room for."""

from typing import NamedTuple

from wordkiln.compute import machine
from wordkiln.errors import WorkerError

# What a worker is given by default: enough for the largest standard parser.
_AMPLE_BYTES = 1_500_000_000
# The driver holds each worker's pipes and sockets: 11 when all is quiet, and more while one is replaced.
_FILES_PER_WORKER = 14
_DRIVERS_OWN_FILES = 48
# In kilobytes, what the driver of a small run reserves.
_LEAST_ULIMITS = {"-v": 3_000_000, "-d": 1_000_000}


class Pool(NamedTuple):
    most_workers: int
    bytes_per_worker: int
    # Why there are fewer workers than were asked for, or than there are cores, if there are.
    shortage: str


def require_room_for_a_driver() -> None:
    """Refuse at once, since libraries that cannot reserve memory abort or hang as often as they raise."""
    for flag, limit in machine.memory_ulimits().items():
        if limit < (least := _LEAST_ULIMITS[flag]):
            raise WorkerError(
                f"`ulimit {flag} {limit}` leaves too little memory. Raise it to {least} or more."
            )


def size_pool(asked: int | None, worker_bytes: int, least_bytes: int) -> Pool:
    """`worker_bytes` is the user's limit, or 0. `least_bytes` is what the run's jobs cannot do without."""
    wanted, memory = asked or machine.usable_cores(), machine.total_memory()
    share = worker_bytes or (least_bytes if asked else _AMPLE_BYTES)
    open_files = machine.raise_open_file_limit()
    room = {
        f"each needs {share / 1e9:.1f} GB of the {memory / 1e9:.1f} GB of memory": max(memory // share, 1),
        f"only {open_files} files may be open (ulimit -Hn)": (open_files - _DRIVERS_OWN_FILES)
        // _FILES_PER_WORKER,
    }
    tightest = min(room, key=room.__getitem__)
    if room[tightest] < 1:
        least = _DRIVERS_OWN_FILES + _FILES_PER_WORKER
        raise WorkerError(f"No worker can start, since {tightest}. Raise that to {least} or more.")
    workers = min(wanted, room[tightest])
    shortage = f"Using at most {workers} of {wanted} workers, since {tightest}." if workers < wanted else ""
    return Pool(workers, worker_bytes or memory // workers, shortage)
