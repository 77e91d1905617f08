"""Projects a whole run to many cores, from the timeline that scale.py recorded of it.

All that the driver does between the steps stays serial, and so does a step of one job. In the other steps,
the driver prepares and hands out one task at a time, and every worker loads its tools once. overhead.py
measures the handing out, with one of the step's own jobs and a worker for each core. projection.py projects
training.

It assumes that a job takes as much processor time on many cores as it did here, and that the disk and the
memory keep up.
"""

import argparse
import heapq
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import describe_machine
from overhead import Overhead, overhead_of
from projection import project
from timeline import Step, Timeline, read_timeline, timeline_of

from wordkiln.workers.engine.bundles import bundle_size

# With fewer jobs than this for each worker, its first is not told apart from the others.
_JOBS_TO_SHOW_LOADING = 4
_TIMED_TASKS = 300


@dataclass(frozen=True)
class SharedStep:
    """A step's processor times."""

    jobs: list[float]
    # What a worker's first job takes beyond the others.
    loading: float
    # In the driver's process: for a task of one job, and for each further job in a bundle, if there are any.
    handling: float
    bundling: float | None

    @classmethod
    def of(cls, step: Step, overhead: Overhead, most_cores: int) -> "SharedStep":
        # A job's own clock also ran while it waited for a core, and left out the worker's part in Dask.
        jobs = [seconds * step.worker_cpu / sum(step.jobs) for seconds in step.jobs]
        loading = 0.0
        if len(jobs) >= _JOBS_TO_SHOW_LOADING * step.workers:
            usual = statistics.median(jobs[step.workers :])
            loading = max(statistics.mean(jobs[: step.workers]) - usual, 0)
            if loading:
                jobs[: step.workers] = [usual] * step.workers
        cargo, preparing = bytes.fromhex(step.sample), step.preparing_cpu / len(jobs)
        alone, bundling = overhead.seconds_per_task(_TIMED_TASKS, cargo), None
        if step.stage == "split" and (size := bundle_size(most_cores, len(jobs))) > 1:
            together = overhead.seconds_per_task(_TIMED_TASKS, cargo, size)
            bundling = max(together - alone, 0) / (size - 1) + preparing
        return cls(jobs, loading, alone + preparing, bundling)

    def seconds_on(self, cores: int, idle: float) -> float:
        workers = min(cores, len(self.jobs))
        free_at, left, in_driver = [self.loading] * workers, self.jobs, 0.0
        while left:
            size = 1 if self.bundling is None else bundle_size(cores, len(left))
            in_driver += self.handling + (size - 1) * (self.bundling or 0)
            heapq.heapreplace(free_at, max(free_at[0], in_driver) + sum(left[:size]))
            left = left[size:]
        # The driver has no core of its own, and takes the share `idle` of one to watch many workers.
        all_work = sum(self.jobs) + workers * self.loading + in_driver
        return max(*free_at, all_work / (cores - idle))

    def __str__(self) -> str:
        bundling = "" if self.bundling is None else f" ({1000 * self.bundling:.1f} in a bundle)"
        return (
            f"{len(self.jobs)} jobs of {statistics.mean(self.jobs):.2f} s, "
            f"{1000 * self.handling:.1f} ms each in the driver{bundling}, {self.loading:.1f} s to load"
        )


def show_speed_up(run: Path, cores: Sequence[int]) -> None:
    [model] = (run / "models").iterdir()
    kind, dim = model.name.split("-")
    with tempfile.TemporaryDirectory() as scratch:
        training = project(run, kind, int(dim), 1, list(cores), Path(scratch))
    with overhead_of(max(cores)) as overhead:
        show_parts(read_timeline(timeline_of(run)), overhead, training)


def show_parts(timeline: Timeline, overhead: Overhead, training: Mapping[int, float]) -> None:
    """`training` has its seconds by the number of cores, from 1."""
    cores = sorted(training)
    # By part of the run: its measured seconds, and then those projected for each number of cores.
    parts: dict[str, list[float]] = defaultdict(lambda: [0.0] * (1 + len(cores)))

    def add(part: str, measured: float, projected: Sequence[float] | None = None) -> None:
        seconds = [measured, *(projected or [measured] * len(cores))]
        parts[part] = [so_far + more for so_far, more in zip(parts[part], seconds, strict=True)]

    add("starting more workers", 0, [(count - 1) * overhead.seconds_to_start_a_worker for count in cores])
    clock = timeline.start
    for step in timeline.steps:
        add(f"{step.stage}: the driver alone", step.start - clock)
        seconds, clock = step.end - step.start, step.end
        if not step.jobs:
            add("train: on threads", seconds, [0] * len(cores))
        elif len(step.jobs) == 1:
            add(f"{step.stage}: single jobs", seconds)
        else:
            shared = SharedStep.of(step, overhead, cores[-1])
            name = f"{step.stage}: {shared}"
            add(
                name,
                seconds,
                [shared.seconds_on(count, overhead.idle if count > 1 else 0) for count in cores],
            )
    add("train: on threads", 0, [training[count] for count in cores])
    add("saving the model, and the end", timeline.end - clock)
    totals = [sum(column) for column in zip(*parts.values(), strict=True)]
    print("seconds | measured", *(f"projected on {count}" for count in cores), sep=" | ")
    for part, row in [*parts.items(), ("whole command", totals)]:
        print(part, *(f"{seconds:.1f}" for seconds in row), sep=" | ")
    for count, seconds in zip(cores[1:], totals[2:], strict=True):
        print(f"Projected on {count} cores: {totals[1] / seconds:.1f} times as fast as on one.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="one that `scale.py --keep FOLDER` left, as FOLDER/FILES/run")
    parser.add_argument("--cores", type=int, nargs="+", default=[32])
    given = parser.parse_args()
    describe_machine()
    show_speed_up(given.run, given.cores)


if __name__ == "__main__":
    main()
