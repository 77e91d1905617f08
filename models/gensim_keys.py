"""gensim's `KeyedVectors` that find words as wordkiln does. What gensim saves names the classes here."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from wordkiln.arrays import Floats, Ints

from .subwords import Subwords
from .word_lookup import UNKNOWN, WordFinder


class WordIndex(dict[str, int]):
    """A `key_to_index` that finds words as wordkiln does. Each of gensim's look-ups goes through it."""

    def __init__(self, words: list[str], carried: dict[str, Any]) -> None:
        self.carried = carried
        self.finder = WordFinder(words, carried["normalized"], carried["rule"], carried["lemmas"])
        super().__init__(zip(words, map(self.finder.rows.__getitem__, words), strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.finder.words, self.carried), None, None, iter(self.items())

    def __contains__(self, key: object) -> bool:
        return super().__contains__(self._own(key))

    def __getitem__(self, key: str) -> int:
        return super().__getitem__(self._own(key))

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(self._own(key), default)

    def _own(self, key: Any) -> Any:
        row = self.finder.answering_row(key) if isinstance(key, str) else UNKNOWN
        return key if row == UNKNOWN else self.finder.words[row]


class NormalizingFastText(FastTextKeyedVectors):  # type: ignore[misc]
    """Takes an unseen word's n-grams from the spelling that the corpus would have given it."""

    def get_vector(self, word: Any, norm: bool = False) -> Any:
        index = self.key_to_index
        if isinstance(word, str) and isinstance(index, WordIndex) and word not in index:
            word = index.finder.spelling(word)
        return super().get_vector(word, norm=norm)


def keyed_vectors(
    words: list[str], matrix: Floats, counts: Ints | None, subwords: Subwords | None, carried: dict[str, Any]
) -> KeyedVectors:
    """`carried` has the fields of `Vectors` for which gensim has no place."""
    dim = matrix.shape[1]
    keyed = NormalizingFastText(dim, *subwords.hashing) if subwords else KeyedVectors(dim)
    keyed.index_to_key = list(words)
    keyed.key_to_index = WordIndex(list(words), carried)
    keyed.vectors, keyed.next_index = np.array(matrix, np.float32), len(words)
    if counts is not None:
        keyed.expandos["count"] = np.array(counts)
    if subwords:
        keyed.vectors_ngrams = np.zeros((subwords.hashing.bucket, dim), np.float32)
        keyed.vectors_ngrams[subwords.buckets] = subwords.matrix
        # gensim averages these with the n-grams again when it loads what it has saved.
        sums, sizes = subwords.sums(words)
        keyed.vectors_vocab = (keyed.vectors * (sizes[:, None] + 1) - sums).astype(np.float32)
    return keyed
