"""The map-reduce stages: the vocabulary of window models, and the dependency contexts."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from wordkiln.formats.atomic import remove, write_json
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import Manifest
from wordkiln.workers import tasks
from wordkiln.workers.driver import Driver
from wordkiln.workers.jobs import Job, Outcome
from wordkiln.workers.stage import Stage

_SHARDS_A_MAP = 8
_MAPS_A_PARTITION = 4
_MAX_PARTITIONS = 256


def vocabulary(driver: Driver, manifest: Manifest) -> None:
    shards = driver.ledger.records("split")
    origin = manifest.settings.model_dump(include={"lang", "min_count"})
    key = fingerprint([shard.files for shard in shards], origin)
    counts = driver.folder.counts("vocabulary")
    plan = _MapReduce(
        [driver.folder.tokens(shard.name) for shard in shards], key, manifest.settings.min_count
    )
    with Stage(driver, "vocabulary", plan.steps(tallies=1)) as stage:
        plan.tally(stage, tasks.count_words, counts.words)
        plan.encode(stage, partial(tasks.encode_tokens, counts, key), counts.ids)
        write_json(counts.origin, origin)


def contexts(driver: Driver, manifest: Manifest) -> None:
    shards = driver.ledger.records(manifest.parsing_stage)
    settings = manifest.settings
    origin = settings.model_dump(include={"lang", "min_count", "recipe"})
    key = fingerprint([shard.files for shard in shards], origin)
    counts = driver.folder.counts("contexts")
    recipe = counts, settings.recipe, settings.lang, key
    plan = _MapReduce([driver.folder.parses(shard.name) for shard in shards], key, settings.min_count)
    with Stage(driver, "contexts", plan.steps(tallies=2)) as stage:
        plan.tally(stage, tasks.count_words, counts.words)
        plan.tally(stage, partial(tasks.count_contexts, *recipe), counts.contexts)
        plan.encode(stage, partial(tasks.encode_pairs, *recipe), counts.ids)
        write_json(counts.origin, origin)


class _MapReduce:
    def __init__(self, shards: list[Path], key: str, min_count: int) -> None:
        self._groups = [
            shards[first : first + _SHARDS_A_MAP] for first in range(0, len(shards), _SHARDS_A_MAP)
        ]
        self._partitions = min(math.ceil(len(self._groups) / _MAPS_A_PARTITION), _MAX_PARTITIONS)
        self._key, self._min_count = key, min_count
        self._partial_counts: set[str] = set()

    def steps(self, tallies: int) -> int:
        return tallies * (len(self._groups) + self._partitions + 1) + len(self._groups)

    def tally(self, stage: Stage, count: Callable[[list[Path], int, Path], Outcome], result: Path) -> None:
        """Count each group of shards, sum by partition, and merge what is frequent enough into `result`."""
        name = result.stem
        scratch = result.with_name(f"partial-{name}")
        maps = [scratch / f"map-{number:06d}.parquet" for number in range(len(self._groups))]
        sums = [scratch / f"sum-{number:06d}.parquet" for number in range(self._partitions)]
        self._partial_counts |= {f"{name}-{path.stem}" for path in maps + sums}
        if stage.reuse(name, self._key):
            stage.skip(len(maps) + len(sums))
        else:
            counts = [partial(count, group, len(sums)) for group in self._groups]
            stage.run(self._jobs(name, counts, maps))
            totals = [
                partial(tasks.sum_partition, maps, number, self._min_count) for number in range(len(sums))
            ]
            stage.run(self._jobs(name, totals, sums))
            stage.run([Job(name, self._key, partial(tasks.merge_partitions, sums, result))])
        remove(scratch)

    def encode(
        self, stage: Stage, encode: Callable[[list[Path], Path], Outcome], path_of: Callable[[int], Path]
    ) -> None:
        paths = [path_of(number) for number in range(len(self._groups))]
        stage.run(self._jobs("ids", [partial(encode, group) for group in self._groups], paths))
        stage.prune(spent=self._partial_counts)
        # Readers take every file in the folder, and a killed driver's worker may have left one unrecorded.
        for stray in set(paths[0].parent.glob("*.npy")) - set(paths):
            remove(stray)

    def _jobs(self, name: str, writers: "list[partial[Outcome]]", paths: list[Path]) -> list[Job]:
        return [
            Job(f"{name}-{path.stem}", self._key, partial(write, path))
            for write, path in zip(writers, paths, strict=True)
        ]
