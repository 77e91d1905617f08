"""A job is one shard's work: a function from files to files, keyed by a fingerprint."""

import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from wordkiln.formats import atomic
from wordkiln.formats.records import JobRecord, Quarantined, output_checksum
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import Advance, Listener

from ..state.lock import process_name
from . import watchdog

# Imports, models and compilation are slow the first time, and say nothing of a hang.
LOADING_SECONDS = 600
_Tool = TypeVar("_Tool")
_thread = threading.local()


@dataclass(frozen=True)
class Outcome:
    files: list[Path]
    counts: Mapping[str, int] = field(default_factory=dict)
    # A line for the log. The same line from many jobs is logged once.
    remark: str = ""
    quarantined: Sequence[Quarantined] = ()


class Result(NamedTuple):
    record: JobRecord
    remark: str
    quarantined: Sequence[Quarantined]
    # Those of the other jobs that came in the same task.
    bundled: Sequence["Result"] = ()


class Surroundings(NamedTuple):
    """What a running job may ask of whoever runs it."""

    time_limit: float
    on_progress: Listener
    memory_limit: int | None = None


surroundings: ContextVar[Surroundings] = ContextVar("surroundings")


@dataclass(frozen=True)
class Job:
    name: str
    # Of all that decides its files. A job that has none is never reused.
    fingerprint: str | None
    work: Callable[[], Outcome]

    @property
    def names(self) -> list[str]:
        """Those that the ledger has for it."""
        return [self.name]

    def perform(self, root: Path, given: Surroundings) -> Result:
        started = time.monotonic()
        surroundings.set(given)
        outcome = self.work()
        files = {path.relative_to(root).as_posix(): output_checksum(path) for path in outcome.files}
        counts = {name: int(count) for name, count in outcome.counts.items() if count}
        record = JobRecord(self.name, self.fingerprint or "", time.monotonic() - started, counts, files)
        return Result(record, outcome.remark, outcome.quarantined)


# A task that lacks only the path to write. One that has nothing more to report returns None.
Writer = Callable[[Path], Outcome | None]


def file_jobs(prefix: str, key: str, writers: Sequence[Writer], paths: Sequence[Path]) -> list[Job]:
    """Make a job of each writer and its path, named after that file."""
    return [
        Job(prefix + path.stem, key, partial(_write, writer, path))
        for writer, path in zip(writers, paths, strict=True)
    ]


def _write(writer: Writer, path: Path) -> Outcome:
    return writer(path) or Outcome([path])


class JobContext(NamedTuple):
    """What a worker gets with each job."""

    folder: RunFolder
    lease: Path
    time_limit: float
    driver: str
    # On a user's cluster, a file that exists from the job's start to its end, and so shows if it never ended.
    marker: Path | None = None


class WorkerLost(Exception):
    """The job had begun on a worker that then died."""


def perform_on_worker(job: Job, context: JobContext) -> Result:
    from distributed import get_worker

    worker: Any = get_worker()

    def on_progress(advance: Advance) -> None:
        worker.log_event(context.lease.name, [job.name, *advance])

    with ExitStack() as stack:
        stack.callback(atomic.lease.reset, atomic.lease.set(context.lease))
        atomic.require_lease()
        if context.marker:
            # The scheduler may send a dead worker's task to another unasked, and would not tell the driver.
            if context.marker.exists():
                raise WorkerLost
            context.marker.touch()
            stack.callback(atomic.remove, context.marker)
        # A worker on a thread of the user's own process must not end it.
        if process_name() != context.driver:
            stack.enter_context(watchdog.watched(context.time_limit, context.folder.log))
        # The cluster's parallelism is one job a core. One thread also keeps BLAS results repeatable.
        stack.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        given = Surroundings(context.time_limit, on_progress, worker.memory_manager.memory_limit)
        return job.perform(context.folder.root, given)


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes milliseconds, and only an import, which adds to the `modules`, can bring another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def loaded(key: str, load: Callable[[], _Tool]) -> _Tool:
    """Keep the tool that this thread's last job used, since the next job is likely to need it too."""
    if getattr(_thread, "key", None) != key:
        unload()
        watchdog.allow(LOADING_SECONDS)
        _thread.tool = load()
        _thread.key = key
        watchdog.allow(surroundings.get().time_limit)
    tool: _Tool = _thread.tool
    return tool


def unload() -> None:
    _thread.key = _thread.tool = None
