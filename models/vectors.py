"""Word vectors, apart from whatever trained them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.normalization import normalize

UNKNOWN = -1


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """Row i of `matrix` is the vector of `words[i]`."""

    words: list[str]
    matrix: Floats
    # Whether the words went through wordkiln's normalisation, which look-ups then apply too.
    normalized: bool = False
    provenance: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    def __contains__(self, word: str) -> bool:
        return self.row(word) != UNKNOWN

    def __getitem__(self, word: str) -> Floats:
        if word not in self:
            raise KeyError(word)
        vector: Floats = self.matrix[self.row(word)]
        return vector

    def row(self, word: str) -> int:
        """The row of `word` as it is written, or else as the model's corpus would have written it."""
        if word in self._rows:
            return self._rows[word]
        return self._rows.get(normalize(word) if self.normalized else word.lower(), UNKNOWN)

    def rows(self, words: Iterable[str]) -> Ints:
        return np.array([self.row(word) for word in words], np.int64)

    def unit(self, rows: Ints) -> Floats:
        """The given rows at length 1. A zero vector stays zero."""
        vectors = np.asarray(self.matrix[rows], np.float32)
        return vectors / _lengths(vectors)[:, None]

    def nearest(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The other words with the highest cosine to `word`, best first."""
        cosines = self.matrix @ (self[word] / self._lengths[self.row(word)]) / self._lengths
        best = np.argsort(-cosines, kind="stable")[: count + 1]
        return [(self.words[row], float(cosines[row])) for row in best if row != self.row(word)][:count]

    @cached_property
    def _rows(self) -> dict[str, int]:
        # Backwards, so that the first of two equal words wins.
        return dict(zip(reversed(self.words), range(len(self.words) - 1, -1, -1), strict=True))

    @cached_property
    def _lengths(self) -> Floats:
        return _lengths(self.matrix)


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.where(lengths > 0, lengths, np.float32(1))
