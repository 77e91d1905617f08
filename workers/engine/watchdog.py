"""Ends a worker whose job has hung. Dask cannot stop a task, but its nanny starts the worker again."""

import faulthandler
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordkiln.progress import logging_to

_lock = threading.Lock()
# By thread, when its job must next show life, and the log for its traceback. There is one timer a process.
_deadlines: dict[int, tuple[float, int]] = {}


@contextmanager
def watched(seconds: float, log: Path) -> Iterator[None]:
    """What the job logs goes to the run's `log`, as does its traceback if it hangs."""
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    with _lock:
        _deadlines[threading.get_ident()] = time.monotonic() + seconds, descriptor
    try:
        allow(seconds)
        with logging_to(log):
            yield
    finally:
        with _lock:
            del _deadlines[threading.get_ident()]
            _set_timer()
        os.close(descriptor)


def allow(seconds: float) -> None:
    """Give this thread's job, if it is watched, this long from now."""
    with _lock:
        if current := _deadlines.get(threading.get_ident()):
            _deadlines[threading.get_ident()] = time.monotonic() + seconds, current[1]
            _set_timer()


def _set_timer() -> None:
    if not _deadlines:
        faulthandler.cancel_dump_traceback_later()
        return
    deadline, log = min(_deadlines.values())
    # This timer is in C, so it fires even if the job holds the GIL.
    faulthandler.dump_traceback_later(max(deadline - time.monotonic(), 0.001), exit=True, file=log)
