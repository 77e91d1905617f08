"""The lemmas stage, for `blend`: which lemmas the parser gave each word, and how often."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from wordkiln.pipeline.counting import counters, lemma_counts

from ..counting.map_reduce import keep_frequent
from ..counting.word_source import WordSource
from ..counting.word_tally import tally_words
from ..engine.jobs import Outcome
from ..engine.stage_work import StageWork
from ..graph.products import Product

if TYPE_CHECKING:
    from ..engine.stage_run import StageRun


class Lemmas(StageWork):
    def make(self, run: "StageRun", product: Product) -> None:
        tally_words(self, run, product, count_lemmas, partial(keep_frequent, 1), self.folder.lemmas)


def count_lemmas(source: WordSource, group: list[str], partitions: int, path: Path) -> Outcome:
    _, word_ids = source.reader_and_ids(source.folder.counts("vocabulary"))
    parses = map(source.folder.parses, group)
    as_written = counters.summed([lemma_counts.count_lemmas(each, word_ids) for each in parses])
    table = lemma_counts.normalized(as_written, source.settings.rule)
    counters.write_partitions(table, table["word_id"].to_numpy(), partitions, path)
    return Outcome([path])
