"""The contexts stage: for each recipe, the counts of dependency contexts, and the corpus as pairs of ids."""

from functools import partial
from pathlib import Path

import numpy as np

from wordkiln.errors import SettingsError
from wordkiln.formats.array_files import write_ids
from wordkiln.formats.run_folder import CountsFolder
from wordkiln.pipeline.contexts.recipe_fit import misfit
from wordkiln.pipeline.contexts.recipes import RECIPES, PairSettings
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.pipeline.counting import counters, ids
from wordkiln.progress import log

from ..counting.map_reduce import MapReduce
from ..counting.word_source import WordSource
from ..engine.driver import Driver
from ..engine.jobs import Outcome, loaded
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product


class Contexts(StageWork):
    def __init__(self, stage: str, driver: Driver) -> None:
        super().__init__(stage, driver)
        self._checked: set[str] = set()

    def check(self, products: list[Product]) -> None:
        """A recipe is tried on the parses as soon as there are any."""
        for product in products:
            if product.name not in self._checked and (parses := self.catalog.intact(product.reads[0])):
                self._checked.add(product.name)
                shards = [Shard(self.folder, shard.name) for shard in parses.jobs]
                _require_fit(shards, PairSettings.of(product.settings))

    def make(self, run: StageRun, product: Product) -> None:
        counter, settings = MapReduce(self, run, product), PairSettings.of(product.settings)
        counts, source = counter.counts, counter.source
        frequent = partial(counters.keep_frequent, product.settings["min_count"])
        if "vocabulary" in product.reads:
            counter.expect(tallies=1)
            counter.copy_words(self.folder.counts("vocabulary"))
        else:
            counter.expect(tallies=2)
            counter.tally(partial(count_words, source), frequent, counts.words, settings=settings)
        count = partial(count_contexts, source, counts, settings)
        maps = counter.tally(count, frequent, counts.contexts, wanted=counter.unencoded())
        counter.encode([partial(encode_pairs, counts, source.key, path) for path in maps])


def _require_fit(shards: list[Shard], settings: PairSettings) -> None:
    problem = misfit(map(Shard.trees, shards), settings)
    if problem and not settings.has_first_rules:
        raise SettingsError(
            f"{problem}.\nGive --recipe berlitz, which takes any labels, or a parser with those of UD, "
            "spaCy's English models, TIGER or PALAVRAS. The parses are kept."
        )
    if problem:
        # The first rules allow it, and stored runs must be able to go on.
        log.warning("%s. --recipe berlitz takes any labels, and a new run knows TIGER's.", problem)


def count_words(source: WordSource, group: list[str], partitions: int, path: Path) -> Outcome:
    words = map(source.reader().parsed_tokens, group)
    return Outcome([path], {"tokens": counters.count_words(words, partitions, path, source.settings.rule)})


def count_contexts(
    source: WordSource,
    counts: CountsFolder,
    settings: PairSettings,
    group: list[str],
    partitions: int,
    path: Path,
) -> Outcome:
    reader, word_ids = source.reader_and_ids(counts)
    trees = (reader.trees(shard, RECIPES[settings.recipe].annotations) for shard in group)
    pairs = counters.count_contexts(trees, word_ids, settings, partitions, path)
    write_ids(path.with_suffix(".npy"), pairs, durable=False)
    return Outcome([path, path.with_suffix(".npy")])


def encode_pairs(counts: CountsFolder, key: str, counted: Path, path: Path) -> Outcome:
    context_ids = loaded(f"{key} contexts", lambda: ids.ContextIds(counts.contexts))
    pairs = context_ids.encode(counted, np.load(counted.with_suffix(".npy")))
    write_ids(path, pairs)
    return Outcome([path], {"pairs": len(pairs)})
