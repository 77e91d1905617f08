"""The neighbours of common words, for the report to look up offline."""

import itertools
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordkiln.arrays import Floats, Ints, to_unit_length
from wordkiln.compute.best import keep_best
from wordkiln.compute.kernels import exact_kernel

from ..vectors import Vectors

NEIGHBORS = 8
CANDIDATES = 100_000
_MOST_WORDS = 6000
# For all the models together, which bounds the time that a sweep takes.
_MOST_LISTS = 100_000
_MOST_BYTES = 3_000_000
# Cosines are taken in tiles that stay in the cache.
_WORDS_PER_TILE, _CANDIDATES_PER_TILE = 1024, 512


def common_words(vectors: Vectors, models: int) -> list[str]:
    """The first words, which are the commonest in a trained model and in most files."""
    words = (word for word in vectors.words if any(map(str.isalpha, word)))
    return list(dict.fromkeys(itertools.islice(words, min(_MOST_WORDS, _MOST_LISTS // models))))


def nearest_words(vectors: Vectors, words: Sequence[str]) -> dict[str, list[str]]:
    """For each word that has a vector, its nearest among the model's first `CANDIDATES`."""
    matrix, is_known = vectors.look_up(words)
    known = list(itertools.compress(words, is_known))
    asked, own_rows = to_unit_length(matrix[is_known]), vectors.rows(known)
    best = np.full((len(known), NEIGHBORS), -1)
    highest = np.full(best.shape, -np.inf, np.float32)
    count = min(len(vectors), CANDIDATES)
    for first in range(0, count, _CANDIDATES_PER_TILE):
        candidates = vectors.unit(np.arange(first, min(first + _CANDIDATES_PER_TILE, count)))
        for start in range(0, len(known), _WORDS_PER_TILE):
            tile = slice(start, start + _WORDS_PER_TILE)
            _search_tile(asked[tile] @ candidates.T, first, own_rows[tile], best[tile], highest[tile])
    return {
        word: [vectors.words[row] for row in rows if row >= 0]
        for word, rows in zip(known, best.tolist(), strict=True)
    }


def packed(words: Sequence[str], by_model: Mapping[str, Mapping[str, Sequence[str]]]) -> dict[str, Any]:
    """As many of the first words as fit in a report.

    `spellings` opens with the `words` that can be looked up. For each of those, a model has a line with its
    neighbours' places in `spellings`, as three base-64 digits each. The lines are joined by spaces.
    """
    digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    while True:
        neighbors = (other for own in by_model.values() for word in words for other in own.get(word, ()))
        spellings = list(dict.fromkeys(itertools.chain(words, neighbors)))
        codes = dict(zip(spellings, map("".join, itertools.product(digits, repeat=3)), strict=False))
        lines = {
            model: " ".join("".join(codes.get(other, "") for other in own.get(word, ())) for word in words)
            for model, own in by_model.items()
        }
        pack = {"words": len(words), "spellings": spellings, "models": lines}
        if len(codes) == len(spellings) and len(json.dumps(pack)) <= _MOST_BYTES:
            return pack
        words = words[: len(words) * 4 // 5]


@exact_kernel
def _search_tile(cosines: Floats, first: int, own_rows: Ints, best: Ints, highest: Floats) -> None:
    last = best.shape[1] - 1
    for word in range(len(cosines)):
        row = cosines[word]
        # Few tiles hold a nearer word, and this count is vectorised where the search below is not.
        nearer, to_beat = np.int32(0), highest[word, last]
        for at in range(len(row)):
            nearer += np.int32(row[at] > to_beat)
        if not nearer:
            continue
        for at in range(len(row)):
            if row[at] > highest[word, last] and first + at != own_rows[word]:
                keep_best(best[word], highest[word], first + at, row[at])
