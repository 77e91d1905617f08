"""The cooccurrences stage: how often words stand near each other, for GloVe."""

from functools import partial
from pathlib import Path

import numpy as np

from wordkiln.formats.array_files import read_table
from wordkiln.models.training import cooccurrence
from wordkiln.models.training.corpus import IdFile
from wordkiln.models.training.learner import Chunk

from ..counting.map_reduce import copy_words, tidy_counts
from ..engine.jobs import Job, Outcome, file_jobs
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product


class Cooccurrences(StageWork):
    def make(self, run: StageRun, product: Product) -> None:
        source, counts = self.folder.counts(product.reads[0]), self.folder.counts(product.name)
        window, key = product.settings["window"], self.catalog.key(product)
        chunks, partitions = cooccurrence.plan(list(map(IdFile.of_array, source.id_files())), window)
        # The vocabulary is in order of frequency, and a sweep may have counted it with a lower minimum.
        frequencies = read_table(source.words, ["count"])["count"].to_numpy()
        kept = int((frequencies >= product.settings["min_count"]).sum())
        maps = [counts.scratch / f"map-{number:06d}.npy" for number in range(len(chunks))]
        sums = [counts.ids(number) for number in range(partitions)]
        # Keeps the jobs of a sweep's further windows apart from the first's.
        prefix = f"{product.name}-".partition("-")[2]
        mappers = [
            partial(count_chunk, chunk, kept, len(frequencies), window, partitions) for chunk in chunks
        ]
        summers = [partial(sum_partition, maps, number) for number in range(partitions)]
        map_jobs, sum_jobs = file_jobs(prefix, key, mappers, maps), file_jobs(prefix, key, summers, sums)
        run.expect(len(maps) + len(sums) + 1)
        run.spend(job.name for job in map_jobs)
        unfinished = [job for job in sum_jobs if not run.reuse(job.name, key)]
        if unfinished:
            run.run(map_jobs)
            run.run(unfinished)
        else:
            run.skip(len(maps))
        run.run_here(Job(f"{prefix}words", key, partial(copy_words, source.words, counts.words)))
        tidy_counts(counts, sums)


def count_chunk(chunk: Chunk, kept: int, counted: int, window: int, partitions: int, path: Path) -> Outcome:
    rows = None
    if kept < counted:
        rows = np.arange(counted, dtype=np.int32)
        rows[kept:] = -1
    cooccurrence.count_chunk(chunk, rows, window, partitions, path)
    return Outcome([path], {"tokens": chunk.end - chunk.first})


def sum_partition(maps: list[Path], partition: int, path: Path) -> Outcome:
    return Outcome([path], {"records": cooccurrence.sum_partition(maps, partition, path)})
