"""Counting by map and reduce, for the stages that count words, phrases and contexts."""

import math
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from wordkiln.formats.atomic import published, remove
from wordkiln.formats.counts import SHARDS_PER_ID_FILE
from wordkiln.formats.run_folder import CountsFolder
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.counting import counters

from ..engine.jobs import Job, Outcome, Writer, file_jobs
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product
from .word_source import WordSource

_MAPS_PER_PARTITION = 4
_MAX_PARTITIONS = 256
# From the names of some shards, and the number of partitions, to a file of counts.
Mapper = Callable[[list[str], int, Path], Outcome | None]
# From all those files, and a partition's number, to a file of what is kept of it.
Reducer = Callable[[list[Path], int, Path], Outcome | None]


class MapReduce:
    """Counts over the shards that a product reads, into that product's folder."""

    def __init__(self, work: StageWork, run: StageRun, product: Product) -> None:
        self._run, self._key = run, work.catalog.key(product)
        self.counts = work.folder.counts(product.name)
        self.source = WordSource(work.folder, WordSettings.of(product.settings), self._key, product.reads)
        shards = [shard.name for shard in work.catalog.jobs(product.reads[0])]
        self.groups = [
            shards[first : first + SHARDS_PER_ID_FILE] for first in range(0, len(shards), SHARDS_PER_ID_FILE)
        ]
        self._partitions = min(math.ceil(len(self.groups) / _MAPS_PER_PARTITION), _MAX_PARTITIONS)
        self._id_files = list(map(self.counts.ids, range(len(self.groups))))
        # Keeps the jobs of a run's further recipes apart from the first's.
        self._prefix = f"{product.name}-".partition("-")[2]

    def expect(self, tallies: int, encodes: bool = True) -> None:
        self._run.expect(tallies * (len(self.groups) + self._partitions + 1))
        if encodes:
            self._run.expect(len(self.groups))

    def tally(
        self,
        count: Mapper,
        reduce: Reducer,
        result: Path,
        *,
        settings: WordSettings | None = None,
        wanted: Sequence[int] = (),
    ) -> list[Path]:
        """Count each group of shards, reduce by partition, and merge into `result`, which notes `settings`.

        Returns the groups' files. Those that are `wanted` are there even if `result` was finished before.
        """
        run, name, scratch = self._run, self._prefix + result.stem, self.counts.scratch / result.stem
        maps = [scratch / f"map-{number:06d}.parquet" for number in range(len(self.groups))]
        sums = [scratch / f"sum-{number:06d}.parquet" for number in range(self._partitions)]
        mappers = [partial(count, group, len(sums)) for group in self.groups]
        map_jobs = file_jobs(f"{name}-", self._key, mappers, maps)
        summers = [partial(reduce, maps, number) for number in range(len(sums))]
        sum_jobs = file_jobs(f"{name}-", self._key, summers, sums)
        run.spend(job.name for job in map_jobs + sum_jobs)
        if run.reuse(name, self._key):
            run.skip(len(maps) + len(sums) - len(wanted))
            run.run([map_jobs[number] for number in wanted])
        else:
            run.run(map_jobs)
            run.run(sum_jobs)
            run.run([Job(name, self._key, partial(merge_partitions, sums, result, settings))])
        return maps

    def tally_only(self, count: Callable[..., Outcome | None], reduce: Reducer, result: Path) -> None:
        """Do all the work of a stage that makes one table and no ids. `count` is first given the `source`."""
        self.expect(tallies=1, encodes=False)
        self.tally(partial(count, self.source), reduce, result)
        remove(self.counts.scratch)

    def copy_words(self, source: CountsFolder) -> None:
        """In place of a tally of words, take those of other counts."""
        copy = partial(copy_words, source.words, self.counts.words)
        self._run.expect(1)
        self._run.run_here(Job(self._prefix + self.counts.words.stem, self._key, copy))

    def unencoded(self) -> list[int]:
        """The groups that have no file of ids yet."""
        names = (f"{self._prefix}ids-{path.stem}" for path in self._id_files)
        return [number for number, name in enumerate(names) if not self._run.reuse(name, self._key)]

    def encode(self, writers: Sequence[Writer]) -> None:
        self._run.run(file_jobs(f"{self._prefix}ids-", self._key, writers, self._id_files))
        tidy_counts(self.counts, self._id_files)


def tidy_counts(counts: CountsFolder, id_files: list[Path]) -> None:
    # Readers take every file of ids, and a killed driver's worker may have left one unrecorded.
    for stray in set(counts.id_files()) - set(id_files):
        remove(stray)
    remove(counts.scratch)


def copy_words(source: Path, path: Path) -> Outcome:
    with published(path) as draft:
        shutil.copyfile(source, draft)
    return Outcome([path], {path.stem: pq.read_metadata(path).num_rows})


def merge_partitions(partitions: list[Path], path: Path, settings: WordSettings | None) -> Outcome:
    return Outcome([path], {path.stem: counters.merge_partitions(partitions, path, settings)})
