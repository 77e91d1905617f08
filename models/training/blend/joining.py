"""Joins a corpus's evidence into one vector for each lemma, and from those makes one for each word."""

from collections.abc import Sequence

import numpy as np

from wordkiln.arrays import Floats, Ints, to_unit_length
from wordkiln.compute.threads import in_order

from ...whitening import fit_whitening, row_slabs, scatter
from .evidence import FITTED_ROWS, Evidence, trust
from .grammar import grammar_columns
from .lemmas import Lemmas
from .spelling import add_spelling
from .terms import set_terms_apart

_WHITENING = 0.4
# The map from the sources by form to the lemmas' vectors is a ridge regression with these settings.
_HALF_FITTED_COUNT, _PENALTY = 100, 0.05
# A form with this count is half trusted to say what it means by itself.
_HALF_TRUSTED_COUNT = 50
# Between these cosines with its lemma's forms, a form passes from their common sense to its own.
_OWN_SENSE_COSINE, _SHARED_SENSE_COSINE = 0.5, 0.9
# How much an inflected form keeps of what sets its uses apart from those of its base form.
_DIFFERENCE_WEIGHT = 0.65


def join(sources: Sequence[Evidence], lemmas: Lemmas, dim: int, threads: int) -> Floats:
    """A row of length 1 for each word. Its first columns are its sense, and the last its grammar."""
    grammar = grammar_columns(sources, lemmas, dim, threads)
    sense_dim = dim - grammar.shape[1]
    by_lemma = _joined_lemmas(sources, lemmas, sense_dim, threads)
    by_form = [each for each in sources if each.by_word]
    mapping = _fit_mapping(by_form, by_lemma, lemmas)
    add_spelling(lemmas.names, lemmas.counts, by_lemma, threads)

    # To save memory, the matrix holds each form's own sense until its final row replaces that.
    matrix = np.zeros((len(lemmas.words), dim), np.float32)
    cosines = np.ones(len(matrix), np.float32)
    trusted = trust(lemmas.word_counts, _HALF_TRUSTED_COUNT)

    def fill_own_sense(rows: slice) -> None:
        features = np.hstack([each.by_word[rows] for each in by_form if each.by_word])
        matrix[rows, :sense_dim] = to_unit_length(features @ mapping)

    def compare_with_lemma(rows: slice) -> None:
        together = to_unit_length(lemmas.shares[rows] @ lemmas.pooling @ matrix)
        cosines[rows] = np.where(matrix[rows].any(axis=1), (together * matrix[rows]).sum(axis=1), 1)

    def finish(rows: Ints) -> None:
        bases = lemmas.base_of_word[rows]
        own, shared = matrix[rows, :sense_dim], to_unit_length(lemmas.shares[rows] @ by_lemma)
        apart = np.interp(cosines[rows], [_OWN_SENSE_COSINE, _SHARED_SENSE_COSINE], [1, 0])
        own_share = (trusted[rows] * apart).astype(np.float32)[:, None]
        sense = to_unit_length(own_share * own + (1 - own_share) * shared)
        weights = _DIFFERENCE_WEIGHT * (1 - own_share) * np.minimum(trusted[rows], trusted[bases])[:, None]
        sense += weights * (own - matrix[bases, :sense_dim])
        matrix[rows] = to_unit_length(np.hstack([sense, grammar[rows]]))

    if lemmas.is_inflected.any():
        list(in_order(fill_own_sense, row_slabs(len(matrix)), threads))
        list(in_order(compare_with_lemma, row_slabs(len(matrix)), threads))
    # Base forms come last, since their inflections read their own sense.
    for words in (np.flatnonzero(lemmas.is_inflected), np.flatnonzero(~lemmas.is_inflected)):
        list(in_order(finish, [words[some] for some in row_slabs(len(words))], threads))
    set_terms_apart(lemmas.words, matrix, sense_dim)
    return matrix


def _joined_lemmas(sources: Sequence[Evidence], lemmas: Lemmas, dim: int, threads: int) -> Floats:
    """Before the cut to `dim` axes, a cosine is the sources' weighted mean."""

    def side_by_side(rows: slice) -> Floats:
        return np.hstack([each.by_lemma[rows] * np.float32(each.weight**0.5) for each in sources])

    weights = trust(lemmas.counts[FITTED_ROWS])
    whitening = fit_whitening(side_by_side(FITTED_ROWS), weights, _WHITENING, dim, threads)
    joined = np.empty((len(lemmas), dim), np.float32)

    def fill(rows: slice) -> None:
        joined[rows] = whitening.apply(side_by_side(rows), threads=1)

    list(in_order(fill, row_slabs(len(joined)), threads))
    return joined


def _fit_mapping(by_form: Sequence[Evidence], by_lemma: Floats, lemmas: Lemmas) -> Floats:
    """The linear map that best gives a lemma's vector from these sources alone. It serves forms too."""
    roots = np.sqrt(trust(lemmas.counts[FITTED_ROWS], _HALF_FITTED_COUNT))[:, None]
    features = np.hstack([each.by_lemma[FITTED_ROWS] for each in by_form]) * roots
    gram = scatter(features)
    gram += max(_PENALTY * gram.trace() / max(len(gram), 1), 1e-9) * np.eye(len(gram))
    return np.linalg.solve(gram, features.T @ (by_lemma[FITTED_ROWS] * roots)).astype(np.float32)
