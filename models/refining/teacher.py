"""Joins a model's vectors with those of a teacher, a larger model, and keeps the corpus's own senses."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wordkiln.arrays import Floats, Ints, to_unit_length
from wordkiln.errors import InputError
from wordkiln.progress import log

from ..subwords import Subwords
from ..vectors import Vectors
from ..whitening import fit_whitening, principal_axes, scatter
from .teacher_rows import read_teacher
from .teacher_trust import filled_in, predict_teacher, ridge_solver, trust_in

_DIMENSIONS = 300
# Axes and maps are fitted on this many frequent words, whose vectors are the most reliable.
_ANCHORS = 30_000
# With fewer words in common, one model cannot be mapped to the other.
_FEWEST_SHARED = 20
# An axis is divided by its spread to this power. At 1, all axes would count alike.
_WHITENING = 0.4
# The length of the corpus's part of a joined vector, beside the teacher's 1.
_OWN_WEIGHT = 0.65


def teach(vectors: Vectors, teacher: str | Path | Vectors) -> Vectors:
    """The same words, with vectors of length 1 that also hold what the teacher knows of them.

    They have at most 300 dimensions, or as many as `vectors` has if that is more.
    """
    name = "The teacher" if isinstance(teacher, Vectors) else str(teacher)
    taught, other_cases = read_teacher(teacher, vectors)
    by_frequency = _by_frequency(vectors)
    own = to_unit_length(np.asarray(vectors.matrix, np.float32))
    has_own, is_known = np.asarray(own.any(axis=1)), np.asarray(taught.any(axis=1))
    shared = by_frequency[(has_own & is_known)[by_frequency]]
    if len(shared) < _FEWEST_SHARED:
        raise InputError(
            f"{name}: knows only {len(shared)} of the model's {len(vectors):,} words, and needs "
            f"{_FEWEST_SHARED}. Give a teacher for the corpus's language, or a model with more words."
        )
    anchors = shared[:_ANCHORS]

    own = _centered(own, own[anchors].mean(axis=0))
    whitening = fit_whitening(taught[anchors], np.ones(len(anchors), np.float32), _WHITENING, None, 1)
    taught = whitening.apply(taught, 1)
    predicted = predict_teacher(own, taught, anchors)
    # Of `bush` and `Bush`, the teacher's word is the one that the corpus means.
    for row, candidate in zip(other_cases.rows, whitening.apply(other_cases.matrix, 1), strict=True):
        if candidate @ predicted[row] > taught[row] @ predicted[row]:
            taught[row] = candidate

    trust = trust_in(taught, predicted, shared, name)
    trust[is_known & ~has_own] = 1
    _log_trust(name, vectors.words, trust, shared)
    taught = filled_in(taught, trust, own, predicted, anchors)

    own *= _OWN_WEIGHT
    _, axes = principal_axes(scatter(np.hstack([own[anchors], taught[anchors]])), keep_all=True)
    joining = axes[:, : max(_DIMENSIONS, own.shape[1])].astype(np.float32)
    matrix = to_unit_length(own @ joining[: own.shape[1]] + taught @ joining[own.shape[1] :])
    return replace(
        vectors, matrix=matrix, subwords=_mapped_subwords(vectors, matrix, anchors), read_contexts=None
    )


def _by_frequency(vectors: Vectors) -> Ints:
    """The rows, most frequent first. A file without counts is taken to be in that order, as most are."""
    if vectors.counts is None:
        return np.arange(len(vectors))
    return np.argsort(-np.asarray(vectors.counts, np.int64), kind="stable")


def _centered(units: Floats, center: Floats) -> Floats:
    """At length 1 again. A zero row, which stands for no vector, stays zero."""
    moved = units - center
    moved[~units.any(axis=1)] = 0
    return to_unit_length(moved)


def _mapped_subwords(vectors: Vectors, matrix: Floats, anchors: Ints) -> Subwords | None:
    """The n-grams, through the linear map that best takes the old vectors to the new."""
    if vectors.subwords is None:
        return None
    old = to_unit_length(np.asarray(vectors.matrix[anchors], np.float32))
    mapping = ridge_solver(old) @ matrix[anchors]
    return replace(vectors.subwords, matrix=np.asarray(vectors.subwords.matrix, np.float32) @ mapping)


def _log_trust(name: str, words: list[str], trust: Floats, shared: Ints) -> None:
    doubted = shared[trust[shared] < 0.5]
    # The very commonest words are function words, which tell little.
    examples = [words[row] for row in doubted if row >= len(words) // 200 and words[row].isalpha()][:5]
    log.info(
        "%s: teaches %s words. The corpus decides for %s that it lacks, and %s on which they disagree%s.",
        name,
        f"{len(shared) - len(doubted):,}",
        f"{len(words) - len(shared):,}",
        f"{len(doubted):,}",
        f", such as {', '.join(examples)}" if examples else "",
    )
