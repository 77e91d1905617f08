"""The forms stage, for `--lemmas`: which forms each lemma stood for, so that its models answer for them."""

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


class Forms(StageWork):
    def make(self, run: "StageRun", product: Product) -> None:
        tally_words(self, run, product, count_forms, partial(keep_frequent, 1), self.folder.forms)


def count_forms(source: WordSource, group: list[str], partitions: int, path: Path) -> Outcome:
    reader, word_ids = source.reader_and_ids(source.folder.counts("vocabulary"))
    count = partial(lemma_counts.count_forms, word_ids=word_ids)
    as_written = counters.summed([count(*reader.forms_and_words(shard)) for shard in group])
    table = lemma_counts.normalized(as_written, source.settings.rule, "form")
    counters.write_partitions(table, table["word_id"].to_numpy(), partitions, path)
    return Outcome([path])
