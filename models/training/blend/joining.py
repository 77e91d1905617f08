"""Joins a corpus's evidence into one vector for each lemma, and from those makes one for each word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, to_unit_length

from ...whitening import fit_whitening, row_slabs
from .lemmas import Lemmas
from .sparse import product
from .spelling import spelling_vectors

# A lemma with this count has half the say of a frequent one in which dimensions are kept.
HALF_WEIGHT_COUNT = 500
_WHITENING_OF_SOURCES, _WHITENING_OF_BLEND = 0.8, 0.25
# Spelling's weight falls from the first number to half of it at the second, a lemma's count.
_SPELLING_WEIGHT, _HALF_SPELLING_COUNT = 3.0, 100
# How far a word's own vectors move it from its lemma's.
_OWN_WEIGHT = 0.4


class Evidence(NamedTuple):
    """Vectors from one source. A row of zeros stands for no evidence."""

    by_lemma: Floats
    # Where the source also tells a lemma's words apart.
    by_word: Floats | None = None


def importance(counts: Floats) -> Floats:
    return (counts / (counts + HALF_WEIGHT_COUNT)).astype(np.float32)


def whitened(matrix: Floats, counts: Floats, threads: int) -> Floats:
    """Without its mean, and with its strongest directions weakened, so that no source drowns another."""
    unit = to_unit_length(matrix)
    whitening = fit_whitening(unit, importance(counts), _WHITENING_OF_SOURCES, unit.shape[1], threads)
    return whitening.apply(unit, threads)


def evidence_of_words(matrix: Floats, counts: Floats, lemmas: Lemmas, threads: int) -> Evidence:
    """A lemma's vector is the mean of its words'. The frequent ones count more, but not in proportion."""
    by_word = whitened(matrix, counts, threads)
    by_lemma = product(lemmas.pooling(np.sqrt(counts)), by_word, threads)
    return Evidence(to_unit_length(by_lemma), by_word)


def join(
    sources: Sequence[Evidence], weights: Sequence[float], lemmas: Lemmas, dim: int, threads: int
) -> Floats:
    """A row of length 1 for each word. Before the cut to `dim`, a cosine is the sources' weighted mean."""
    scales = np.sqrt(np.array(weights) / sum(weights))
    joined = np.hstack([each.by_lemma * float(scale) for each, scale in zip(sources, scales, strict=True)])
    whitening = fit_whitening(joined, importance(lemmas.counts), _WHITENING_OF_BLEND, dim, threads)
    by_lemma = whitening.apply(joined, threads)
    del joined

    spelt = spelling_vectors(lemmas.names, lemmas.counts, by_lemma, threads)
    spelt *= (_SPELLING_WEIGHT * _HALF_SPELLING_COUNT / (_HALF_SPELLING_COUNT + lemmas.counts))[:, None]
    matrix = np.array(product(lemmas.shares, to_unit_length(by_lemma + spelt), threads))

    # Whitening has stretched the basis. This brings a word's own part to the scale of its lemma's.
    basis = whitening.basis / max(float(np.linalg.norm(whitening.basis, axis=0).mean()), 1e-9)
    bases = np.split(basis, np.cumsum([each.by_lemma.shape[1] for each in sources])[:-1])
    for source, own_basis, scale in zip(sources, bases, scales, strict=True):
        if source.by_word is not None:
            own = source.by_word - product(lemmas.shares, source.by_lemma, threads)
            own[~source.by_word.any(axis=1)] = 0
            for rows in row_slabs(len(matrix)):
                matrix[rows] += float(_OWN_WEIGHT * scale) * (own[rows] @ own_basis)
    return to_unit_length(matrix)
