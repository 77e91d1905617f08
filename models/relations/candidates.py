"""The words that may be answers, and word pairs as links between them."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from wordkiln.arrays import Flags, Floats, Ints

from ..vectors import UNKNOWN, Vectors
from ..wordnet.matrices import pair_matrix

# A square matrix over the candidates, with a 1 from each source to each of its targets.
Links: TypeAlias = sparse.csr_array


class Candidates:
    """Some of the vectors' words, numbered in the vectors' order, which is commonly that of frequency."""

    def __init__(self, vectors: Vectors, rows: Ints) -> None:
        self.vectors = vectors
        self.rows: Ints = np.unique(rows[rows != UNKNOWN])
        self.units: Floats = vectors.unit(self.rows)
        # The extra last element answers for UNKNOWN.
        self._number_of_row = np.full(len(vectors) + 1, UNKNOWN)
        self._number_of_row[self.rows] = np.arange(len(self.rows))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def words(self) -> list[str]:
        return [self.vectors.words[row] for row in self.rows]

    def at_rows(self, rows: Ints) -> Ints:
        """The number of the candidate at each row of the vectors, or UNKNOWN."""
        return self._number_of_row[rows]

    def numbers(self, words: Iterable[str]) -> Ints:
        return self.at_rows(self.vectors.rows(words))

    def links(self, pairs: Ints) -> Links:
        """The pairs of two different known words."""
        sources, targets = pairs[pairs[:, 0] != pairs[:, 1]].T
        return pair_matrix(sources, targets, (len(self), len(self))).astype(np.float32)


def whole_vocabulary(vectors: Vectors) -> Ints:
    """One row for each word whatever its case, so that `Dog` is not an answer to `dog`."""
    rows: dict[str, int] = {}
    for row, word in enumerate(vectors.words):
        lower = vectors.rule.lower(word)
        if lower not in rows:
            rows[lower] = row if (found := vectors.row(lower)) == UNKNOWN else found
    return np.array(list(rows.values()))


def shared_vocabulary(models: Iterable[Vectors]) -> frozenset[str] | None:
    """The words, in lower case, that all of these have; or None if they look up the same words anyway.

    Only one model need be in memory at a time.
    """
    vocabularies = set()
    for model in models:
        words = frozenset(word for word in map(model.rule.lower, model.words) if model.row(word) != UNKNOWN)
        vocabularies.add((words, model.rule if model.normalized else None))
    if len(vocabularies) < 2:
        return None
    return frozenset.intersection(*(words for words, _ in vocabularies))


def sources_of(links: Links) -> Ints:
    return np.flatnonzero(np.diff(links.indptr))


def best_first(scores: Floats, count: int) -> Ints:
    """The columns of each row's highest scores."""
    count = min(count, scores.shape[1])
    best = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1, kind="stable")
    return np.take_along_axis(best, order, axis=1)


def is_linked(links: Links, chosen: Ints) -> Flags:
    """Whether each row of `links` has each of the columns in that row of `chosen`."""
    rows = np.repeat(np.arange(len(chosen)), chosen.shape[1])
    return np.asarray(links[rows, chosen.ravel()] > 0).reshape(chosen.shape)
