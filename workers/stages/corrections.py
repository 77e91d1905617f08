"""The corrections stage: which of the parser's lemmas the corpus speaks against."""

from functools import partial
from pathlib import Path

from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.atomic import remove
from wordkiln.formats.manifest import ParserIdentity
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.corpus.lemmas import lemma_corrections
from wordkiln.pipeline.corpus.shard import Shard, count_lemmas_of
from wordkiln.pipeline.counting import counters

from ..counting.map_reduce import MapReduce
from ..engine.jobs import Job, Outcome
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product


class Corrections(StageWork):
    def make(self, run: StageRun, product: Product) -> None:
        counter = MapReduce(self, run, product)
        counted = counter.counts.scratch / "counts.parquet"
        counter.expect(tallies=1, encodes=False)
        run.expect(1)
        run.spend([counted.stem])
        counter.tally(partial(_count, self.folder), partial(counters.keep_frequent, 1), counted)
        choose = partial(_choose, counted, self.manifest.parser, self.folder.corrections)
        run.run_here(Job(product.name, self.catalog.key(product), choose))
        remove(counter.counts.scratch)


def _count(folder: RunFolder, group: list[str], partitions: int, path: Path) -> None:
    table = count_lemmas_of([Shard(folder, name) for name in group])
    counters.write_partitions(table, counters.hashes_of(table["form"].to_pylist()), partitions, path)


def _choose(counted: Path, parser: ParserIdentity | None, path: Path) -> Outcome:
    corrections = lemma_corrections(read_table(counted), parser)
    write_table(path, corrections)
    return Outcome([path], {"corrections": len(corrections)})
