"""What the driver and the scheduler spend on many workers: to start them, for each job, and with no job.

The workers are real, and their jobs do nothing, so this machine need not have a core for each.
"""

import argparse
import logging
import operator
import pickle
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from measure import describe_machine

from wordkiln.formats.manifest import Manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import log
from wordkiln.settings import RunSettings
from wordkiln.workers.cluster.connection import Cluster, ClusterOptions
from wordkiln.workers.cluster.preflight import Needs
from wordkiln.workers.engine.bundles import bundled
from wordkiln.workers.engine.driver import Driver
from wordkiln.workers.engine.jobs import Job, Outcome
from wordkiln.workers.engine.stage_run import StageRun
from wordkiln.workers.run import holding
from wordkiln.workers.state.catalog import Catalog

_IDLE_SECONDS = 3
_NO_CARGO = pickle.dumps(None)


class Overhead:
    """All its times are the processor time of this process, which holds the driver and the scheduler."""

    def __init__(self, driver: Driver, workers: int) -> None:
        self._driver = driver
        self._start_workers(1)
        started, clock = time.process_time(), time.monotonic()
        self._start_workers(workers)
        starting, waited = time.process_time() - started, time.monotonic() - clock
        started = time.process_time()
        time.sleep(_IDLE_SECONDS)
        # The share of a core that goes on heartbeats and on watching the workers' memory.
        self.idle = (time.process_time() - started) / _IDLE_SECONDS
        # Few cores make the wait long, and on average half the workers are up during it.
        self.seconds_to_start_a_worker = max(starting - waited * self.idle / 2, 0) / max(workers - 1, 1)
        self._workers = workers

    def seconds_per_task(self, tasks: int, cargo: bytes = _NO_CARGO, jobs_each: int = 1) -> float:
        """When tasks come without a pause. Each job carries `cargo`, such as a real job's pickled work."""
        # The workers import what the cargo needs.
        self._run(_jobs(2 * self._workers, cargo), 1)
        jobs = _jobs(tasks * jobs_each, cargo)
        started, clock = time.process_time(), time.monotonic()
        self._run(jobs, jobs_each)
        spent = time.process_time() - started - self.idle * (time.monotonic() - clock)
        return spent / tasks / (1 - self.idle)

    def _start_workers(self, count: int) -> None:
        client, cluster = self._driver.connect(), self._driver.cluster
        cluster.expect(count)
        if cluster.slots < count:
            raise SystemExit(f"This machine has no room for {count} workers.")
        client.wait_for_workers(count)

    def _run(self, jobs: list[Job], jobs_each: int) -> None:
        with StageRun(self._driver, "split") as stage:
            stage.expect(len(jobs))
            stage.run(bundled(jobs, lambda: jobs_each))


def _jobs(count: int, cargo: bytes) -> list[Job]:
    loads = [(Outcome([], {"tokens": 1}), pickle.loads(cargo)) for _ in range(count)]
    return [Job(uuid.uuid4().hex, "", partial(operator.getitem, load, 0)) for load in loads]


@contextmanager
def overhead_of(workers: int) -> Iterator[Overhead]:
    log.setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = RunFolder(Path(scratch))
        _, _, ledger, lease = stack.enter_context(holding(folder))
        ledger.create()
        cluster = Cluster(ClusterOptions(workers=workers), Needs(lease), 600, stack)
        manifest = Manifest(
            settings=RunSettings(), sources=[], sampled_sources=0, parsed_input=False, parser=None
        )
        overhead = Overhead(Driver(Catalog(folder, manifest), ledger, cluster), workers)
        print(
            f"With {workers} workers, the driver's process uses {overhead.idle:.0%} of a core with no jobs. "
            f"Starting each took it {1000 * overhead.seconds_to_start_a_worker:.0f} ms."
        )
        yield overhead


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, nargs="+", default=[2000, 16000])
    parser.add_argument("--workers", type=int, default=32)
    given = parser.parse_args()
    describe_machine()
    with overhead_of(given.workers) as overhead:
        for jobs in given.jobs:
            print(f"{jobs} jobs: each takes {1000 * overhead.seconds_per_task(jobs):.1f} ms of that process")


if __name__ == "__main__":
    main()
