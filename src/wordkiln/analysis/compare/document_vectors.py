"""A word's document vectors: one average context vector for each document that uses it."""

from typing import NamedTuple, Self

import numpy as np

from wordkiln.analysis.compare.context_vectors import DIM
from wordkiln.analysis.compare.frequencies import LEAST_DOCUMENTS_OF_A_WORD
from wordkiln.analysis.compare.uses import DrawnUses
from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import WIDTH, load, store

# A document weighs as the cube root of its uses, up to this many.
_MOST_WEIGHED_USES = 16


class DocumentVectors(NamedTuple):
    """Each has a row for each document."""

    vectors: Floats
    weights: Floats
    groups: Ints

    @classmethod
    def of(cls, uses: DrawnUses, use_vectors: Floats, styles: Floats) -> Self:
        """Those of the groups that have enough. `styles` has each group's average context of any word."""
        vectors, counts, groups = _by_document(use_vectors, uses.documents, uses.groups)
        is_kept = np.bincount(groups)[groups] >= LEAST_DOCUMENTS_OF_A_WORD
        if not is_kept.all():
            vectors, counts, groups = vectors[is_kept], counts[is_kept], groups[is_kept]
        vectors /= counts[:, None]
        weights = np.cbrt(np.minimum(counts, _MOST_WEIGHED_USES))
        if len(groups):
            _discount_styles(vectors, weights, groups, styles)
        return cls(vectors, weights, groups)

    def averages(self, groups: int) -> tuple[Floats, Floats]:
        """Each group's average vector, and the squared distance by which chance is expected to move it."""
        shares = (self.groups == np.arange(groups)[:, None]) * self.weights
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        means = shares @ self.vectors
        deviations = self.vectors - means[self.groups]
        shares *= shares
        return means, shares @ np.einsum("ij,ij->i", deviations, deviations) / (1 - shares.sum(axis=1))


def _discount_styles(vectors: Floats, weights: Floats, groups: Ints, styles: Floats) -> None:
    """Take off as much of the groups' general difference as this word shows, and no more.

    Taking off all of it would make a word whose use is just the same seem to differ.
    """
    group_weights = (groups == np.arange(len(styles))[:, None]) * weights
    totals = group_weights.sum(axis=1)
    offsets = styles - totals @ styles / totals.sum()
    shown, whole = np.vdot(group_weights @ vectors, offsets), np.vdot(totals[:, None] * offsets, offsets)
    if shown > 0 and whole > 0:
        vectors -= (offsets * min(shown / whole, 1))[groups]


@exact_kernel
def _by_document(vectors: Floats, documents: Ints, groups: Ints) -> tuple[Floats, Floats, Ints]:
    """The sums and counts of uses that are in the order of their documents, and the documents' groups."""
    sums, counts = np.zeros((len(vectors), DIM), np.float32), np.zeros(len(vectors), np.float32)
    own_groups, row = np.zeros(len(vectors), np.int64), -1
    for use in range(len(vectors)):
        row += use == 0 or documents[use] != documents[use - 1]
        own_groups[row] = groups[use]
        counts[row] += 1
        for lane in range(0, DIM, WIDTH):
            store(sums, row * DIM + lane, load(sums, row * DIM + lane) + load(vectors, use * DIM + lane))
    return sums[: row + 1], counts[: row + 1], own_groups[: row + 1]
