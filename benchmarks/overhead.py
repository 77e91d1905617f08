"""What a job costs the driver and the scheduler: empty jobs, queued as deep as for 32 cores."""

import argparse
import tempfile
import time
from contextlib import ExitStack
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, nargs="+", default=[2000, 16000])
    sizes = parser.parse_args().jobs
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = RunFolder(Path(scratch))
        _, _, ledger, lease = stack.enter_context(holding(folder))
        ledger.create()
        cluster = Widened(ClusterOptions(), Needs(lease), 600, stack)
        manifest = Manifest(
            settings=RunSettings(), sources=[], sampled_sources=0, parsed_input=False, parser=None
        )
        driver = Driver(Catalog(folder, manifest), ledger, cluster)
        # The first round starts the workers.
        for turn, size in enumerate([100, *sizes]):
            jobs = [
                Job(f"{turn}-{number}", "", partial(Outcome, [], {"tokens": 1})) for number in range(size)
            ]
            before = clocks()
            with StageRun(driver, "split") as stage:
                stage.expect(size)
                stage.run(jobs)
            wall, cpu = (1000 * (now - then) / size for now, then in zip(clocks(), before, strict=True))
            if turn:
                print(f"{size} jobs: each takes {wall:.1f} ms, and {cpu:.1f} ms of the driver's process")
        before = clocks()
        time.sleep(_IDLE_SECONDS)
        print(f"With no jobs, that process uses {(clocks()[1] - before[1]) / _IDLE_SECONDS:.0%} of a core.")


if __name__ == "__main__":
    main()
