"""The map-reduce stages: the vocabulary of window models, dependency contexts, and GloVe's co-occurrences."""

import math
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from wordkiln.formats.atomic import published, remove, write_json
from wordkiln.formats.counts import SHARDS_AN_ID_FILE
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.run_folder import CountsFolder
from wordkiln.workers import tasks
from wordkiln.workers.driver import Driver
from wordkiln.workers.jobs import Job, Outcome
from wordkiln.workers.stage import Stage

_MAPS_A_PARTITION = 4
_MAX_PARTITIONS = 256


def vocabulary(driver: Driver, manifest: Manifest) -> None:
    shards = driver.ledger.records("split")
    origin = manifest.settings.model_dump(include={"lang", "min_count"})
    key = fingerprint([shard.files for shard in shards], origin)
    counts = driver.folder.counts("vocabulary")
    plan = _MapReduce([driver.folder.tokens(shard.name) for shard in shards], counts, key, origin)
    with Stage(driver, "vocabulary", plan.steps(tallies=1)) as stage:
        plan.tally(stage, tasks.count_words, counts.words)
        plan.encode(stage, partial(tasks.encode_tokens, counts, key))
        stage.prune(plan.spent)


def contexts(driver: Driver, manifest: Manifest) -> None:
    shards = driver.ledger.records(manifest.parsing_stage)
    settings, paths = manifest.settings, [driver.folder.parses(shard.name) for shard in shards]
    plans = {}
    for recipe in settings.recipe:
        origin = settings.model_dump(include={"lang", "min_count"}) | {"recipe": recipe}
        key = fingerprint([shard.files for shard in shards], origin)
        plans[recipe] = _MapReduce(paths, driver.folder.counts(settings.contexts_folder(recipe)), key, origin)
    with Stage(driver, "contexts", sum(plan.steps(tallies=2) for plan in plans.values())) as stage:
        for recipe, plan in plans.items():
            arguments = plan.counts, recipe, settings.lang, plan.key
            plan.tally(stage, tasks.count_words, plan.counts.words)
            plan.tally(stage, partial(tasks.count_contexts, *arguments), plan.counts.contexts)
            plan.encode(stage, partial(tasks.encode_pairs, *arguments))
        stage.prune(spent={name for plan in plans.values() for name in plan.spent})


def cooccurrences(driver: Driver, manifest: Manifest) -> None:
    from wordkiln.models.training.cooccurrence import plan
    from wordkiln.models.training.corpus import IdFile

    source, counts = driver.folder.counts("vocabulary"), driver.folder.counts("cooccurrences")
    window = manifest.settings.for_model("glove", 1).window or 0
    key = fingerprint(source.key(), window)
    stretches, partitions = plan(list(map(IdFile.of_array, source.id_files())), window)
    maps = [counts.root / "partial" / f"map-{number:06d}.npy" for number in range(len(stretches))]
    sums = [counts.ids(number) for number in range(partitions)]
    with Stage(driver, "cooccurrences", len(maps) + len(sums)) as stage:
        if all([stage.reuse(path.stem, key) for path in sums]):  # noqa: C419
            stage.skip(len(maps))
        else:
            count = partial(tasks.count_cooccurrences, window, partitions)
            stage.run([Job(p.stem, key, partial(count, s, p)) for s, p in zip(stretches, maps, strict=True)])
            stage.run(
                [Job(p.stem, key, partial(tasks.sum_cooccurrences, maps, n, p)) for n, p in enumerate(sums)]
            )
        stage.prune(spent={path.stem for path in maps})
        remove(counts.root / "partial")
        with published(counts.words) as draft:
            shutil.copyfile(source.words, draft)
        _finish(counts, sums, manifest.settings.model_dump(include={"lang", "min_count"}), key)


def _finish(counts: CountsFolder, id_files: list[Path], origin: dict[str, Any], key: str) -> None:
    # Readers take every file in the folder, and a killed driver's worker may have left one unrecorded.
    for stray in set(counts.id_files()) - set(id_files):
        remove(stray)
    write_json(counts.origin, origin | {"key": key})


class _MapReduce:
    def __init__(self, shards: list[Path], counts: CountsFolder, key: str, origin: dict[str, Any]) -> None:
        self._groups = [
            shards[first : first + SHARDS_AN_ID_FILE] for first in range(0, len(shards), SHARDS_AN_ID_FILE)
        ]
        self._partitions = min(math.ceil(len(self._groups) / _MAPS_A_PARTITION), _MAX_PARTITIONS)
        self.counts, self.key, self._origin = counts, key, origin
        # Keeps the jobs of a run's further recipes apart from the first's.
        self._prefix = f"{counts.root.name}-".partition("-")[2]
        # The jobs whose files are gone once their counts are merged.
        self.spent: set[str] = set()

    def steps(self, tallies: int) -> int:
        return tallies * (len(self._groups) + self._partitions + 1) + len(self._groups)

    def tally(self, stage: Stage, count: Callable[[list[Path], int, Path], Outcome], result: Path) -> None:
        """Count each group of shards, sum by partition, and merge what is frequent enough into `result`."""
        name = self._prefix + result.stem
        scratch = result.with_name(f"partial-{result.stem}")
        maps = [scratch / f"map-{number:06d}.parquet" for number in range(len(self._groups))]
        sums = [scratch / f"sum-{number:06d}.parquet" for number in range(self._partitions)]
        self.spent |= {f"{name}-{path.stem}" for path in maps + sums}
        if stage.reuse(name, self.key):
            stage.skip(len(maps) + len(sums))
        else:
            counts = [partial(count, group, len(sums)) for group in self._groups]
            stage.run(self._jobs(name, counts, maps))
            totals = [
                partial(tasks.sum_partition, maps, number, self._origin["min_count"])
                for number in range(len(sums))
            ]
            stage.run(self._jobs(name, totals, sums))
            stage.run([Job(name, self.key, partial(tasks.merge_partitions, sums, result))])
        remove(scratch)

    def encode(self, stage: Stage, encode: Callable[[list[Path], Path], Outcome]) -> None:
        paths = [self.counts.ids(number) for number in range(len(self._groups))]
        stage.run(self._jobs(f"{self._prefix}ids", [partial(encode, group) for group in self._groups], paths))
        _finish(self.counts, paths, self._origin, self.key)

    def _jobs(self, name: str, writers: "list[partial[Outcome]]", paths: list[Path]) -> list[Job]:
        return [
            Job(f"{name}-{path.stem}", self.key, partial(write, path))
            for write, path in zip(writers, paths, strict=True)
        ]
