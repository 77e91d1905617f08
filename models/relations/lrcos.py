"""LRCos (Drozd et al. 2016): the cosine, times the probability that a candidate is one of the targets.

The classifier is Vecto's: targets against four copies of the sources, balanced classes, and L2 with C = 1 on
the intercept too. Repeated examples are weights on distinct words, which is what makes it quick.
"""

import numpy as np
from scipy import sparse

from wordkiln.arrays import Floats, Ints, ranges

from ..wordnet.matrices import pair_matrix
from .methods import QuestionBatch
from .training_pairs import Relation, TrainingPairs, half_known

_SOURCE_COPIES = 4
_TOLERANCE = 1e-4
_MOST_STEPS = 25


def fit_classifier(
    training_pairs: TrainingPairs, relation: Relation, with_noise: bool = False
) -> "TargetClassifier":
    options = training_pairs.options
    noise_seed = options.seed if with_noise else None
    return TargetClassifier(training_pairs.candidates.units, relation, options.like_vecto, noise_seed)


def lrcos_scores(batch: QuestionBatch) -> Floats:
    coefficients, intercepts = batch.parameters[:, :-1], batch.parameters[:, -1:]
    scores: Floats = batch.cosines * _sigmoid(coefficients @ batch.candidates.T + intercepts)
    return scores


def training_examples(
    relation: Relation, like_vecto: bool, noise_seed: int | None
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Positive and negative examples, counted by the source that brings them and then by word.

    The extra last row is for sources that the vectors lack. With a seed, each pair brings a random word too.
    """
    size = relation.links.shape[0]
    sources, targets = relation.links.nonzero()
    lone_sources = lone_targets = np.empty(0, sources.dtype)
    if like_vecto:
        lone_sources, lone_targets = half_known(relation)

    def counted(owners: Ints, words: Ints) -> sparse.csr_array:
        return pair_matrix(owners, words, (size + 1, size), 1)

    positives = counted(np.r_[sources, np.full(len(lone_targets), size)], np.r_[targets, lone_targets])
    sources = np.sort(np.r_[sources, lone_sources])
    negatives = _SOURCE_COPIES * counted(sources, sources)
    if noise_seed is not None:
        # Each source has a sequence of its own, so leaving it out changes no other source's draw.
        first, stride = np.random.default_rng(noise_seed).integers(size, size=(2, size))
        turns = ranges(np.zeros(size, np.int64), np.bincount(sources, minlength=size))
        negatives += counted(sources, (first[sources] + turns * stride[sources]) % size)
    return positives, negatives


class TargetClassifier:
    def __init__(self, units: Floats, relation: Relation, like_vecto: bool, noise_seed: int | None) -> None:
        examples = training_examples(relation, like_vecto, noise_seed)
        used = np.union1d(*(counts.indices for counts in examples))
        self._inputs = np.column_stack([units[used], np.ones(len(used), np.float32)])
        self._examples = [counts[:, used] for counts in examples]
        self._totals = [counts.sum(axis=0) for counts in self._examples]
        start = np.zeros(self._inputs.shape[1], np.float32)
        # The coefficients, with the intercept last.
        self.whole, self._inverse_hessian = self._newton(start, *_balanced(*self._totals))

    def held_out(self, questions: Ints) -> Floats:
        """For each question, the fit without its pairs: a few steps from the whole fit, with its Hessian."""
        positives, negatives = (
            total - by_source[questions].toarray()
            for total, by_source in zip(self._totals, self._examples, strict=True)
        )
        positive, both = _balanced(positives, negatives)
        del positives, negatives
        fits = np.tile(self.whole, (len(questions), 1))
        moving = np.arange(len(questions))
        for _ in range(_MOST_STEPS):
            steps = self._gradient(fits[moving], positive, both) @ self._inverse_hessian
            fits[moving] -= steps
            if (settled := np.abs(steps).max(axis=1) < _TOLERANCE).any():
                moving, positive, both = moving[~settled], positive[~settled], both[~settled]
            if not len(moving):
                break
        # A source that owns much of the relation changes the Hessian too much.
        for at, question in enumerate(moving):
            fits[question], _ = self._newton(self.whole, positive[at], both[at])
        return fits

    def _gradient(self, fits: Floats, positive: Floats, both: Floats) -> Floats:
        errors = _sigmoid(fits @ self._inputs.T)
        errors *= both
        errors -= positive
        gradient: Floats = fits + errors @ self._inputs
        return gradient

    def _loss(self, fit: Floats, positive: Floats, both: Floats) -> float:
        logits = (self._inputs @ fit).astype(np.float64)
        return float(fit @ fit / 2 + both @ np.logaddexp(0, logits) - positive @ logits)

    def _newton(self, fit: Floats, positive: Floats, both: Floats) -> tuple[Floats, Floats]:
        for _ in range(_MOST_STEPS):
            probabilities = _sigmoid(self._inputs @ fit)
            scaled = self._inputs * np.sqrt(both * probabilities * (1 - probabilities))[:, None]
            inverse = np.linalg.inv(scaled.T @ scaled + np.eye(len(fit))).astype(np.float32)
            step = self._gradient(fit, positive, both) @ inverse
            if np.abs(step).max() < _TOLERANCE:
                return fit - step, inverse
            # The margin is for rounding, which near the optimum outweighs what a step gains.
            ceiling = self._loss(fit, positive, both) * (1 + 1e-6)
            while self._loss(fit - step, positive, both) > ceiling:
                step /= 2
            fit = fit - step
        return fit, inverse


def _balanced(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """Each word's weight as a positive and in all, where each class has half of the examples' weight."""
    sizes = [counts.sum(axis=-1, keepdims=True) for counts in (positives, negatives)]
    half = (sizes[0] + sizes[1]) / 2
    positive = positives * (half / np.maximum(sizes[0], 1))
    return positive, positive + negatives * (half / np.maximum(sizes[1], 1))


def _sigmoid(logits: Floats) -> Floats:
    """In place, and through tanh, which is vectorised and cannot overflow."""
    logits *= 0.5
    np.tanh(logits, out=logits)
    logits += 1
    logits *= 0.5
    return logits
