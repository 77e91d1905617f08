"""The lemmas stage, for `blend`: which lemmas the parser gave each word, and how often."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from wordkiln.formats import shards
from wordkiln.formats.atomic import remove
from wordkiln.normalization import WordSettings
from wordkiln.pipeline import counting, lemma_counts

from ..engine.jobs import Outcome
from .map_reduce import MapReduce, keep_frequent
from .products import Product
from .word_source import WordSource
from .work import StageWork

if TYPE_CHECKING:
    from ..engine.stage_run import StageRun


class Lemmas(StageWork):
    def make(self, run: "StageRun", product: Product) -> None:
        tally_lemmas(self, run, product, count_lemmas, self.folder.lemmas)


def tally_lemmas(
    work: StageWork, run: "StageRun", product: Product, count: Callable[..., Outcome], result: Path
) -> None:
    counts, key = work.folder.counts(product.name), work.catalog.key(product)
    source = WordSource(work.folder, WordSettings.of(product.settings), key)
    names = [shard.name for shard in work.catalog.jobs(product.reads[0])]
    counter = MapReduce(run, names, counts, key)
    counter.expect(tallies=1, encodes=False)
    counter.tally(partial(count, source), partial(keep_frequent, 1), result)
    remove(counts.scratch)


def count_lemmas(source: WordSource, group: list[str], partitions: int, path: Path) -> Outcome:
    _, word_ids = source.reader_and_ids(source.folder.counts("vocabulary"))
    parses = (shards.read_trees(source.folder.parses(shard), ["lemma"]) for shard in group)
    as_written = counting.summed([lemma_counts.count_lemmas(trees, word_ids) for trees in parses])
    table = lemma_counts.normalized(as_written, source.settings.rule)
    counting.write_partitions(table, table["word_id"].to_numpy(), partitions, path)
    return Outcome([path])
