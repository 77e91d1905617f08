"""Moves vectors towards what a lexicon says of their words, and carries the change over to the others.

Each word of the lexicon gets a second vector, its *profile*: the weighted sum of its links' vectors, with
opposites subtracted. Two words have like profiles if they are linked, and also if they have like links. The
profile is added to the vector, which keeps what the corpus knows and a lexicon does not. A few steps in the
manner of counter-fitting (Mrkšić et al. 2016) then draw each linked pair together or part it. A word takes
all these steps only as far as it is trusted to have the lexicon's senses.
"""

from dataclasses import replace
from math import copysign
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints, batches, row_lengths, to_unit_length

from ..subwords import Subwords
from ..vectors import UNKNOWN, Vectors
from ..whitening import principal_axes, scatter
from ..wordnet.matrices import pair_matrix, scaled_rows
from .forms import pair_cosines, parsed_inflections
from .kept_axes import with_axes_of
from .links import Links
from .weights import (
    BOUND_ROUNDS,
    BOUNDS,
    OWN_WEIGHT,
    PROFILE_ROUNDS,
    PROFILE_WEIGHT,
    PULLS,
    WEAKEST_BOUND_LINK,
)

# Added to each variance before whitening, as a share of the mean one, lest noise be blown up.
_SHRINKAGE = 0.05
# A lexicon of many more words than this centres the whole space. One of far fewer leaves the mean alone.
_WORDS_TO_CENTRE = 500
_RIDGE = 1.0
# A form ends up this much nearer a lemma that has moved, since the lemma's synonyms come nearer too.
# One in -s, which is mostly a plural, needs less: nouns have fewer synonyms than verbs and adjectives.
_FORM_GAIN, _PLURAL_GAIN = 0.16, 0.08
# A form may have several lemmas, and a lemma may be a form, so one round does not settle all angles.
_ANGLE_ROUNDS, _LEAST_ANGLE = 12, 0.015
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
    refined = _within_bounds(to_unit_length(linked + PROFILE_WEIGHT * links.trust[:, None] * profiles), links)
    if links.kept_axes is not None:
        refined = with_axes_of(linked, refined, links.kept_axes)
    to_refined = _linear_map(linked, refined)
    places = links.places(lemmas)
    kept_mean = space.mean * (_WORDS_TO_CENTRE / (len(linked) + _WORDS_TO_CENTRE))
    matrix = np.empty_like(units)
    for batch in batches(len(units), _ROWS_PER_BATCH):
        directions = units[batch] @ to_refined
        has_lemma = places[batch] != UNKNOWN
        lemma = places[batch][has_lemma]
        directions[has_lemma] = _turned(units[batch][has_lemma], linked[lemma], refined[lemma])
        matrix[batch] = to_unit_length(kept_mean + space.distances[batch] * to_unit_length(directions))
    followers = np.flatnonzero((lemmas != UNKNOWN) & (lemmas != np.arange(len(lemmas))))
    pairs = np.r_[
        links.inflections, parsed_inflections(vectors), np.column_stack([followers, lemmas[followers]])
    ]
    forms, bases = np.unique(pairs, axis=0).T
    given = np.asarray(vectors.matrix, np.float32)
    lengths = row_lengths(given)
    cosines = pair_cosines(given, forms, bases) / (lengths[forms] * lengths[bases])
    trust = np.where(places == UNKNOWN, 0, links.trust[places])
    gains = np.where([vectors.words[row].endswith("s") for row in forms.tolist()], _PLURAL_GAIN, _FORM_GAIN)
    _set_cosines(matrix, forms, bases, cosines + trust[bases] * np.minimum(gains, (1 - cosines) / 2))
    matrix *= (lengths * given.any(axis=1))[:, None]
    return _with_matrix(vectors, matrix)


def _turned(units: Floats, starts: Floats, ends: Floats) -> Floats:
    """Each row after the least rotation that takes its row of `starts` to its row of `ends`.

    So a form keeps its angle to its lemma, and one that is unlike its lemma hardly moves.
    """
    between = to_unit_length(starts + ends)
    along_between, along_start = (np.einsum("ij,ij->i", units, each)[:, None] for each in (between, starts))
    return np.asarray(units - 2 * along_between * between + 2 * along_start * ends)


def _set_cosines(units: Floats, forms: Ints, lemmas: Ints, wanted: Floats) -> None:
    """Turn each form, in place, until it has the `wanted` cosine with each of its lemmas."""
    angles = np.arccos(wanted.clip(-1, 1))
    for _ in range(_ANGLE_ROUNDS):
        cosines = pair_cosines(units, forms, lemmas).clip(-1, 1)
        excess = np.arccos(cosines) - angles
        wrong = np.flatnonzero(np.abs(excess) > _LEAST_ANGLE)
        towards = to_unit_length(units[lemmas[wrong]] - cosines[wrong, None] * units[forms[wrong]])
        moved, places = np.unique(forms[wrong], return_inverse=True)
        sizes = np.tan(excess[wrong].clip(-1, 1)) / np.bincount(places)[places]
        steps = pair_matrix(places, np.arange(len(wrong)), (len(moved), len(wrong)), sizes)
        units[moved] = to_unit_length(units[moved] + steps @ towards)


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
    for kind, pull in PULLS.items():
        if kind in links.strengths:
            weights += pull.weight * scaled_rows(links.strengths[kind].power(pull.power), plus=pull.half)
    # Whitened, words of one topic are less alike, so that a likeness of profiles is the lexicon's doing.
    profiles = to_unit_length(units @ whitening)
    for _ in range(PROFILE_ROUNDS):
        profiles = to_unit_length(OWN_WEIGHT * profiles + weights @ profiles)
    return to_unit_length(profiles - profiles.sum(axis=0) / (len(profiles) + _WORDS_TO_CENTRE))


def _within_bounds(units: Floats, links: Links) -> Floats:
    """Step each word towards, or away from, those with which its cosine is on the wrong side of a bound."""
    shares = {}
    for kind in [kind for kind in BOUNDS if kind in links.strengths]:
        strengths = links.strengths[kind]
        strong = csr_array(strengths.multiply(strengths > WEAKEST_BOUND_LINK)).minimum(1)
        shares[kind] = scaled_rows(strong.power(BOUNDS[kind].power), plus=1).tocoo()
    for _ in range(BOUND_ROUNDS):
        steps = csr_array((len(units), len(units)), dtype=np.float32)
        for kind, pairs in shares.items():
            bound = BOUNDS[kind]
            shortfalls = (bound.cosine - pair_cosines(units, pairs.row, pairs.col)) * copysign(1, bound.step)
            sizes = bound.step * pairs.data * np.maximum(shortfalls, 0)
            steps += csr_array((sizes, (pairs.row, pairs.col)), shape=steps.shape)
        units = to_unit_length(units + links.trust[:, None] * (steps @ units))
    return units


def _whitening(units: Floats) -> Floats:
    """The map that evens out the variances and turns the space least."""
    variances, axes = principal_axes(scatter(units), keep_all=True)
    scales = (variances / max(variances.mean(), 1e-12) + _SHRINKAGE) ** -0.5
    return np.asarray((axes * scales) @ axes.T, np.float32)


def _linear_map(before: Floats, after: Floats) -> Floats:
    """Ridge regression of the change, so that a direction in which no word changed stays as it is."""
    identity = np.eye(before.shape[1])
    change = np.linalg.solve(before.T @ before + _RIDGE * identity, before.T @ (after - before))
    return np.asarray(identity + change, np.float32)
