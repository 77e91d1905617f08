"""Moves vectors towards what a lexicon says of their words, and carries the change over to the others.

Each word of the lexicon gets a second vector, its *profile*: the weighted sum of its links' vectors, with
opposites subtracted. Two words have like profiles if they are linked, and also if they have like links. The
refined vector is the sum of the two, so it keeps what the corpus knows and a lexicon does not.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints

from ..subwords import Subwords
from ..vectors import UNKNOWN, Vectors, to_unit_length
from .links import Links
from .senses import rows_summing_to_one


class Pull(NamedTuple):
    # How much a word's links of one kind count together. A negative weight pushes away.
    weight: float
    # The summed strength at which they have half of that weight.
    half: float = 1
    # A strength is raised to this power: the higher it is, the less a rare sense counts.
    power: float = 1


PULLS = {
    "synonym": Pull(1.2),
    "similar": Pull(1.0),
    "hypernym": Pull(0.6),
    "hyponym": Pull(0.8),
    "derivation": Pull(0.5),
    "definition": Pull(1.0),
    "defined": Pull(0.1),
    "translation": Pull(0.5),
    "antonym": Pull(-0.5),
    "opposite": Pull(-0.7),
}
_ROUNDS = 2
# Beside its links, a word's own weight in each round.
_OWN_WEIGHT = 0.5
# The length of a profile, beside a vector of length 1.
_PROFILE_WEIGHT = 1.5
# The same, for a profile that is only predicted.
_PREDICTED_WEIGHT = 1.0
# Added to each variance before whitening, as a share of the mean one, lest noise be blown up.
_SHRINKAGE = 0.05
# The profiles' mean is removed, but that of far fewer words than this is their meaning, and stays.
_WORDS_FOR_A_MEAN = 500
_RIDGE = 1.0
_ROWS_PER_BATCH = 50_000


def centred_units(vectors: Vectors) -> Floats:
    """At length 1, without the direction that all words share. A zero vector stays zero."""
    units = vectors.unit(np.arange(len(vectors)))
    is_zero = ~units.any(axis=1)
    units -= units.mean(axis=0, dtype=np.float64).astype(np.float32)
    units[is_zero] = 0
    return to_unit_length(units)


def fit_to_links(vectors: Vectors, units: Floats, links: Links, lemmas: Ints) -> Vectors:
    """`units` are the `centred_units`, and `lemmas` has the row whose profile each word takes, if any."""
    linked = units[links.rows]
    profiles = _profiles(linked, links, _whitening(units[:_ROWS_PER_BATCH]))
    to_profile = _linear_map(linked, profiles)
    places = links.places(lemmas)
    matrix = np.empty_like(units)
    for start in range(0, len(units), _ROWS_PER_BATCH):
        batch = slice(start, start + _ROWS_PER_BATCH)
        added = _PREDICTED_WEIGHT * to_unit_length(units[batch] @ to_profile)
        has_lemma = places[batch] != UNKNOWN
        added[has_lemma] = _PROFILE_WEIGHT * profiles[places[batch][has_lemma]]
        lengths = np.linalg.norm(np.asarray(vectors.matrix[batch], np.float32), axis=1, keepdims=True)
        matrix[batch] = lengths * to_unit_length(units[batch] + added)
    return with_matrix(vectors, matrix)


def with_matrix(vectors: Vectors, matrix: Floats) -> Vectors:
    """The model with new word vectors. Its n-grams follow them, and its context vectors no longer fit."""
    subwords = vectors.subwords
    if subwords:
        rows = slice(None, None, 1 + len(vectors) // _ROWS_PER_BATCH)
        before, after = (
            to_unit_length(np.asarray(vectors.matrix[rows], np.float32)),
            to_unit_length(matrix[rows]),
        )
        # A word's vector is the mean of its n-grams', so a linear map of words is one of n-grams too.
        ngrams = np.asarray(subwords.matrix, np.float32) @ _linear_map(before, after)
        subwords = Subwords(subwords.hashing, subwords.buckets, ngrams)
    return replace(vectors, matrix=matrix, subwords=subwords, read_contexts=None)


def _profiles(units: Floats, links: Links, whitening: Floats) -> Floats:
    weights = csr_array((len(units), len(units)), dtype=np.float32)
    for kind, strengths in links.strengths.items():
        pull = PULLS[kind]
        weights += pull.weight * rows_summing_to_one(strengths.power(pull.power), plus=pull.half)
    # Whitened, words of one topic are less alike, so that a likeness of profiles is the lexicon's doing.
    profiles = to_unit_length(units @ whitening)
    for _ in range(_ROUNDS):
        profiles = to_unit_length(_OWN_WEIGHT * profiles + weights @ profiles)
    return to_unit_length(profiles - profiles.sum(axis=0) / (len(profiles) + _WORDS_FOR_A_MEAN))


def _whitening(units: Floats) -> Floats:
    """The map that evens out the variances and turns the space least."""
    variances, axes = np.linalg.eigh((units.T @ units).astype(np.float64))
    scales = (variances / max(variances.mean(), 1e-12) + _SHRINKAGE) ** -0.5
    return np.asarray((axes * scales) @ axes.T, np.float32)


def _linear_map(before: Floats, after: Floats) -> Floats:
    """Ridge regression of the change, so that a direction in which no word changed stays as it is."""
    identity = np.eye(before.shape[1])
    change = np.linalg.solve(before.T @ before + _RIDGE * identity, before.T @ (after - before))
    return np.asarray(identity + change, np.float32)
