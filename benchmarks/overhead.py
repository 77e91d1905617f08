"""What a job costs the driver and the scheduler: empty jobs, queued as deep as for 32 cores."""

import argparse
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
from wordkiln.settings import RunSettings
from wordkiln.workers.cluster.connection import Cluster, ClusterOptions
from wordkiln.workers.cluster.preflight import Needs
from wordkiln.workers.engine.driver import Driver
from wordkiln.workers.engine.jobs import Job, Outcome
from wordkiln.workers.engine.stage_run import StageRun
from wordkiln.workers.run import holding
from wordkiln.workers.state.catalog import Catalog

_IDLE_SECONDS = 3


class Widened(Cluster):
    slots = 32


def clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


@contextmanager
def started_driver() -> Iterator[Driver]:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = RunFolder(Path(scratch))
        _, _, ledger, permit = stack.enter_context(holding(folder))
        ledger.create()
        cluster = Widened(ClusterOptions(), Needs(permit), 600, stack)
        manifest = Manifest(
            settings=RunSettings(), sources=[], sampled_sources=0, parsed_input=False, parser=None
        )
        driver = Driver(Catalog(folder, manifest), ledger, cluster)
        # This starts the workers.
        run_empty_jobs(driver, 100)
        yield driver


def run_empty_jobs(driver: Driver, count: int) -> None:
    prefix = uuid.uuid4().hex[:8]
    jobs = [Job(f"{prefix}-{number}", "", partial(Outcome, [], {"tokens": 1})) for number in range(count)]
    with StageRun(driver, "split") as stage:
        stage.expect(count)
        stage.run(jobs)


def idle_share() -> float:
    """The share of a core that this process uses while its cluster has no jobs."""
    started = time.process_time()
    time.sleep(_IDLE_SECONDS)
    return (time.process_time() - started) / _IDLE_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, nargs="+", default=[2000, 16000])
    sizes = parser.parse_args().jobs
    describe_machine()
    with started_driver() as driver:
        for size in sizes:
            before = clocks()
            run_empty_jobs(driver, size)
            wall, cpu = (1000 * (now - then) / size for now, then in zip(clocks(), before, strict=True))
            print(f"{size} jobs: each takes {wall:.1f} ms, and {cpu:.1f} ms of the driver's process")
        print(f"With no jobs, that process uses {idle_share():.0%} of a core.")


if __name__ == "__main__":
    main()
