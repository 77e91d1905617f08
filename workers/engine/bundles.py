"""Sends several quick jobs as one task, where a task each would keep many workers waiting for the driver."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from . import watchdog
from .jobs import Job, Result, Surroundings

# A task costs the driver and the scheduler up to a tenth of the time that splitting a shard takes.
_CORES_PER_BUNDLED_JOB = 8
_MAX_BUNDLED_JOBS = 8
# Bundles shrink towards a stage's end, so that the workers finish together.
_MIN_TASKS_PER_CORE = 2


@dataclass(frozen=True)
class Bundle(Job):
    """It goes by its first job's name, and is tried again as a whole. Each job gets a record of its own."""

    others: tuple[Job, ...]

    @property
    def names(self) -> list[str]:
        return [self.name, *(job.name for job in self.others)]

    def perform(self, root: Path, given: Surroundings) -> Result:
        first, others = super().perform(root, given), []
        for job in self.others:
            watchdog.allow(given.time_limit)
            others.append(job.perform(root, given))
        return first._replace(bundled=others)


def bundle_size(cores: int, jobs_left: int) -> int:
    size = min(cores // _CORES_PER_BUNDLED_JOB, jobs_left // (_MIN_TASKS_PER_CORE * cores), _MAX_BUNDLED_JOBS)
    return max(size, 1)


def bundled(jobs: Iterable[Job], next_size: Callable[[], int]) -> Iterator[Job]:
    """None of the jobs may be finished already."""
    remaining = iter(jobs)
    for first in remaining:
        others = tuple(islice(remaining, next_size() - 1))
        yield Bundle(first.name, first.fingerprint, first.work, others) if others else first
