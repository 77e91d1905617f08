"""The Dask cluster of a run: local processes, or those of the user's workers that pass their checks."""

import math
import shlex
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from wordkiln.compute.machine import memory_ulimits, usable_cores
from wordkiln.errors import SettingsError, WorkerError
from wordkiln.formats.atomic import published
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import log

from . import preflight
from .local import LocalWorkers, local_cluster
from .process_state import prepared_for_a_cluster
from .remote import RemoteWorkers
from .sizing import Pool, require_room_for_a_driver, size_pool

if TYPE_CHECKING:
    from distributed import Client

DEFAULT_DASHBOARD = "127.0.0.1:8787"
_MIN_WORKER_BYTES = 300_000_000

_SECONDS_BETWEEN_ROSTERS = 0.5


@dataclass(frozen=True)
class ClusterOptions:
    workers: int | None = None
    scheduler: str | None = None
    # None leaves a run the address that it had, and otherwise means the default.
    dashboard: str | None = None
    worker_memory: str | None = None
    profile: bool = False
    # For training.
    threads: int | None = None

    def __post_init__(self) -> None:
        for name, count in {"workers": self.workers, "threads": self.threads}.items():
            if count is not None and count < 1:
                raise SettingsError(f"{name} = {count}: give 1 or more.")
        if self.scheduler and (self.workers or self.worker_memory):
            raise SettingsError(
                "--workers and --worker-memory are for local workers, not for a --scheduler's."
            )
        port = self.dashboard_address[1]
        if not port.isdecimal() or int(port) > 65535:
            raise SettingsError(f"dashboard = {self.dashboard!r}: give PORT or HOST:PORT.")
        if self.worker_memory and self.worker_bytes < _MIN_WORKER_BYTES:
            raise SettingsError(f"worker_memory = {self.worker_memory!r}: give 300MB or more, such as 4GB.")

    @property
    def dashboard_address(self) -> tuple[str, str]:
        host, _, port = (DEFAULT_DASHBOARD if self.dashboard is None else self.dashboard).rpartition(":")
        return host or "127.0.0.1", port

    @property
    def local_threads(self) -> int:
        """For training in the driver."""
        return min(self.threads or self.workers or usable_cores(), usable_cores())

    @property
    def resume_flags(self) -> list[str]:
        """What `resume` needs in order to work as this command does. The run keeps its dashboard."""
        flags = {
            "--workers": self.workers,
            "--threads": self.threads,
            "--scheduler": self.scheduler,
            "--worker-memory": self.worker_memory,
        }
        return [part for flag, value in flags.items() if value for part in (flag, str(value))]

    @property
    def worker_bytes(self) -> int:
        from dask.utils import parse_bytes

        try:
            return parse_bytes(self.worker_memory or 0)
        except ValueError:
            return 0


def resume_command(folder: Path | str, flags: Sequence[str]) -> str:
    return shlex.join(["wordkiln", "resume", str(folder), *flags])


class Cluster:
    """Starts when the first job needs it, so that a run with nothing left to do starts none."""

    def __init__(
        self, options: ClusterOptions, needs: preflight.Needs, time_limit: float, stack: ExitStack
    ) -> None:
        require_room_for_a_driver()
        self.options, self.needs, self.time_limit = options, needs, time_limit
        self._stack = stack
        self._local: LocalWorkers | None = None
        self._pool: Pool | None = None
        self._local_size = 1
        self._remote: RemoteWorkers | None = None
        self._roster: dict[str, int] = {}
        self._roster_at = 0.0

    @property
    def has_started(self) -> bool:
        return "client" in vars(self)

    @cached_property
    def client(self) -> "Client":
        from distributed import Client

        target = self.options.scheduler or self._start_local().cluster
        try:
            client: Client = self._stack.enter_context(Client(target, set_as_default=False))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise WorkerError(
                f"{target}: no Dask scheduler answers there ({error.__cause__ or error}).\n"
                "Check the address and, for tls://, the certificates in Dask's settings."
            ) from error
        if self.options.scheduler:
            preflight.check_scheduler(client)
            self._remote = RemoteWorkers(client, self.needs, self.time_limit)
        if self.options.profile:
            self._stack.enter_context(_profiled(client, RunFolder(self.needs.lease.parent)))
        return client

    def expect(self, jobs: int) -> None:
        """Say how many jobs are left. No more local workers start than there is work for."""
        if not self.has_started:
            return
        if self._remote:
            with self._scheduler_in_reach():
                self._remote.expect(jobs)
        elif self._pool:
            self._local_size = max(self._local_size, min(jobs, self._pool.most_workers))

    def roster(self) -> dict[str, int]:
        """The threads of each worker that may take jobs, by address. It is empty while there is none."""
        client = self.client
        if self._local:
            self._local.keep(self._local_size)
        if not self._roster or time.monotonic() - self._roster_at > _SECONDS_BETWEEN_ROSTERS:
            with self._scheduler_in_reach():
                self._roster = self._remote.roster() if self._remote else client.nthreads()
            self._roster_at = time.monotonic()
        return self._roster

    @property
    def slots(self) -> int:
        """How many jobs run at once. Local workers count while they are still starting."""
        threads = sum(self.roster().values())
        return self._local_size if self._local else threads

    @property
    def cores(self) -> int:
        """How many jobs can be at work at once when there are enough. It starts and asks nothing."""
        if self.options.scheduler:
            return max(sum(self._roster.values()), 1)
        most = self._pool.most_workers if self._pool else self.options.workers
        return min(most or usable_cores(), usable_cores())

    @property
    def dashboard_port(self) -> int | None:
        """That of a local cluster, which takes a free one if its own is busy."""
        ports = self.client.scheduler_info().get("services", {}) if self._local else {}
        return cast(int | None, ports.get("dashboard"))

    def is_connected(self, address: str) -> bool:
        """Whether the last roster found this worker of the user's cluster, able to take jobs or not."""
        return self._remote is not None and address in self._remote.details

    def memory_per_job(self, jobs: int) -> float:
        """What each of the user's workers has for a thread, beyond its own needs. It waits for one."""
        if not self.roster():
            log.info("Waiting for workers to join.")
        while not (roster := self.roster()):
            self.expect(jobs)
            time.sleep(_SECONDS_BETWEEN_ROSTERS)
        assert self._remote
        limits = {address: self._remote.details[address]["memory_limit"] or math.inf for address in roster}
        return float(min((0.8 * limits[at] - _MIN_WORKER_BYTES) / threads for at, threads in roster.items()))

    def dismiss_workers(self) -> None:
        """Free the local workers' memory for training. A profile is read from live workers, though."""
        if self._local and not self.options.profile:
            self._local.dismiss()
            self._roster, self._local_size = {}, 1

    @property
    def remedy_for_deaths(self) -> str:
        if self._pool is None:
            return "Give the workers more memory, or a higher --time-limit."
        if limits := memory_ulimits():
            return f"Try a higher `ulimit {' '.join(limits)}`, or a higher --time-limit."
        limit = f"Each worker may use {self._pool.bytes_per_worker / 1e9:.1f} GB."
        if self.options.worker_memory:
            return f"{limit} Try a higher --worker-memory or --time-limit."
        return f"{limit} Try fewer --workers, so that each has more, or a higher --time-limit."

    def _start_local(self) -> LocalWorkers:
        self._stack.enter_context(prepared_for_a_cluster())
        self._pool = size_pool(self.options.workers, self.options.worker_bytes, self.needs.comfortable_bytes)
        if self._pool.shortage:
            log.info("%s", self._pool.shortage)
        # Dask looks once in each such span, so it acts within two.
        silence = self.time_limit / 2
        address = ":".join(self.options.dashboard_address)
        self._local = self._stack.enter_context(local_cluster(address, self._pool.bytes_per_worker, silence))
        return self._local

    @contextmanager
    def _scheduler_in_reach(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, AttributeError, CancelledError) as error:
            if self.options.scheduler:
                problem = f"{self.options.scheduler}: the scheduler is gone. Resume when it is back."
            else:
                problem = f"The local cluster has failed ({error}). Finished work is kept, so resume."
            raise WorkerError(problem) from error


@contextmanager
def _profiled(client: "Client", folder: RunFolder) -> Iterator[None]:
    from distributed import performance_report

    # Inline, so that the page opens without a network.
    with (
        published(folder.profile) as draft,
        client.as_current(),
        performance_report(str(draft), mode="inline"),
    ):
        yield
    log.info("Dask's performance report: %s", folder.profile)
