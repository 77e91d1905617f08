"""The neighbours of common words, for the report to look up offline."""

import itertools
import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..vectors import Vectors

_NEIGHBORS = 8
_MOST_WORDS = 6000
# Each word is compared with the whole vocabulary, so a very large model has fewer words looked up.
_MOST_COSINES, _FEWEST_WORDS = 1_200_000_000, 1000
# For all the models together, which bounds the time that a sweep takes.
_MOST_LISTS = 100_000
_MOST_BYTES = 3_000_000

WordLists = dict[str, list[str]]


def common_words(vectors: Vectors, models: int) -> list[str]:
    """The first words, which are the commonest in a trained model and in most files."""
    affordable = max(_MOST_COSINES // max(len(vectors), 1), _FEWEST_WORDS)
    words = (word for word in vectors.words if any(map(str.isalpha, word)))
    return list(dict.fromkeys(itertools.islice(words, min(_MOST_WORDS, _MOST_LISTS // models, affordable))))


def nearest_words(vectors: Vectors, words: Sequence[str]) -> tuple[WordLists, WordLists]:
    """The nearest words of each word that has a vector, and the first of those that are set apart."""
    known = [word for word in words if word in vectors]
    found = dict(zip(known, vectors.neighborhoods(known, _NEIGHBORS), strict=True))
    nearest = {word: [other for other, _ in around.nearest] for word, around in found.items()}
    return nearest, {word: apart[:_NEIGHBORS] for word, each in found.items() if (apart := each.set_apart)}


def packed(
    words: Sequence[str], by_model: Mapping[str, WordLists], set_apart: Mapping[str, WordLists]
) -> dict[str, Any]:
    """As many of the first words as fit in a report.

    `spellings` opens with the `words` that can be looked up. For each of those, a model has a line with its
    neighbours' places in `spellings`, as three base-64 digits each. Any that are set apart follow a full
    stop. The lines are joined by spaces.
    """
    digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    tables = [*by_model.values(), *set_apart.values()]
    while True:
        neighbors = (other for own in tables for word in words for other in own.get(word, ()))
        spellings = list(dict.fromkeys(itertools.chain(words, neighbors)))
        codes = dict(zip(spellings, map("".join, itertools.product(digits, repeat=3)), strict=False))
        lines = {
            model: " ".join(_line(word, own, set_apart.get(model, {}), codes) for word in words)
            for model, own in by_model.items()
        }
        pack = {"words": len(words), "spellings": spellings, "models": lines}
        if len(codes) == len(spellings) and len(json.dumps(pack)) <= _MOST_BYTES:
            return pack
        words = words[: len(words) * 4 // 5]


def _line(word: str, nearest: WordLists, set_apart: WordLists, codes: Mapping[str, str]) -> str:
    halves = ("".join(codes.get(other, "") for other in own.get(word, ())) for own in (nearest, set_apart))
    return ".".join(halves).removesuffix(".")
