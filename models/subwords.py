"""fastText's character n-grams (Bojanowski et al. 2017), which give a vector to a word never seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints, starts_of

_WORDS_A_BATCH = 20_000


class Hashing(NamedTuple):
    minn: int
    maxn: int
    bucket: int

    def buckets_of(self, words: Sequence[str]) -> tuple[Ints, Ints]:
        """The buckets of all the words' n-grams, and how many each word has."""
        from gensim.models.fasttext import ft_ngram_hashes

        buckets = [np.zeros(0, np.int32)]
        sizes: list[int] = []
        for first in range(0, len(words), _WORDS_A_BATCH):
            hashes = [ft_ngram_hashes(word, *self) for word in words[first : first + _WORDS_A_BATCH]]
            buckets.append(np.fromiter(chain.from_iterable(hashes), np.int32))
            sizes += map(len, hashes)
        return np.concatenate(buckets), np.array(sizes, np.int64)


@dataclass(frozen=True, eq=False)
class Subwords:
    hashing: Hashing
    # Row i of `matrix` is bucket `buckets[i]`, in ascending order. No training word fell in the others,
    # which are zero, where fastText leaves random numbers.
    buckets: Ints
    matrix: Floats

    def sums(self, words: Sequence[str]) -> tuple[Floats, Ints]:
        """For each word, the sum of its n-grams' vectors, and their number."""
        buckets, sizes = self.hashing.buckets_of(words)
        rows = np.minimum(np.searchsorted(self.buckets, buckets), len(self.buckets) - 1)
        is_used = self.buckets[rows] == buckets
        starts = starts_of(is_used)[starts_of(sizes)].tolist()
        rows, matrix = rows[is_used], np.asarray(self.matrix)
        sums = np.empty((len(words), matrix.shape[1]), np.float32)
        for word in range(len(words)):
            np.add.reduce(matrix[rows[starts[word] : starts[word + 1]]], out=sums[word])
        return sums, sizes
