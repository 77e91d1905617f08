"""Runs a stage's jobs, skips those that the ledger shows finished, and records their products."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from types import TracebackType
from typing import Any, Self

from wordkiln.errors import printable
from wordkiln.formats.records import JobRecord
from wordkiln.progress import Advance, LossLog, Meter, log, meter

from ..graph.products import Product
from ..state.ledger import StageProgress
from ..state.lock import process_name
from .dispatch import Dispatch
from .driver import Driver
from .jobs import Job, JobContext, Result, Surroundings

_SECONDS_BETWEEN_SAVES = 10


class StageRun:
    def __init__(self, driver: Driver, stage: str) -> None:
        self._driver, self._stage, self._stack = driver, stage, ExitStack()
        self._ledger, self._root = driver.ledger, driver.folder.root
        self._stored = {record.name: record for record in self._ledger.records(stage)}
        self._progress = StageProgress(seconds=self._ledger.progress(stage).seconds)
        self._product: Product | None = None
        self._spent: set[str] = set()
        self._meter: Meter | None = None
        self._clock = self._saved_at = 0.0
        self._loss_log = LossLog()
        self._remarks = {""}
        # The latest word from each long job, and the units that the meter has been told of for each.
        self._advances: dict[str, Advance] = {}
        self._counted: dict[str, int] = {}
        # The jobs that this attempt has finished itself, and the tokens of all that are finished.
        self._worked = self._tokens = 0
        # The finished jobs of the product in hand, whether reused or new.
        self.records: dict[str, JobRecord] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._stack.__exit__(kind, error, traceback)
        if error:
            return
        if self._meter is None:
            log.info("%s: already done", self._stage)
        self._progress.done, self._progress.complete = self._progress.total, True
        self._ledger.set_progress(self._stage, self._progress)

    def start_product(self, product: Product) -> None:
        self._product, self.records, self._spent = product, {}, set()

    def finish_product(self) -> None:
        """Delete the jobs that no product has a use for, and record the others as this one's."""
        assert self._product
        catalog = self._driver.catalog
        jobs = {name: job for name, job in self.records.items() if name not in self._spent}
        in_use = {*jobs, *self._jobs_of_other_products()}
        unused = [job for name, job in (self._stored | self.records).items() if name not in in_use]
        if unused:
            catalog.withdraw(self._product.name)
            self._driver.discard(self._stage, unused)
        self._stored = {name: job for name, job in self._stored.items() if name in in_use}
        record = catalog.new_record(self._product, jobs.values(), self._ledger.quarantine_of(self._stage))
        current = catalog.current(self._product.name)
        if current is None or current.digest != record.digest:
            catalog.save(record, is_verified=True)

    def expect(self, jobs: int) -> None:
        """Add to the number of jobs that the progress bar counts to."""
        self._progress.total += jobs

    def skip(self, jobs: int) -> None:
        """Count as done some jobs whose results are no longer needed."""
        self._progress.done += jobs

    def spend(self, names: Iterable[str]) -> None:
        """Mark jobs whose files are only steps on the way, and are deleted once the product is finished."""
        self._spent.update(names)

    def reuse(self, name: str, fingerprint: str | None) -> bool:
        """Take a stored job as finished, if it came from the same inputs and its files are intact."""
        if name in self.records:
            return True
        record = self._stored.get(name)
        if record is None or record.fingerprint != fingerprint:
            return False
        if file := record.damaged_file(self._root):
            log.debug("%s is missing or damaged, and is made again.", file)
            del self._stored[name]
            return False
        self.records[name] = record
        self._tokens += record.counts.get("tokens", 0)
        self._progress.done += 1
        return True

    def run(self, jobs: Iterable[Job], is_paced: bool = False, is_long: bool = False) -> None:
        """Run the unfinished jobs on the cluster. A generator is drawn from only as workers come free.

        Jobs that are `is_paced` report their progress. One that `is_long` never waits behind another.
        """
        pending: Iterator[Job] = (job for job in jobs if not self.reuse(job.name, job.fingerprint))
        last = None
        if isinstance(jobs, list):
            # It is looked through at once, so that the progress starts from all that is reused.
            listed = list(pending)
            pending, last = iter(listed), self._progress.done + len(listed)
        first = next(pending, None)
        if first is None:
            return
        cluster = self._driver.cluster
        self._begin(listens=is_paced)
        context = JobContext(self._driver.folder, cluster.needs.lease, cluster.time_limit, process_name())
        dispatch = Dispatch(self._stage, self._driver, context, is_paced=is_paced, is_long=is_long)
        cluster.expect(self._jobs_left(last))
        for results in dispatch.results(chain([first], pending)):
            if results:
                self._commit([each for result in results for each in (result, *result.bundled)])
            else:
                self._tick()
            cluster.expect(self._jobs_left(last))
        cluster.expect(0)

    def run_here(self, job: Job) -> None:
        """Run a job in the driver, unless it is finished."""

        def on_progress(advance: Advance) -> None:
            self._advances[job.name] = advance
            self._tick()

        if not self.reuse(job.name, job.fingerprint):
            self._begin(is_here=True)
            self._ledger.begin_attempts(self._stage, [job.name])
            surroundings = Surroundings(self._driver.cluster.time_limit, on_progress)
            self._commit([job.perform(self._root, surroundings)])

    def _jobs_left(self, last: int | None) -> int:
        """Up to the `last` one of a list of jobs or, for a generator, to the stage's end."""
        return max((last or self._progress.total) - self._progress.done, 1)

    def _jobs_of_other_products(self) -> list[str]:
        catalog = self._driver.catalog
        others = (
            catalog.stored(each.name) for each in catalog.products_of(self._stage) if each != self._product
        )
        return [job.name for record in others if record for job in record.jobs]

    def _begin(self, listens: bool = False, is_here: bool = False) -> None:
        if self._product:
            self._driver.catalog.withdraw(self._product.name)
        if self._meter:
            return
        # A whole run's live page is on the cluster, wherever its jobs are done.
        if not is_here or self._driver.watch:
            client = self._driver.connect()
            if listens:
                client.subscribe_topic(self._driver.cluster.needs.lease.name, self._hear)
        if self._progress.done:
            log.info("%s: %d of %d already done", self._stage, self._progress.done, self._progress.total)
        self._ledger.set_progress(self._stage, self._progress)
        self._meter = self._stack.enter_context(meter(self._stage, self._progress.total, self._progress.done))
        self._clock = self._saved_at = time.monotonic()
        self._tick()

    def _hear(self, event: tuple[float, list[Any]]) -> None:
        name, *advance = event[1]
        self._advances[name] = Advance(*advance)

    def _commit(self, results: list[Result]) -> None:
        records = [result.record for result in results]
        self._progress.done += len(records)
        self._worked += len(records)
        self._tokens += sum(record.counts.get("tokens", 0) for record in records)
        self._progress.total = max(self._progress.total, self._progress.done)
        self._wind_clock()
        quarantined = [entry for result in results for entry in result.quarantined]
        self._ledger.commit(self._stage, records, self._progress, quarantined)
        self._saved_at = self._clock
        self.records |= {record.name: record for record in records}
        self._tick({record.name: record.counts.get("tokens", 0) for record in records})
        for result in results:
            self._remark_on(result)

    def _remark_on(self, result: Result) -> None:
        if result.remark not in self._remarks:
            self._remarks.add(result.remark)
            log.info("%s: %s", self._stage, result.remark)
        if count := len(result.quarantined):
            first = result.quarantined[0]
            more = f" and {count - 1} more" if count > 1 else ""
            log.warning(printable(f"{self._stage}: quarantined {first.text[:60]!r} ({first.reason}){more}"))

    def _tick(self, finished_units: dict[str, int] | None = None) -> None:
        """Bring the meter, the run's watch and the ledger's time up to date."""
        assert self._meter
        advances = dict(self._advances)
        partly = sum(advance.share for name, advance in advances.items() if name not in self.records)
        units = {name: advance.units for name, advance in advances.items()} | (finished_units or {})
        more = {name: count - self._counted.get(name, 0) for name, count in units.items()}
        self._counted |= {name: units[name] for name in more if more[name] > 0}
        resumed = sum(advance.resumed_at for advance in advances.values())
        added = sum(count for count in more.values() if count > 0)
        self._meter.update(self._progress.done + partly, self._progress.total, added, resumed)
        for name, advance in advances.items():
            if advance.losses:
                self._loss_log.update(name, advance)
        self._wind_clock()
        if self._clock - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._ledger.set_progress(self._stage, self._progress)
            self._saved_at = self._clock
        if watch := self._driver.watch:
            total = max(self._progress.total, 1)
            earlier = self._progress.done - self._worked + resumed
            whole = Advance((self._progress.done + partly) / total, earlier / total, 0)
            advances[self._stage] = whole
            watch.hear(self._stage, self._progress, advances, self._tokens, self._meter.pace)

    def _wind_clock(self) -> None:
        now = time.monotonic()
        self._progress.seconds += now - self._clock
        self._clock = now
