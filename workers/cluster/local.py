"""A Dask cluster of this machine's processes, on loopback, whose workers are replaced when they are lost."""

import ctypes
import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any
from weakref import WeakSet

from wordkiln.compute.garbage import collect_seldom
from wordkiln.compute.without_torch import import_thinc_without_torch
from wordkiln.errors import WorkerError

from .process_state import SAFE_PATH, START_SECONDS

_LOOPBACK = "127.0.0.1"
_PR_SET_PDEATHSIG = 1
_DISMISSAL_SECONDS = 3
_MAX_FAILED_STARTS = 10
# `catch_warnings` is not safe on two threads at once.
_starting = threading.Lock()


class LocalWorkers:
    def __init__(self, cluster: Any, nannies: Iterable[Any]) -> None:
        """`nannies` has those that are still starting too, which the cluster does not list."""
        self.cluster, self._nannies = cluster, nannies
        self._failed_starts = 0

    def keep(self, count: int) -> None:
        """Start workers up to `count`. A nanny restarts its worker, unless that died while starting."""
        nannies = dict(self.cluster.workers)
        lost = [name for name, nanny in nannies.items() if nanny.status.name in ("closed", "failed")]
        for name in lost:
            self.cluster.workers.pop(name, None)
        self._failed_starts = self._failed_starts + len(lost) if len(lost) == len(nannies) else 0
        if self._failed_starts > _MAX_FAILED_STARTS * count:
            raise WorkerError(
                "Local workers die as they start. Check the free memory and the process limits."
            )
        if len(self.cluster.workers) < count:
            self.cluster.scale(count)

    def dismiss(self) -> None:
        """End the workers at once. They hold nothing of value, and a busy or hung one would not obey."""
        self.cluster.scale(0)
        deadline = time.monotonic() + _DISMISSAL_SECONDS
        while time.monotonic() < deadline and self.cluster.sync(self._kill_all):
            time.sleep(0.01)

    async def _kill_all(self) -> bool:
        """Runs on the nannies' own loop, and says whether any is still open."""
        still_open = [nanny for nanny in self._nannies if nanny.status.name not in ("closed", "failed")]
        for nanny in still_open:
            if nanny.status.name == "running":
                nanny.close_gracefully()
            if nanny.pid:
                with suppress(ProcessLookupError):
                    os.kill(nanny.pid, signal.SIGKILL)
        return bool(still_open)


@contextmanager
def local_cluster(dashboard: str, memory_limit: int, silence_seconds: float) -> Iterator[LocalWorkers]:
    """A scheduler with no workers yet. One that is silent for `silence_seconds` is started again.

    The process must be `prepared_for_a_cluster`.
    """
    from distributed import LocalCluster, Nanny

    from .tls import LocalSecurity

    nannies: WeakSet[Nanny] = WeakSet()

    class ListedNanny(Nanny):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            # A worker's own plots would have it import Bokeh, which doubles its start.
            super().__init__(*arguments, **options | {"dashboard": False, "silence_logs": logging.CRITICAL})
            nannies.add(self)

    # It may tell of a dismissed worker's closed connection after the cluster has stopped silencing it.
    logging.getLogger("distributed.batched").setLevel(logging.WARNING)
    # Starting the tracker unblocks Ctrl-C, so it must not happen in the cluster's threads.
    resource_tracker.ensure_running()
    with _starting, warnings.catch_warnings(), _deaf_to_ctrl_c():
        # A busy port becomes a free one, and the real URL is printed.
        warnings.filterwarnings("ignore", "Port .* is already in use")
        cluster = LocalCluster(
            n_workers=0,
            threads_per_worker=1,
            processes=True,
            worker_class=ListedNanny,
            memory_limit=memory_limit,
            host=_LOOPBACK,
            security=LocalSecurity.temporary(),  # type: ignore[no-untyped-call]
            dashboard_address=dashboard,
            worker_dashboard_address=f"{_LOOPBACK}:0",
            # The cluster would restore the level as it closes, even while another is open.
            silence_logs=False,
            # The driver does the retrying, so that it can count and log it.
            scheduler_kwargs={"allowed_failures": 0, "worker_ttl": silence_seconds},
            death_timeout=START_SECONDS,
            preload=[__name__],
        )
    with cluster:
        workers = LocalWorkers(cluster, nannies)
        try:
            yield workers
        finally:
            workers.dismiss()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Ctrl-C reaches the whole process group, but stopping the workers is the driver's job.

    Threads and processes that are started here inherit the blocked signal, and pass it on.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def dask_setup(worker: object) -> None:
    """Dask calls this in each worker. Its own watch on the driver needs the GIL, which a hung job holds."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # A parser's command may be a script that imports from its own folder.
    if os.environ.get("PYTHONSAFEPATH") == SAFE_PATH:
        del os.environ["PYTHONSAFEPATH"]
    import_thinc_without_torch()
    collect_seldom()
