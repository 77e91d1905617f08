"""Which rows of a vector file to load."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wordkiln.arrays import Floats
from wordkiln.errors import InputError, SettingsError
from wordkiln.normalization import PLAIN_RULE, normalize
from wordkiln.progress import log

from ..vectors import Vectors
from ..word_lookup import UNKNOWN, plain_spellings


@dataclass(frozen=True)
class Selection:
    # Only the file's first rows, and of those only these words.
    limit: int | None = None
    words: frozenset[str] | None = None

    @classmethod
    def of(cls, limit: int | None, words: Iterable[str] | None) -> Self:
        """Each word also selects the forms that a look-up of it would fall back on."""
        if limit is not None and limit < 1:
            raise SettingsError(f"limit = {limit}: give 1 or more.")
        forms = (form for word in words or () for form in (word, *plain_spellings(word), normalize(word)))
        return cls(limit, None if words is None else frozenset(forms))

    @cached_property
    def first_fields(self) -> frozenset[str]:
        """What a line of text starts with, up to its first space, if its word is wanted."""
        return frozenset(word.partition(" ")[0] for word in self.words or ())

    def wants(self, word: str) -> bool:
        return self.words is None or word in self.words

    def rows(self, words: Sequence[str]) -> list[int]:
        return [row for row, word in enumerate(words[: self.limit]) if self.wants(word)]

    def apply(self, vectors: Vectors) -> Vectors:
        if self.words is None and self.limit is None:
            return vectors
        rows: slice | list[int]
        if self.words is None:
            # A slice of a mapped matrix is no copy.
            rows = slice(self.limit)
            words = vectors.words[rows]
        else:
            rows = self.rows(vectors.words)
            if vectors.rule != PLAIN_RULE or vectors.lemmas:
                # Only the model knows what its look-ups fall back on.
                first_rows = replace(vectors, words=vectors.words[: self.limit])
                rows = sorted({*rows, *map(first_rows.finder.answering_row, self.words)} - {UNKNOWN})
            words = [vectors.words[row] for row in rows]
        counts = None if vectors.counts is None else vectors.counts[rows]
        return replace(vectors, words=words, matrix=vectors.matrix[rows], counts=counts)


def checked(words: list[str], matrix: Floats, source: object) -> Vectors:
    """The rows of someone's file, less each repeat of a word."""
    if len(matrix) and not np.isfinite([matrix.min(), matrix.max()]).all():
        word = words[np.flatnonzero(~np.isfinite(matrix).all(axis=1))[0]]
        raise InputError(f"{source}: the vector of {word!r} is not finite. Remove it, or train again.")
    if len(set(words)) == len(words):
        return Vectors(words, matrix)
    firsts: dict[str, int] = {}
    repeats = [word for row, word in enumerate(words) if firsts.setdefault(word, row) != row]
    log.warning("%s: %d rows repeat a word, such as %r. The first is kept.", source, len(repeats), repeats[0])
    return Vectors(list(firsts), matrix[list(firsts.values())])
