"""The directions that refining must not change: a word's part of speech, inflection, frequency and topic.

A wordnet links words across all of these, so its profiles would blur them.
"""

from collections.abc import Sequence

import numpy as np

from wordkiln.arrays import Floats, Ints, row_lengths

from ..senses.estimate import SenseEstimate
from ..whitening import principal_axes, scatter
from ..wordnet.synsets import PARTS_OF_SPEECH

# The directions are learned from the first words, whose vectors are the surest.
_MOST_WORDS, _COMMON_WORDS = 30_000, 100
# An inflection is known by its last letter, if at least this share of the forms have it.
_LEAST_ENDING_SHARE = 0.05
# As a share of the mean variance.
_RIDGE = 0.1
# The space's main axes, which hold its broad topics, are kept too, up to this share of the variance.
_MAIN_VARIANCE = 0.2
_LARGEST_SHARE_OF_DIMENSIONS = 0.2


def find_kept_axes(units: Floats, estimate: SenseEstimate, forms: Ints) -> Floats:
    """Orthonormal columns that span a ridge regression's weights and the main axes.

    `forms` are the rows of inflected words.
    """
    units = units[:_MOST_WORDS]
    is_part = np.eye(len(PARTS_OF_SPEECH))[estimate.wordnet.parts_of_speech]
    parts = estimate.weights[: len(units)] @ is_part
    ranks = np.log(np.arange(len(units)) + _COMMON_WORDS)
    targets = np.column_stack([parts, ranks, _endings(estimate.words[: len(units)], forms)])
    gram = scatter(units)
    variances, main_axes = principal_axes(gram)
    main_axes = main_axes[:, np.cumsum(variances) <= _MAIN_VARIANCE * variances.sum()]
    gram += _RIDGE * max(gram.diagonal().mean(), 1e-6) * np.eye(len(gram))
    weights = np.linalg.solve(gram, units.T @ (targets - targets.mean(axis=0)))
    axes, _ = np.linalg.qr(np.column_stack([weights, main_axes]))
    return np.asarray(axes[:, : int(_LARGEST_SHARE_OF_DIMENSIONS * len(gram))], np.float32)


def with_axes_of(before: Floats, after: Floats, axes: Floats) -> Floats:
    """The unit vectors `after`, but with what those `before` have along the axes."""
    kept, rest = before @ axes, after - after @ axes @ axes.T
    room = np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", kept, kept), 0))
    return np.asarray(kept @ axes.T + rest * (room / row_lengths(rest))[:, None])


def _endings(words: Sequence[str], forms: Ints) -> Floats:
    """A column for each common last letter, with 1 for the forms that end in it."""
    forms = np.unique(forms[forms < len(words)])
    _, endings, counts = np.unique([words[row][-1] for row in forms], return_inverse=True, return_counts=True)
    common = np.flatnonzero(counts >= _LEAST_ENDING_SHARE * len(forms))
    columns = np.zeros((len(words), len(common)), np.float32)
    columns[forms] = endings[:, None] == common
    return columns
