"""The casing stage, for `--keep-case`: which words owe their capital to opening a sentence."""

from pathlib import Path

from wordkiln.formats.array_files import write_table
from wordkiln.pipeline.counting import counters
from wordkiln.pipeline.text import casing

from ..counting.map_reduce import MapReduce
from ..counting.word_source import WordSource
from ..engine.jobs import Outcome
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product


class Casing(StageWork):
    def make(self, run: StageRun, product: Product) -> None:
        MapReduce(self, run, product).tally_only(count_cases, keep_openers, self.folder.casing)


def count_cases(source: WordSource, group: list[str], partitions: int, path: Path) -> Outcome:
    words = list(map(source.reader().written_tokens, group))
    table = counters.summed([casing.count_cases(tokens, source.settings.rule) for tokens in words])
    counters.write_partitions(table, counters.hashes_of(table["word"].to_pylist()), partitions, path)
    return Outcome([path], {"tokens": sum(map(len, words))})


def keep_openers(maps: list[Path], partition: int, path: Path) -> None:
    write_table(path, casing.usually_small(counters.read_partition(maps, partition)))
