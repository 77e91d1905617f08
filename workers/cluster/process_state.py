"""What a local cluster needs changed in its caller's process, for as long as any run there has one."""

import logging
import os
import resource
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec

from wordkiln.progress import FloodGate

START_SECONDS = 120
# Any value will do for PYTHONSAFEPATH, and this one tells ours from the user's.
SAFE_PATH = "wordkiln"
_DASK_SETTINGS = {
    # A parser cannot be spilled, so a worker that paused for memory would never wake.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    # Dask would give up on a worker that is slow to come back.
    "distributed.deploy.lost-worker-timeout": START_SECONDS,
    # At Dask's rates of 10 and 20 ms, these two take a few percent of every core.
    "distributed.worker.profile.interval": "100ms",
    "distributed.admin.tick.interval": "250ms",
    # The driver has threads, so it cannot fork. A fork server would be shared with the caller's program,
    # and would keep a hung worker alive after the driver's death.
    "distributed.worker.multiprocessing-method": "spawn",
    # Dask's value makes malloc return each block's scratch arrays to the system, to be faulted in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": "256000000",
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": "32000000",
}
# These log every failure of a socket, which can be thousands a second.
_NOISY_LOGGERS = ("asyncio", "tornado.application", "tornado.general")
_LINES_PER_MINUTE = 3

_lock = threading.Lock()
_changes = ExitStack()
_clusters = 0


@contextmanager
def prepared_for_a_cluster() -> Iterator[None]:
    """Runs on threads may end in any order, so the first makes the changes and the last undoes them."""
    import dask
    from distributed.utils import silence_logging_cmgr

    global _clusters
    with _lock:
        if not _clusters:
            _changes.enter_context(dask.config.set(_DASK_SETTINGS))
            _changes.enter_context(silence_logging_cmgr(logging.CRITICAL))
            _changes.enter_context(_workers_environment())
            _changes.enter_context(_main_module_hidden())
            _changes.enter_context(_floods_stopped())
            _changes.callback(
                resource.setrlimit, resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)
            )
        _clusters += 1
    try:
        yield
    finally:
        with _lock:
            _clusters -= 1
            if not _clusters:
                _changes.close()


@contextmanager
def _workers_environment() -> Iterator[None]:
    """Workers inherit the driver's variables. A nanny adds some, such as BLAS's threads, and leaves them."""
    import dask

    names = [*dask.config.get("distributed.nanny.pre-spawn-environ"), "PYTHONHASHSEED", "__DASK_PARENT_PID"]
    before = {name: os.environ.get(name) for name in (*names, "PYTHONSAFEPATH")}
    # A spawned process would take a file such as `random.py` in the working folder for Python's own module.
    os.environ.setdefault("PYTHONSAFEPATH", SAFE_PATH)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """multiprocessing runs the caller's script again in each child, unless its module is named `__main__`."""
    main = sys.modules["__main__"]
    spec = getattr(main, "__spec__", None)
    main.__spec__ = ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec


@contextmanager
def _floods_stopped() -> Iterator[None]:
    gate = FloodGate(_LINES_PER_MINUTE)
    with ExitStack() as stack:
        for logger in map(logging.getLogger, _NOISY_LOGGERS):
            logger.addFilter(gate)
            stack.callback(logger.removeFilter, gate)
        yield
