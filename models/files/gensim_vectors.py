"""Reads gensim's `KeyedVectors`."""

from dataclasses import replace
from typing import Any

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.errors import InputError

from ..gensim_keys import NormalizingFastText, WordIndex
from ..subwords import Hashing, Subwords
from ..vectors import Vectors
from .selection import checked

# What gensim saved from release 0.2.0 looks for the two classes here.
__all__ = ["NormalizingFastText", "WordIndex", "from_gensim"]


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
