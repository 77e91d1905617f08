"""What the workers do for a comparison. Each task reads the run and the workspace, and writes one file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordkiln.analysis.compare.context_vectors import learn_context_vectors
from wordkiln.analysis.compare.documents import Shard, find_passages
from wordkiln.analysis.compare.findings import Background, Findings, examine, examine_further
from wordkiln.analysis.compare.frequencies import Census, GroupedText
from wordkiln.analysis.compare.neighbors import find_neighbors
from wordkiln.analysis.compare.uses import OFFSET_BITS
from wordkiln.arrays import Ints
from wordkiln.formats.atomic import published
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.formats.shards import read_table, write_table
from wordkiln.workers.counting.word_source import WordSource

_Arrays = TypeVar("_Arrays")


def save_arrays(path: Path, *arrays: Any) -> None:
    with published(path) as draft, draft.open("wb") as file:
        np.savez(file, *arrays)


def load_arrays(path: Path, build: Callable[..., _Arrays]) -> _Arrays:
    with np.load(path) as stored:
        return build(*stored.values())


@dataclass(frozen=True)
class Tasks:
    source: WordSource
    # The number of the run's files of ids.
    files: int
    workspace: Path

    @property
    def context_vectors(self) -> Path:
        return self.workspace / "context-vectors.npz"

    @property
    def background(self) -> Path:
        return self.workspace / "background.npz"

    @property
    def findings(self) -> Path:
        return self.workspace / "findings.npz"

    def grouped_passages(self, file: int) -> Path:
        return self.workspace / f"groups-{file:06d}.npz"

    def find_passages(self, file: int, shards: list[str], field_column: str | None, path: Path) -> None:
        write_table(path, find_passages(self._ids(file), self._shards(shards), field_column))

    def learn_context_vectors(self, path: Path) -> None:
        counts = Vocabulary.read(self.source.folder.counts("vocabulary").words).counts
        save_arrays(path, learn_context_vectors(list(map(self._ids, range(self.files))), counts))

    def count(self, file: int, groups: int, words: int, path: Path) -> None:
        save_arrays(
            path, *Census.of(self._text(file), groups, words, load_arrays(self.context_vectors, np.array))
        )

    def examine(self, words: Ints, path: Path) -> None:
        save_arrays(path, *examine(self._texts(), load_arrays(self.background, Background), words))

    def examine_further(
        self, words: Ints, number: int, as_large: Ints, reshuffles: int, without: Ints, path: Path
    ) -> None:
        background = load_arrays(self.background, Background)
        tallies = examine_further(
            self._texts(),
            background,
            words,
            round_number=number,
            as_large=as_large,
            reshuffles=reshuffles,
            without=without,
        )
        save_arrays(path, *tallies)

    def find_neighbors(self, group: int, counts: Ints, path: Path) -> None:
        save_arrays(path, find_neighbors(load_arrays(self.findings, Findings), group, counts))

    def find_sentences(self, file: int, shard_names: list[str], places: Ints, path: Path) -> None:
        """The sentences at these ascending places in one file of ids."""
        ends = np.flatnonzero(self._ids(file) == SENTENCE_END)
        sentences = np.searchsorted(ends, places - (file << OFFSET_BITS))
        shards = self._shards(shard_names)
        tables = [read_table(each.sentences, ["text", "document"]).slice(0, each.encoded) for each in shards]
        found = pa.concat_tables(tables).cast(pa.schema({"text": pa.large_string(), "document": pa.string()}))
        write_table(path, found.take(sentences).append_column("place", pa.array(places)))

    def _ids(self, file: int) -> Ints:
        return np.asarray(np.load(self.source.folder.counts("vocabulary").ids(file), mmap_mode="r"))

    def _text(self, file: int) -> GroupedText:
        return load_arrays(self.grouped_passages(file), partial(GroupedText, self._ids(file)))

    def _texts(self) -> Iterator[GroupedText]:
        return map(self._text, range(self.files))

    def _shards(self, names: list[str]) -> list[Shard]:
        def encoded(name: str, sentences: Path) -> int:
            if self.source.settings.lemmas:
                return len(self.source.reader().tokens(name).lengths)
            return int(pq.read_metadata(sentences).num_rows)

        paths = map(self.source.folder.sentences, names)
        return [Shard(path, encoded(name, path)) for name, path in zip(names, paths, strict=True)]
