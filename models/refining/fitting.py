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
from .forms import pair_cosines
from .links import Links
from .senses import rows_summing_to_one


class Pull(NamedTuple):
    # How much a word's links of one kind count together. A negative weight pushes away.
    weight: float
    # The summed strength at which they have half of that weight.
    half: float = 1
    # A strength is raised to this power: the higher it is, the less a rare sense counts.
    power: float = 1


# docs/refining.md says how these and the weights below were chosen.
PULLS = {
    "synonym": Pull(1.15, half=1.1, power=1.25),
    "similar": Pull(0.8, half=1.5, power=1.2),
    "hypernym": Pull(0.15, half=1.4, power=1.9),
    "hyponym": Pull(2.4, half=7, power=1.25),
    "derivation": Pull(0.65, half=0.7, power=1.25),
    "definition": Pull(0.4, half=1.6, power=0.6),
    "defined": Pull(0.3, half=2.2, power=0.9),
    "translation": Pull(0.5),
    "antonym": Pull(-0.1),
    "opposite": Pull(-0.9, half=1.9, power=0.8),
}
_ROUNDS = 2
# Beside its links, a word's own weight in each round.
_OWN_WEIGHT = 0.2
# The length of a profile, beside a vector of length 1.
_PROFILE_WEIGHT = 2.2
# Each step takes this share off the cosine of two antonyms, until none is left.
_PARTING_STEPS, _PARTING_SHARE = 8, 0.6
# Added to each variance before whitening, as a share of the mean one, lest noise be blown up.
_SHRINKAGE = 0.05
# A lexicon of many more words than this centres the whole space. One of far fewer leaves the mean alone.
_WORDS_TO_CENTRE = 500
_RIDGE = 1.0
_ROWS_PER_BATCH = 50_000


class Centred(NamedTuple):
    """Unit vectors, taken apart into the mean and each one's direction and distance from it."""

    mean: Floats
    units: Floats
    distances: Floats


def centred(vectors: Vectors) -> Centred:
    units = vectors.unit(np.arange(len(vectors)))
    is_zero = ~units.any(axis=1)
    mean = units.mean(axis=0, dtype=np.float64).astype(np.float32)
    units -= mean
    units[is_zero] = 0
    distances = np.sqrt(np.einsum("ij,ij->i", units, units))[:, None]
    units /= np.where(distances > 0, distances, 1)
    return Centred(mean, units, distances)


def fit_to_links(vectors: Vectors, space: Centred, links: Links, lemmas: Ints) -> Vectors:
    """`lemmas` has the row that each word moves with, if any. Every vector keeps its length."""
    units = space.units
    linked = units[links.rows]
    profiles = _profiles(linked, links, _whitening(units[:_ROWS_PER_BATCH]))
    moves = _with_antonyms_parted(linked + _PROFILE_WEIGHT * profiles, links) - linked
    to_move = _PROFILE_WEIGHT * _linear_map(linked, moves / _PROFILE_WEIGHT)
    places = links.places(lemmas)
    kept_mean = space.mean * (_WORDS_TO_CENTRE / (len(linked) + _WORDS_TO_CENTRE))
    matrix = np.empty_like(units)
    for start in range(0, len(units), _ROWS_PER_BATCH):
        batch = slice(start, start + _ROWS_PER_BATCH)
        added = units[batch] @ to_move
        has_lemma = places[batch] != UNKNOWN
        added[has_lemma] = moves[places[batch][has_lemma]]
        lengths = np.linalg.norm(np.asarray(vectors.matrix[batch], np.float32), axis=1, keepdims=True)
        moved = kept_mean + space.distances[batch] * to_unit_length(units[batch] + added)
        matrix[batch] = lengths * to_unit_length(moved)
    return _with_matrix(vectors, matrix)


def _with_matrix(vectors: Vectors, matrix: Floats) -> Vectors:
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
    return to_unit_length(profiles - profiles.sum(axis=0) / (len(profiles) + _WORDS_TO_CENTRE))


def _with_antonyms_parted(matrix: Floats, links: Links) -> Floats:
    """Antonyms share so much that their profiles may stay alike. This leaves their cosine at about 0."""
    if "antonym" not in links.strengths:
        return matrix
    pairs = links.strengths["antonym"].minimum(1).tocoo()
    rows, places = np.unique([pairs.row, pairs.col], return_inverse=True)
    firsts, seconds = places.reshape(2, -1)
    # A word with many antonyms takes one step from them all.
    shares = pairs.data / np.maximum(np.bincount(firsts, pairs.data), 1)[firsts].astype(np.float32)
    units = to_unit_length(matrix[rows])
    for _ in range(_PARTING_STEPS):
        steps = _PARTING_SHARE / 2 * shares * np.maximum(pair_cosines(units, firsts, seconds), 0)
        units = to_unit_length(units - csr_array((steps, (firsts, seconds)), shape=(len(rows),) * 2) @ units)
    matrix[rows] = units * np.linalg.norm(matrix[rows], axis=1, keepdims=True)
    return matrix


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
