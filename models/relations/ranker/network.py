"""A small network that gives each place of a shortlist its probability of being each relation's target."""

from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Floats, Ints

Weights = dict[str, Floats]
# As a prior, it takes a place off its list.
EXCLUDED = np.float32(-1e4)
_FIXED_POINT = np.float32(1024)
_WIDTHS = (64, 32)


@dataclass(frozen=True)
class Shortlists:
    """Questions, each with the candidates that are worth scoring."""

    # By question, its point.
    questions: Floats
    # By question and place: what is listed, and the word whose point stands for it.
    chosen: Ints
    words: Ints
    features: Floats | Ints
    # The logits that the network corrects, so that a relation with nothing to learn from gets fair answers.
    priors: Floats

    def __getitem__(self, questions: Ints | slice) -> "Shortlists":
        return Shortlists(*(array[questions] for array in vars(self).values()))


@dataclass(frozen=True)
class Inputs:
    questions: Floats
    candidates: Floats
    features: Floats
    priors: Floats

    @classmethod
    def of(cls, lists: Shortlists, points: Floats, dim: int, kept: Floats | float = 1.0) -> "Inputs":
        """With the first `dim` axes. `kept` scales each for a question and its candidates alike: dropout."""
        # Coordinates then spread half as much as a standardised feature, whatever their number.
        scales = np.full((len(lists.words), dim), points.shape[1] ** 0.5 / 2, np.float32) * kept
        candidates = points[lists.words, :dim] * scales[:, None]
        return cls(lists.questions[:, :dim] * scales, candidates, unpacked(lists.features), lists.priors)


def packed(features: Floats | Ints) -> Ints:
    """In half the memory. NumPy converts fixed point many times faster than half precision."""
    return np.asarray(np.rint((features * _FIXED_POINT).clip(-32767, 32767)), np.int16)


def unpacked(features: Floats | Ints) -> Floats:
    is_packed = features.dtype == np.int16
    return np.asarray(features / _FIXED_POINT if is_packed else features, np.float32)


def initial_weights(features: Floats, dim: int, relations: int, generator: np.random.Generator) -> Weights:
    """`features` is a sample, which sets their centre and spread."""
    first, second = _WIDTHS

    def layer(rows: int, columns: int, gain: float) -> Floats:
        return generator.standard_normal((rows, columns), np.float32) * np.float32(gain * (2 / rows) ** 0.5)

    spread = features.std(axis=0, dtype=np.float64).astype(np.float32)
    return {
        "centre": features.mean(axis=0, dtype=np.float64).astype(np.float32),
        # A feature that never varies in training is given no say.
        "spread": np.where(spread > 0, spread + np.float32(1e-2), np.float32(np.inf)),
        "pair": layer(features.shape[1] + 2 * dim, first, 0.7),
        "question": layer(dim, first, 0.3),
        "pair_bias": np.zeros(first, np.float32),
        "hidden": layer(first, second, 1),
        "hidden_bias": np.zeros(second, np.float32),
        "relation": np.zeros((second, relations), np.float32),
        # The logit of there being no target on the list.
        "none": np.zeros(relations, np.float32),
    }


def predict(weights: Weights, lists: Shortlists, points: Floats) -> Floats:
    """By question, place and relation. What a list's probabilities lack of 1 is that of no target."""
    if not len(lists.words):
        return np.empty((*lists.words.shape, weights["relation"].shape[1]), np.float32)
    return ForwardPass(weights, Inputs.of(lists, points, len(weights["question"]))).probabilities


class ForwardPass:
    """One forward pass, kept for the backward one."""

    def __init__(self, weights: Weights, inputs: Inputs) -> None:
        self._weights, self._questions = weights, inputs.questions
        shape = inputs.features.shape[:2]
        standard = inputs.features - weights["centre"]
        standard *= 1 / weights["spread"]
        products = inputs.candidates * inputs.questions[:, None]
        pairs = np.concatenate([standard, inputs.candidates, products], axis=2)
        self._pairs = pairs.reshape(-1, pairs.shape[2])
        first = (self._pairs @ weights["pair"]).reshape(*shape, -1)
        first += (inputs.questions @ weights["question"] + weights["pair_bias"])[:, None]
        self._first = np.maximum(first, 0, out=first).reshape(len(self._pairs), -1)
        self._second = np.maximum(self._first @ weights["hidden"] + weights["hidden_bias"], 0)
        logits = (self._second @ weights["relation"]).reshape(*shape, -1)
        logits += inputs.priors[..., None]
        none = weights["none"]
        highest = np.maximum(logits.max(axis=1, keepdims=True), none)
        # The floor keeps denormal numbers, which are slow, out of the backward pass.
        exponentials = np.exp(np.maximum(logits - highest, -30))
        total = exponentials.sum(axis=1, keepdims=True) + np.exp(np.maximum(none - highest, -30))
        # By question, place and relation.
        self.probabilities: Floats = exponentials / total

    def gradients(self, errors: Floats) -> Weights:
        """From the loss's gradient by the logits."""
        errors = errors.reshape(len(self._pairs), -1)
        second = errors @ self._weights["relation"].T
        second *= self._second > 0
        first = second @ self._weights["hidden"].T
        first *= self._first > 0
        by_question = first.reshape(len(self._questions), -1, first.shape[1]).sum(axis=1)
        return {
            "pair": self._pairs.T @ first,
            "question": self._questions.T @ by_question,
            "pair_bias": by_question.sum(axis=0),
            "hidden": self._first.T @ second,
            "hidden_bias": second.sum(axis=0),
            "relation": self._second.T @ errors,
            # A softmax's gradients add up to zero.
            "none": -errors.sum(axis=0),
        }
