"""A job is one shard's work: a function from files to files, keyed by a fingerprint."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wordkiln.formats.fingerprints import checksum
from wordkiln.workers.ledger import Record


@dataclass(frozen=True)
class Outcome:
    files: list[Path]
    counts: Mapping[str, int] = field(default_factory=dict)
    # A line for the log. The same line from many jobs is logged once.
    remark: str = ""


@dataclass(frozen=True)
class Job:
    name: str
    fingerprint: str
    work: Callable[[], Outcome]

    def perform(self, root: Path) -> tuple[Record, str]:
        started = time.monotonic()
        outcome = self.work()
        files = {path.relative_to(root).as_posix(): checksum(path) for path in outcome.files}
        counts = {name: int(count) for name, count in outcome.counts.items() if count}
        return Record(self.name, self.fingerprint, time.monotonic() - started, counts, files), outcome.remark


def perform_on_worker(job: Job, root: Path) -> tuple[Record, str]:
    from threadpoolctl import threadpool_limits

    # The cluster's parallelism is one job a core. One thread also keeps BLAS results repeatable.
    with threadpool_limits(1):
        return job.perform(root)
