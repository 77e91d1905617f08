"""Two stages that count which forms have which lemmas: by form for `blend`, and by lemma for `--lemmas`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.formats.shards import Strings
from wordkiln.pipeline.corpus.words import WordReader
from wordkiln.pipeline.counting import counters, lemma_counts
from wordkiln.pipeline.counting.ids import WordIds

from ..counting.map_reduce import MapReduce
from ..counting.word_source import WordSource
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product


class Lemmas(StageWork):
    """The lemmas that the parser gave each word of the vocabulary."""

    def make(self, run: StageRun, product: Product) -> None:
        count = partial(_count, _lemmas_of_words, "lemma")
        MapReduce(self, run, product).tally_only(
            count, partial(counters.keep_frequent, 1), self.folder.lemmas
        )


class Forms(StageWork):
    """The forms that each lemma of the vocabulary stood for, so that its models answer for them."""

    def make(self, run: StageRun, product: Product) -> None:
        count = partial(_count, _forms_of_words, "form")
        MapReduce(self, run, product).tally_only(count, partial(counters.keep_frequent, 1), self.folder.forms)


def _lemmas_of_words(reader: WordReader, word_ids: WordIds, shard: str) -> tuple[Ints, Strings]:
    trees = reader.shard(shard).trees(["lemma"])
    forms = trees.tokens.forms
    lemmas = trees.annotations.get("lemma", Strings(["_"], np.zeros_like(forms.ids)))
    has_lemma = ~lemmas.is_one_of("_")
    return word_ids(forms)[has_lemma], lemmas.take(has_lemma)


def _forms_of_words(reader: WordReader, word_ids: WordIds, shard: str) -> tuple[Ints, Strings]:
    forms, lemmas = reader.forms_and_words(shard)
    return word_ids(lemmas.forms), forms.forms


def _count(
    pairs_of: Callable[[WordReader, WordIds, str], tuple[Ints, Strings]],
    column: str,
    source: WordSource,
    group: list[str],
    partitions: int,
    path: Path,
) -> None:
    reader, word_ids = source.reader_and_ids(source.folder.counts("vocabulary"))
    counts = [lemma_counts.count_pairs(*pairs_of(reader, word_ids, shard), column) for shard in group]
    table = lemma_counts.normalized(counters.summed(counts), source.settings.rule, column)
    counters.write_partitions(table, table["word_id"].to_numpy(), partitions, path)
