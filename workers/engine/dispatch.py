"""Keeps the cluster supplied with jobs, and sends a job again when its worker dies, hangs or leaves."""

import queue
import uuid
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wordkiln.errors import WordkilnError, WorkerError, is_disk_full
from wordkiln.formats.atomic import draft_beside, remove
from wordkiln.progress import log

from .driver import Driver
from .jobs import Job, JobContext, Result, WorkerLost, perform_on_worker

# Enough that no worker waits for the driver, and few enough that blocks of text do not pile up.
_JOBS_PER_SLOT = 2
_TICK_SECONDS = 0.25
# A dead worker takes its waiting jobs with it, so a job is blamed only for failures while it runs alone.
_FAILURES_IN_COMPANY, _FAILURES_ALONE = 4, 2


class _Attempt(NamedTuple):
    job: Job
    # On a user's cluster: the workers that may take it, and the file that shows that one has.
    workers: Sequence[str] = ()
    marker: Path | None = None


class Dispatch:
    def __init__(
        self, stage: str, driver: Driver, context: JobContext, *, is_paced: bool, is_long: bool
    ) -> None:
        """Jobs that are `is_paced` keep to the time limit step by step. Others get longer at each retry."""
        from distributed import as_completed

        self._stage, self._driver, self._context = stage, driver, context
        self._cluster, self._ledger = driver.cluster, driver.ledger
        self._is_paced = is_paced
        # A model must not wait behind another while a worker is free.
        self._jobs_per_slot = 1 if is_long else _JOBS_PER_SLOT
        self._finished = as_completed(loop=driver.cluster.client.loop, with_results=True, raise_errors=False)
        self._running: dict[Any, _Attempt] = {}
        self._again: deque[Job] = deque()
        self._failures: Counter[str] = Counter()
        self._is_waiting = False

    def results(self, jobs: Iterable[Job]) -> Iterator[list[Result]]:
        """The results that have come since the last, a few times a second at least.

        The busier the cluster, the more of them share one write of the ledger.
        """
        fresh = iter(jobs)
        try:
            while self._top_up(fresh):
                ended = [(self._take_back(f), value) for f, value in self._ended() if f in self._running]
                yield [value for _, value in ended if isinstance(value, Result)]
                for job, value in ended:
                    if not isinstance(value, Result):
                        self._failed(job, value[1] if isinstance(value, tuple) else value)
        finally:
            for future in self._running:
                future.release()

    def _ended(self) -> Iterator[tuple[Any, Any]]:
        with suppress(queue.Empty):
            yield self._finished.queue.get(timeout=_TICK_SECONDS)
            while True:
                yield self._finished.queue.get_nowait()

    def _top_up(self, fresh: Iterator[Job]) -> bool:
        """Submit what there is room for, and say whether any work is left."""
        roster, slots = self._cluster.roster(), self._cluster.slots
        self._take_back_stranded(roster)
        begun: list[str] = []
        # With no worker, one job is still drawn, to learn whether there is anything to wait for.
        while len(self._running) < max(self._jobs_per_slot * slots, 1):
            job = self._again.popleft() if self._again else next(fresh, None)
            if job is None:
                break
            company = [attempt.job for attempt in self._running.values()]
            needs_solitude = any(map(self._is_suspect, [job, *company]))
            if not slots or (self._running and needs_solitude):
                self._again.appendleft(job)
                break
            self._submit(job, roster)
            begun += job.names
        self._ledger.begin_attempts(self._stage, begun)
        if self._again and not slots and not self._is_waiting:
            log.info("%s: waiting for workers to join.", self._stage)
        self._is_waiting = not slots
        return bool(self._running or self._again)

    def _take_back_stranded(self, roster: dict[str, int]) -> None:
        """A task may run only on the workers that were on the roster when it was submitted."""
        for future, attempt in list(self._running.items()):
            if attempt.marker is None or future.done():
                continue
            gone = [address for address in attempt.workers if not self._cluster.is_connected(address)]
            has_begun = attempt.marker.exists()
            if has_begun and len(gone) == len(attempt.workers):
                self._take_back(future)
                self._failed(attempt.job, WorkerLost())
            elif not has_begun and self._may_wait_for_ever(attempt, roster):
                self._take_back(future)
                self._again.append(attempt.job)

    def _may_wait_for_ever(self, attempt: _Attempt, roster: dict[str, int]) -> bool:
        """Its workers have all left, or it may be queued on one that has paused."""
        unavailable = [address for address in attempt.workers if address not in roster]
        return len(unavailable) == len(attempt.workers) or any(map(self._cluster.is_connected, unavailable))

    def _take_back(self, future: Any) -> Job:
        attempt = self._running.pop(future)
        future.release()
        if attempt.marker:
            remove(attempt.marker)
        return attempt.job

    def _submit(self, job: Job, roster: dict[str, int]) -> None:
        # The dashboard groups by the first word. The last keeps runs that share a cluster apart.
        key = f"{self._stage}-{self._failures[job.name] + 1}-{job.name}-{uuid.uuid4().hex[:8]}"
        patience = 1 if self._is_paced else 2 ** self._failures[job.name]
        attempt = _Attempt(job)
        if self._cluster.options.scheduler:
            attempt = _Attempt(job, list(roster), draft_beside(self._context.lease))
        context = self._context._replace(
            time_limit=self._context.time_limit * patience, marker=attempt.marker
        )
        future = self._cluster.client.submit(
            perform_on_worker, job, context, key=key, workers=attempt.workers or None
        )
        self._running[future] = attempt
        self._finished.add(future)

    def _failed(self, job: Job, error: BaseException) -> None:
        from distributed import KilledWorker

        if isinstance(error, WordkilnError) or is_disk_full(error):
            raise error
        self._driver.check_inputs()
        died = isinstance(error, KilledWorker | WorkerLost)
        cause = "its worker died, hung or ran out of memory" if died else f"it raised {error!r:.300}"
        if not died:
            log.debug("%s %s failed.", self._stage, job.name, exc_info=error)
        self._failures[job.name] += 1
        if self._failures[job.name] >= _FAILURES_IN_COMPANY + _FAILURES_ALONE:
            remedy = f"{self._cluster.remedy_for_deaths} " if died else ""
            raise WorkerError(
                f"{self._stage} failed {self._failures[job.name]} times on shard {job.name}: {cause}.\n"
                f"{remedy}Finished work is kept, and {self._context.folder.log} has the details."
            ) from error
        log.info("%s: shard %s is tried again, because %s.", self._stage, job.name, cause)
        self._ledger.count_retry(self._stage)
        self._again.append(job)

    def _is_suspect(self, job: Job) -> bool:
        return self._failures[job.name] >= _FAILURES_IN_COMPANY
