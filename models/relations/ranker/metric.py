"""Learns the axes on which words are compared, so that words with one hypernym are near each other."""

import numpy as np
from scipy.sparse import csc_array

from wordkiln.arrays import Flags, Floats, Ints, to_unit_length

from ...vectors import UNKNOWN
from ...whitening import principal_axes
from ...wordnet.matrices import scaled_rows
from ...wordnet.synsets import Wordnet
from ..candidates import Candidates
from .learning import AdamW
from .space import whitening_axes

_PAIRS_PER_STEP = 512
_MOST_STEPS = 200
# More would learn the words themselves, and not what makes words siblings.
_PAIRS_PER_WORD = 2.5
_LEARNING_RATE = 3e-3
_SHARPNESS = 15


def sibling_axes(
    candidates: Candidates, wordnet: Wordnet, for_calibration: Flags, generator: np.random.Generator
) -> Floats:
    """From the whitening axes, by a contrastive loss on pairs of siblings, outside the calibration split."""
    axes = whitening_axes(candidates.units)
    points = to_unit_length((candidates.units - candidates.units.mean(axis=0)) @ axes)
    families = _families(candidates, wordnet, for_calibration)
    steps = min(int(_PAIRS_PER_WORD * len(np.unique(families.indices)) / _PAIRS_PER_STEP), _MOST_STEPS)
    if not steps:
        return axes
    weights = {"map": np.eye(axes.shape[1], dtype=np.float32)}
    optimizer = AdamW(weights, weight_decay=0)
    pairs = _siblings(families, steps * _PAIRS_PER_STEP, generator)
    for step, batch in enumerate(np.array_split(pairs, steps)):
        gradient = _gradient(points[batch.T.ravel()], weights["map"])
        optimizer.step({"map": gradient}, _LEARNING_RATE * (1 - step / steps))
    # The widest axes go first, since the networks see only those.
    mapped = points[:: len(points) // 10_000 + 1] @ weights["map"]
    _, rotation = principal_axes(mapped.T @ mapped, keep_all=True)
    return np.ascontiguousarray(axes @ weights["map"] @ rotation, np.float32)


def _families(candidates: Candidates, wordnet: Wordnet, for_calibration: Flags) -> csc_array:
    """From each candidate to its hypernyms, with more weight for a word of few senses."""
    numbers = candidates.numbers(wordnet.words)
    numbers[for_calibration[numbers]] = UNKNOWN
    shares = scaled_rows(wordnet.members(numbers, len(candidates)).T)
    families = csc_array(shares @ wordnet.matrix("hypernym"))
    return families[:, np.diff(families.indptr) > 1]


def _siblings(families: csc_array, count: int, generator: np.random.Generator) -> Ints:
    sizes = np.diff(families.indptr)
    family_of_entry = np.repeat(np.arange(len(sizes)), sizes)
    # A large family is a loose one.
    weights = families.data / sizes[family_of_entry] ** 0.25
    first = generator.choice(len(weights), count, p=weights / weights.sum())
    family = family_of_entry[first]
    start, size = families.indptr[family], sizes[family]
    # Any other member of that family.
    second = start + (first - start + generator.integers(1, size)) % size
    return np.column_stack([families.indices[first], families.indices[second]])


def _gradient(points: Floats, mapping: Floats) -> Floats:
    """Of each point's loss in picking its sibling, who has the same place in the other half of `points`."""
    mapped = points @ mapping
    lengths = np.linalg.norm(mapped, axis=1, keepdims=True).clip(1e-9)
    mapped /= lengths
    first, second = np.split(mapped, 2)
    exponentials = np.exp(_SHARPNESS * (first @ second.T - 1))
    errors = exponentials / exponentials.sum(axis=1, keepdims=True) + exponentials / exponentials.sum(axis=0)
    errors[np.diag_indices(len(errors))] -= 2
    gradients = np.vstack([errors @ second, errors.T @ first])
    gradients -= mapped * (gradients * mapped).sum(axis=1, keepdims=True)
    return np.asarray(points.T @ (gradients / lengths), np.float32)
