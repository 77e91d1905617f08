"""A corpus as its window models read it: files of word ids, each of a few shards."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordkiln.arrays import Ints, ranges
from wordkiln.formats.counts import SENTENCE_END

from .shard import Shard


@dataclass(frozen=True)
class EncodedText:
    path: Path
    shards: list[Shard]
    # The number in the corpus of each shard's first sentence, and of the one after the last.
    sentence_starts: Ints
    has_lemmas: bool

    def ids(self) -> Ints:
        """Each sentence's words, followed by `SENTENCE_END`."""
        return np.asarray(np.load(self.path, mmap_mode="r"))

    def sentences(self) -> tuple[Ints, Ints]:
        """For each of its sentences, its number in the corpus, and the offset of its `SENTENCE_END`."""
        sizes = np.diff(self.sentence_starts)
        if self.has_lemmas:
            # The sentences at a shard's end that have no tree are left out.
            sizes = np.array([len(shard.parsed_tokens().lengths) for shard in self.shards])
        return ranges(self.sentence_starts[:-1], sizes), np.flatnonzero(self.ids() == SENTENCE_END)
