"""The vocabulary stage: the counts of words, and the corpus as their ids, for window models."""

from functools import partial
from pathlib import Path

import numpy as np

from wordkiln.errors import SettingsError
from wordkiln.formats.array_files import write_ids
from wordkiln.formats.run_folder import CountsFolder
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.pipeline.counting import counters, ids

from ..counting.map_reduce import MapReduce
from ..counting.word_source import WordSource
from ..engine.jobs import Outcome
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product


class Vocabulary(StageWork):
    def check(self, products: list[Product]) -> None:
        [product] = products
        if product.settings["lemmas"] and (source := self.catalog.intact(product.reads[0])):
            _require_lemmas([Shard(self.folder, shard.name) for shard in source.jobs])

    def make(self, run: StageRun, product: Product) -> None:
        counter = MapReduce(self, run, product)
        counts, source = counter.counts, counter.source
        counter.expect(tallies=1)
        frequent = partial(counters.keep_frequent, product.settings["min_count"])
        counter.tally(partial(count_words, source), frequent, counts.words, settings=source.settings)
        counter.encode([partial(encode_tokens, source, counts, group) for group in counter.groups])


def count_words(source: WordSource, group: list[str], partitions: int, path: Path) -> Outcome:
    tokens = counters.count_words(map(source.reader().tokens, group), partitions, path, source.settings.rule)
    return Outcome([path], {"tokens": tokens})


def encode_tokens(source: WordSource, counts: CountsFolder, group: list[str], path: Path) -> None:
    reader, word_ids = source.reader_and_ids(counts)
    encoded = [ids.encode_tokens(reader.tokens(shard), word_ids) for shard in group]
    write_ids(path, np.concatenate(encoded))


def _require_lemmas(shards: list[Shard]) -> None:
    columns = (shard.trees(["lemma"]).annotations.get("lemma") for shard in shards)
    if not any(column and set(column.table) - {"_"} for column in columns):
        raise SettingsError("The parses have no lemmas: their LEMMA column is all `_`. Give --no-lemmas.")
