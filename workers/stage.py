"""Runs a stage's jobs, skips those that the ledger shows finished, and commits the rest one by one."""

import time
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from wordkiln.errors import WordkilnError, WorkerError
from wordkiln.formats.atomic import remove
from wordkiln.formats.fingerprints import checksum
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import Meter, log, meter
from wordkiln.workers.cluster import Cluster
from wordkiln.workers.jobs import Job, perform_on_worker
from wordkiln.workers.ledger import Ledger, Record, StageProgress

_READERS_OF = {
    "split": ["vocabulary", "parse", "contexts", "train", "evaluate"],
    "vocabulary": ["train", "evaluate"],
    "parse": ["contexts", "train", "evaluate"],
    "contexts": ["train", "evaluate"],
    "train": ["evaluate"],
}
# Enough that no worker waits for the driver, and few enough that blocks of text do not pile up.
_JOBS_A_SLOT = 2


@dataclass(frozen=True)
class Driver:
    """What every stage of a run works with."""

    folder: RunFolder
    ledger: Ledger
    cluster: Cluster

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator["Stage"]:
        with ExitStack() as stack:
            stage = Stage(self, name, total, stack)
            yield stage
            stage.finish()


class Stage:
    def __init__(self, driver: Driver, name: str, total: int, stack: ExitStack) -> None:
        self._driver, self._name, self._stack = driver, name, stack
        self._ledger, self._root = driver.ledger, driver.folder.root
        self._stored = {record.name: record for record in self._ledger.records(name)}
        self._progress = StageProgress(total=total, seconds=self._ledger.progress(name).seconds)
        self._clock: float | None = None
        self._meter: Meter | None = None
        self._remarks = {""}
        # This pass's finished shards, whether reused or new.
        self.records: dict[str, Record] = {}

    def reuse(self, name: str, fingerprint: str) -> bool:
        """Take a stored shard as finished, if it came from the same inputs and its files are intact."""
        if name in self.records:
            return True
        record = self._stored.get(name)
        if record is None or record.fingerprint != fingerprint:
            return False
        for file, expected in record.files.items():
            if not (self._root / file).exists() or checksum(self._root / file) != expected:
                log.debug("%s is missing or damaged, and is made again.", file)
                del self._stored[name]
                return False
        self.records[name] = record
        self._progress.done += 1
        return True

    def skip(self, jobs: int) -> None:
        """Count as done some jobs whose results are no longer needed."""
        self._progress.done += jobs

    def expect(self, more: int) -> None:
        """Correct the number of jobs, which for a compressed file is a guess until it has been read."""
        self._progress.total += more

    def run(self, jobs: Iterable[Job]) -> None:
        """Run the unfinished jobs on the cluster. A generator is drawn from only as workers come free."""
        pending: Iterable[Job] = (job for job in jobs if not self.reuse(job.name, job.fingerprint))
        pending = iter(list(pending) if isinstance(jobs, list) else pending)
        if (first := next(pending, None)) is None:
            return
        from distributed import as_completed

        client = self._driver.cluster.client
        self._begin()
        if self._meter is None:
            self._meter = self._stack.enter_context(
                meter(self._name, self._progress.total, self._progress.done)
            )
        pending = chain([first], pending)
        running: dict[Any, Job] = {}
        finished = as_completed(loop=client.loop)
        while True:
            for job in islice(pending, max(_JOBS_A_SLOT * self._driver.cluster.slots - len(running), 0)):
                attempt = self._ledger.begin_attempt(self._name, job.name)
                # The dashboard groups by the first word. The last keeps runs that share a cluster apart.
                key = f"{self._name}-{job.name}-a{attempt}-{uuid.uuid4().hex[:8]}"
                future = client.submit(perform_on_worker, job, self._root, key=key)
                running[future] = job
                finished.add(future)
            if not running:
                return
            future = next(finished)
            record = self._commit(*self._result(future, running.pop(future)))
            self._meter.update(self._progress.done, self._progress.total, record.counts.get("tokens", 0))

    def run_here(self, job: Job) -> None:
        """Run a job in the driver, unless it is finished."""
        if not self.reuse(job.name, job.fingerprint):
            self._begin()
            self._ledger.begin_attempt(self._name, job.name)
            self._commit(*job.perform(self._root))

    def prune(self) -> None:
        """Delete the stored shards that this pass had no use for."""
        unused = [record for name, record in self._stored.items() if name not in self.records]
        discard(self._driver, self._name, unused)

    def finish(self) -> None:
        if self._clock is None:
            log.info("%s: already done", self._name)
        self._progress.done = self._progress.total
        self._progress.complete = True
        self._ledger.set_progress(self._name, self._progress)

    def _begin(self) -> None:
        if self._clock is None:
            self._clock = time.monotonic()
            if self._progress.done:
                log.info("%s: %d of %d already done", self._name, self._progress.done, self._progress.total)
            self._ledger.reopen(_READERS_OF.get(self._name, []))
            self._ledger.set_progress(self._name, self._progress)

    def _commit(self, record: Record, remark: str) -> Record:
        now = time.monotonic()
        self._progress.seconds += now - (self._clock or now)
        self._clock = now
        self._progress.done += 1
        self._progress.total = max(self._progress.total, self._progress.done)
        self._ledger.commit(self._name, record, self._progress)
        self.records[record.name] = record
        if remark not in self._remarks:
            self._remarks.add(remark)
            log.info("%s: %s", self._name, remark)
        return record

    def _result(self, future: Any, job: Job) -> tuple[Record, str]:
        from distributed import KilledWorker

        try:
            result: tuple[Record, str] = future.result()
        except WordkilnError:
            raise
        except (Exception, CancelledError) as error:
            log.debug("%s %s failed", self._name, job.name, exc_info=True)
            died = isinstance(error, KilledWorker)
            cause = "its workers kept dying, perhaps for lack of memory" if died else repr(error)
            raise WorkerError(
                f"{self._name} failed on shard {job.name}: {cause}.\n"
                f"Finished work is kept, and {self._driver.folder.log} has the details."
            ) from error
        return result


def discard(driver: Driver, stage: str, records: list[Record]) -> None:
    """Delete shards. Their stage is first marked unfinished, in case the driver is killed halfway."""
    if not records:
        return
    driver.ledger.reopen([stage])
    for record in records:
        for file in record.files:
            remove(driver.folder.root / file)
    driver.ledger.forget(stage, [record.name for record in records])
