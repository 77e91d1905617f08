"""How far a teacher is right about each word, and what stands in for its vector where it is not.

The corpus's vector of a word predicts the teacher's. If the teacher's real one is no closer to that than
a random word's would be, the teacher does not know the word, or knows another sense of it.
"""

import numpy as np
from scipy.special import expit

from wordkiln.arrays import Floats, Ints, to_unit_length
from wordkiln.progress import log

from ..nearest import find_nearest

_RIDGE = 1.0
# Without evidence, a teacher is right about 7 words in 8.
_PRIOR_LOG_ODDS = 2.0
# Above this, a guess would change a vector too little to be worth its time.
_FULL_TRUST = 0.9
# Frequent words agree by 3 or 4 of chance's standard deviations, but by under 2 with a teacher of another
# language, which shares only their spelling.
_LEAST_DEVIATIONS = 2.3
_RANDOM_PAIRS = 5000
_WORDS_PER_BAND = 1000
_NEIGHBORS = 10
# A neighbour's weight is exp(cosine / _TEMPERATURE).
_TEMPERATURE = 0.1
_WORDS_PER_BATCH = 512


def ridge_solver(sources: Floats) -> Floats:
    """Its product with a target for each source is the linear map that ridge regression finds."""
    gram = (sources.T @ sources).astype(np.float64) + _RIDGE * np.eye(sources.shape[1])
    return np.asarray(np.linalg.inv(gram).astype(np.float32) @ sources.T)


def predict_teacher(own: Floats, taught: Floats, anchors: Ints) -> Floats:
    """Each word's vector in the teacher's space, by a linear map that is fitted on the other anchors."""
    solver = ridge_solver(own[anchors])
    predicted = own @ (solver @ taught[anchors])
    # Leave-one-out: in a small vocabulary, a word's own part in the fit would vouch for it.
    leverages = np.einsum("ij,ji->i", own[anchors], solver)
    predicted[anchors] -= leverages[:, None] * taught[anchors]
    return to_unit_length(predicted)


def trust_in(taught: Floats, predicted: Floats, shared: Ints, name: str) -> Floats:
    """For each word, the probability that the teacher means by it what the corpus does.

    `shared` has the words that both models know, most frequent first.
    """
    agreement = np.einsum("ij,ij->i", taught, predicted)[shared]
    firsts, seconds = np.random.default_rng(0).choice(shared, (2, _RANDOM_PAIRS))
    by_chance = np.einsum("ij,ij->i", taught[firsts], predicted[seconds])
    chance, variance = np.median(by_chance), max(by_chance.var(), 1e-6)
    # A rare word's own vector is noisy, so it agrees less, and its disagreement is weaker evidence.
    bands = np.array_split(np.arange(len(shared)), max(1, len(shared) // _WORDS_PER_BAND))
    medians = [np.median(agreement[band]) for band in bands]
    usual = np.interp(np.arange(len(shared)), [band.mean() for band in bands], medians)
    if medians[0] - chance < _LEAST_DEVIATIONS * np.sqrt(variance):
        log.warning(
            "Warning: %s agrees with the model little more than chance would, and may make it worse. "
            "Check that it knows the corpus's language, and that the model had enough text.",
            name,
        )
    # The log of the likelihood ratio of two normal distributions: around the usual, and around chance.
    evidence = np.maximum(usual - chance, 0) * (agreement - (usual + chance) / 2) / variance
    trust = np.zeros(len(taught), np.float32)
    trust[shared] = expit(_PRIOR_LOG_ODDS + evidence)
    trust[trust > _FULL_TRUST] = 1
    return trust


def filled_in(taught: Floats, trust: Floats, own: Floats, predicted: Floats, anchors: Ints) -> Floats:
    """The teacher's vectors, each mixed with a guess from the corpus as far as it is not trusted.

    A guess is half the prediction, and half the teacher's vectors of the word's trusted neighbours.
    """
    trusted = anchors[trust[anchors] >= np.quantile(trust[anchors], 0.1)]
    own_of_trusted, taught_of_trusted = own[trusted], taught[trusted]
    doubted = np.flatnonzero((trust < 1) & own.any(axis=1))
    for first in range(0, len(doubted), _WORDS_PER_BATCH):
        rows = doubted[first : first + _WORDS_PER_BATCH]
        nearest, cosines = find_nearest(own[rows], own_of_trusted, _NEIGHBORS)
        weights = np.exp(cosines / _TEMPERATURE)
        of_neighbors = to_unit_length(np.einsum("wn,wnd->wd", weights, taught_of_trusted[nearest]))
        guess = to_unit_length(predicted[rows] + of_neighbors)
        share = trust[rows, None]
        taught[rows] = to_unit_length(share * taught[rows] + (1 - share) * guess)
    return taught
