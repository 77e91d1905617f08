"""The Dask cluster of a run: local processes on loopback, or the user's own scheduler."""

import logging
import os
import signal
import sys
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from typing import TYPE_CHECKING, Any

from wordkiln.errors import SettingsError, WorkerError
from wordkiln.progress import log

if TYPE_CHECKING:
    from distributed import Client

DEFAULT_DASHBOARD = "127.0.0.1:8787"
_LOOPBACK = "127.0.0.1"
# What a worker needs with the largest standard parser loaded.
_WORKER_BYTES = 1_500_000_000
_DASK_SETTINGS = {
    # A parser cannot be spilled, so a worker that paused for memory would never wake.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    # Dask's value makes malloc return each block's scratch arrays to the system, to be faulted in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 256_000_000,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 32_000_000,
}


@dataclass(frozen=True)
class ClusterOptions:
    workers: int | None = None
    scheduler: str | None = None
    dashboard: str = DEFAULT_DASHBOARD

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise SettingsError(f"workers = {self.workers}: give 1 or more.")
        if self.workers and self.scheduler:
            raise SettingsError("--workers starts local workers and --scheduler uses yours. Give only one.")


class Cluster:
    """Starts when the first task needs it, so that a run with nothing left to do starts none."""

    def __init__(self, options: ClusterOptions, stack: ExitStack, on_start: Callable[[str], None]) -> None:
        self._options, self._stack, self._on_start = options, stack, on_start
        self._warm_ups: list[Any] = []

    @property
    def slots(self) -> int:
        return max(sum(self.client.nthreads().values()), 1)

    def warm_up(self, prepare: Callable[[], None]) -> None:
        """Have every worker prepare now, side by side, instead of each at its first job."""
        for worker in self.client.nthreads():
            key = f"start-{uuid.uuid4().hex[:8]}"
            self._warm_ups.append(
                self.client.submit(prepare, key=key, workers=[worker], allow_other_workers=True)
            )

    @cached_property
    def client(self) -> "Client":
        from distributed import Client

        target = self._options.scheduler or self._stack.enter_context(_local_cluster(self._options))
        try:
            client: Client = self._stack.enter_context(Client(target, set_as_default=False))
        except (OSError, ValueError) as error:
            raise WorkerError(f"{target}: no Dask scheduler answers there ({error}).") from error
        log.info("Dask dashboard: %s", client.dashboard_link)
        self._on_start(client.dashboard_link)
        return client


def usable_cores() -> int:
    """The cores that affinity and container limits leave to this process."""
    from dask.system import CPU_COUNT

    return int(CPU_COUNT)


@contextmanager
def _local_cluster(options: ClusterOptions) -> Iterator[Any]:
    import dask
    from distributed import LocalCluster
    from distributed.system import MEMORY_LIMIT

    workers = options.workers or max(min(usable_cores(), MEMORY_LIMIT // _WORKER_BYTES), 1)
    host, _, port = options.dashboard.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise SettingsError(f"dashboard = {options.dashboard!r}: give PORT or HOST:PORT.")
    with dask.config.set(_DASK_SETTINGS), _caller_left_alone():
        with warnings.catch_warnings(), _children_deaf_to_ctrl_c():
            # A busy port becomes a free one, and the real URL is printed.
            warnings.filterwarnings("ignore", "Port .* is already in use")
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                processes=True,
                memory_limit=MEMORY_LIMIT // workers,
                host=_LOOPBACK,
                dashboard_address=f"{host or _LOOPBACK}:{port}",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                silence_logs=logging.CRITICAL,
            )
        with cluster:
            yield cluster


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """Ctrl-C reaches the whole process group, but stopping the workers is the driver's job.

    Threads started here inherit the blocked signal, and so do the workers that they start or restart.
    """
    # Starting the tracker unblocks the signal, so it must not happen in those threads.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _caller_left_alone() -> Iterator[None]:
    """Keep workers from running the caller's script again, and Dask's variables out of its environment."""
    main = sys.modules["__main__"]
    spec, environment = getattr(main, "__spec__", None), dict(os.environ)
    # multiprocessing imports the main module in each child, unless it is named `__main__`.
    main.__spec__ = ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
