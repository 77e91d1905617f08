"""What a counting task is sent, so that its worker can read the run's shards as words."""

from dataclasses import dataclass

from wordkiln.formats.array_files import read_table
from wordkiln.formats.run_folder import CountsFolder, RunFolder
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.words import WordReader
from wordkiln.pipeline.counting.ids import WordIds

from ..engine.jobs import loaded


@dataclass(frozen=True)
class WordSource:
    folder: RunFolder
    settings: WordSettings
    # Of the product that is being made.
    key: str
    # The products that it reads.
    reads: tuple[str, ...] = ()

    def reader(self) -> WordReader:
        return loaded(self._name("reader"), self._new_reader)

    def reader_and_ids(self, counts: CountsFolder) -> tuple[WordReader, WordIds]:
        def load() -> tuple[WordReader, WordIds]:
            return self._new_reader(), WordIds(counts.words)

        return loaded(self._name("reader and ids"), load)

    def _new_reader(self) -> WordReader:
        corrections = read_table(self.folder.corrections) if "corrections" in self.reads else None
        return WordReader(self.folder, self.settings, corrections)

    def _name(self, tool: str) -> str:
        # Copies of a run have the same keys, and may share a cluster.
        return f"{self.key} {tool} of {self.folder.root}"
