"""To and from gensim's `KeyedVectors`. What gensim saves names the classes here, so they must not move."""

from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from wordkiln.arrays import Floats, Ints
from wordkiln.errors import InputError

from ..subwords import Hashing, Subwords
from ..vectors import Vectors
from ..word_lookup import UNKNOWN, WordFinder
from .selection import checked

# The fields of `Vectors` for which gensim has no place.
_CARRIED = ("normalized", "rule", "lemmas", "text", "provenance")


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


def to_gensim(vectors: Vectors) -> KeyedVectors:
    dim, subwords = vectors.matrix.shape[1], vectors.subwords
    keyed = NormalizingFastText(dim, *subwords.hashing) if subwords else KeyedVectors(dim)
    keyed.index_to_key = list(vectors.words)
    keyed.key_to_index = WordIndex(list(vectors.words), {name: getattr(vectors, name) for name in _CARRIED})
    keyed.vectors, keyed.next_index = np.array(vectors.matrix, np.float32), len(vectors)
    if vectors.counts is not None:
        keyed.expandos["count"] = np.array(vectors.counts)
    if subwords:
        keyed.vectors_ngrams = np.zeros((subwords.hashing.bucket, dim), np.float32)
        keyed.vectors_ngrams[subwords.buckets] = subwords.matrix
        # gensim averages these with the n-grams again when it loads what it has saved.
        sums, sizes = subwords.sums(vectors.words)
        keyed.vectors_vocab = (keyed.vectors * (sizes[:, None] + 1) - sums).astype(np.float32)
    return keyed


def from_gensim(model: Any, source: object = "The gensim vectors") -> Vectors:
    """From `KeyedVectors`, or a model that has them. The arrays are shared."""
    keyed = getattr(model, "wv", model)
    # gensim keeps None for each row that it has made room for and not filled.
    keys = [key for key in keyed.index_to_key if key is not None]
    if not keys:
        raise InputError(f"{source}: have no words. Train or load them first.")
    matrix: Floats = np.asarray(keyed.vectors[: len(keys)], np.float32)
    vectors = checked(list(map(str, keys)), matrix, source)
    if len(vectors) == len(keys):
        vectors = replace(vectors, counts=_counts(keyed, len(keys)))
    if isinstance(keyed.key_to_index, WordIndex):
        vectors = replace(vectors, **keyed.key_to_index.carried)
    if getattr(keyed, "bucket", 0):
        hashing = Hashing(keyed.min_n, keyed.max_n, keyed.bucket)
        vectors = replace(vectors, subwords=Subwords(hashing, np.arange(keyed.bucket), keyed.vectors_ngrams))
    return vectors


def _counts(keyed: Any, words: int) -> Ints | None:
    counts = np.asarray(keyed.expandos.get("count", ()), np.int64)[:words]
    # For a file without counts, gensim counts down by one.
    is_made_up = (np.diff(counts) == -1).all()
    return None if len(counts) != words or is_made_up else counts
