"""A corpus as the trainer sees it: vocabularies, and files of ids that are read a chunk at a time."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.formats.counts import Vocabulary, read_pair_vocabularies
from wordkiln.formats.records import ProductRecord
from wordkiln.formats.run_folder import RunFolder

from .kinds import TOKENS


class IdFile(NamedTuple):
    """32-bit ids from byte `offset` on: tokens with sentence ends, word-context pairs, or co-occurrences."""

    # A path, or the descriptor of a temporary file that has no name to leave behind.
    file: Path | int
    offset: int
    rows: int
    columns: int
    # If it is given, each id is read as its entry here, and a sentence's end as the last.
    renumbering: Ints | None = None

    @classmethod
    def of_array(cls, path: Path) -> Self:
        ids = np.load(path, mmap_mode="r")
        return cls(path, ids.offset, len(ids), ids.shape[1] if ids.ndim == 2 else 1)

    def read(self, first: int, end: int) -> Ints:
        ids = np.empty((end - first) * self.columns, np.int32)
        return ids[: self.read_into(ids, first)]

    def read_into(self, ids: Ints, first: int) -> int:
        """Fill `ids` from row `first` on, as far as the file goes. Returns how many were read."""
        with open(self.file, "rb", buffering=0, closefd=isinstance(self.file, Path)) as file:
            count = os.preadv(file.fileno(), [ids.data], self.offset + first * 4 * self.columns) // 4
        if self.renumbering is not None:
            ids[:count] = self.renumbering.take(ids[:count])
        return count


@dataclass(frozen=True)
class Corpus:
    words: Vocabulary
    # None where a word's contexts are the words around it.
    contexts: Vocabulary | None
    files: list[IdFile]
    # Whether the words went through `normalize`, which look-ups must then do too.
    normalized: bool
    # What a model's provenance says of its corpus.
    origin: dict[str, Any]
    # Changes whenever anything that a model learns from does.
    key: str
    # Beside pairs, for `hybrid`: the same text as tokens.
    text: "Corpus | None" = None
    # The run that it is from, and by stage, the further counts that the model reads there.
    run: RunFolder | None = None
    further: Mapping[str, ProductRecord] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        """How long its text is. A file of pairs has no text, so there it is the number of pairs."""
        return int(self.words.counts.sum())


def read_run_corpus(run: RunFolder, counts: Sequence[ProductRecord]) -> Corpus:
    """The corpus of the first counts. The others are its `further` ones."""
    record, *others = counts
    folder, further = run.counts(record.name), {each.stage: each for each in others}
    contexts = None
    if folder.contexts.exists():
        words, contexts = read_pair_vocabularies(folder)
    else:
        words = Vocabulary.read(folder.words)
    return Corpus(
        words,
        contexts,
        list(map(IdFile.of_array, folder.id_files())),
        normalized=True,
        origin=dict(record.settings),
        key="".join(each.digest for each in counts),
        text=read_run_corpus(run, [further[TOKENS]]) if TOKENS in further else None,
        run=run,
        further=further,
    )
