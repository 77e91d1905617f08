"""The work of a stage that makes one table of counts from the run's words, and no ids."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from wordkiln.formats.atomic import remove
from wordkiln.normalization import WordSettings

from ..engine.jobs import Outcome
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product
from .map_reduce import MapReduce, Reducer
from .word_source import WordSource

# A `Mapper` that is first given the source of the words.
WordMapper = Callable[[WordSource, list[str], int, Path], Outcome]


def tally_words(
    work: StageWork, run: StageRun, product: Product, count: WordMapper, reduce: Reducer, result: Path
) -> None:
    counts, key = work.folder.counts(product.name), work.catalog.key(product)
    source = WordSource(work.folder, WordSettings.of(product.settings), key)
    names = [shard.name for shard in work.catalog.jobs(product.reads[0])]
    counter = MapReduce(run, names, counts, key)
    counter.expect(tallies=1, encodes=False)
    counter.tally(partial(count, source), reduce, result)
    remove(counts.scratch)
