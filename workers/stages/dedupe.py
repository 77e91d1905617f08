"""The dedupe stage: from the split stage's shards to ones with only the first of identical sentences."""

from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from wordkiln.arrays import ceil_div
from wordkiln.formats import shard_files
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.layout import ShardLayout
from wordkiln.formats.records import JobRecord
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.counting import duplicates
from wordkiln.pipeline.tally import DUPLICATE_TOKENS, DUPLICATES

from ..engine.jobs import Job, Outcome, file_jobs
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.job_keys import dedupe_keys
from ..graph.products import Product
from ..tasks.split_shard import write_shard

_SHARDS_PER_MAP = 8
# A reduce job holds 24 bytes for each, and a sorted copy.
_SENTENCES_PER_PARTITION = 2_000_000


class Dedupe(StageWork):
    def make(self, run: StageRun, product: Product) -> None:
        split = self.catalog.jobs("split")
        keys = dedupe_keys(split)
        run.expect(len(keys))
        left = [shard for shard, key in keys.items() if not run.reuse(shard, key)]
        if not left:
            return
        found = self._find_duplicates(run, split, self.catalog.key(product))

        def job(shard: str) -> Job:
            layout, is_parsed = self.manifest.shard_layout(shard), self.manifest.parsed_input
            return Job(shard, keys[shard], partial(keep_firsts, self.folder, shard, found, layout, is_parsed))

        run.run(list(map(job, left)))

    def _find_duplicates(self, run: StageRun, split: list[JobRecord], product_key: str) -> list[Path]:
        """Hash the shards and reduce by partition. Returns each partition's file of duplicates."""
        files = [self.folder.before_dedupe.sentences(shard.name) for shard in split]
        groups = [files[first : first + _SHARDS_PER_MAP] for first in range(0, len(files), _SHARDS_PER_MAP)]
        sentences = sum(shard.counts.get("sentences", 0) for shard in split)
        partitions = ceil_div(sentences, _SENTENCES_PER_PARTITION)
        scratch, key = self.folder.unfinished(self.stage), fingerprint(product_key, len(groups), partitions)
        hashes = [scratch / f"hashes-{number:06d}.parquet" for number in range(len(groups))]
        found = [scratch / f"duplicates-{number:06d}.npy" for number in range(partitions)]
        hashers = [partial(duplicates.write_hashes, group, partitions) for group in groups]
        finders = [partial(duplicates.write_duplicates, hashes, number) for number in range(partitions)]
        maps, reduces = file_jobs("", key, hashers, hashes), file_jobs("", key, finders, found)
        run.expect(len(maps) + len(reduces))
        run.spend(job.name for job in maps + reduces)
        run.run(maps)
        run.run(reduces)
        return found


def keep_firsts(
    folder: RunFolder, shard: str, duplicate_files: list[Path], layout: ShardLayout | None, is_parsed: bool
) -> Outcome:
    whole = folder.before_dedupe
    is_first = duplicates.first_occurrences(whole.sentences(shard), duplicate_files)
    texts = list(compress(shard_files.read_sentences(whole.sentences(shard)), is_first.tolist()))
    origins = shard_files.read_origins(whole.sentences(shard), np.flatnonzero(is_first).tolist())
    tokens = shard_files.read_tokens(whole.tokens(shard))
    kept = tokens.only(is_first)
    words = shard_files.read_trees(whole.parses(shard)).only(is_first) if is_parsed else kept
    counts = {"sentences": len(texts), "tokens": len(kept)}
    counts |= {DUPLICATES: len(is_first) - len(texts), DUPLICATE_TOKENS: len(tokens) - len(kept)}
    return Outcome(write_shard(folder, shard, texts, origins, words, layout), counts)
