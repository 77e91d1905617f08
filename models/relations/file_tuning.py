"""Lets a question file's other pairs say what the file means by its relation.

One file of hypernyms takes only the direct one, and another takes `animal` for every beast. A few weights,
fitted to the other questions, weigh a model's probability against the cosine and against their answers.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from wordkiln.arrays import Flags, Floats, Ints

from .candidates import Links, best_first, is_linked

_SHORTLIST = 150
_QUESTIONS_PER_BATCH = 128
_SHARPNESS = 8
_PROBABILITY_FLOOR, _SHARE_FLOOR = 1e-3, 0.02
# The weights that leave the model's order as it is, and how firmly a file is drawn to them.
_PLAIN, _PULL = np.array([1.0, 0, 0, 0]), 5.0


@dataclass(frozen=True)
class Questions:
    # The candidate that each one is.
    numbers: Ints
    # By question and candidate: the model's probability, and whether it is barred as a form of the question.
    probabilities: Links
    excluded: Links

    def __getitem__(self, places: Ints | slice) -> "Questions":
        return Questions(self.numbers[places], self.probabilities[places], self.excluded[places])


def tuned(asked: Questions, examples: Questions, answers: Links, units: Floats) -> Links:
    """New probabilities for the `asked`, from `examples` that each have a row of `answers`."""
    if len(examples.numbers) < 2:
        return asked.probabilities
    chosen, features = _describe(examples, examples.numbers, answers, units)
    weights = _fit(features, is_linked(answers, chosen))
    chosen, features = _describe(asked, examples.numbers, answers, units)
    probabilities = softmax(features @ weights, axis=1).astype(np.float32)
    starts = np.arange(0, chosen.size + 1, chosen.shape[1])
    return Links((probabilities.ravel(), chosen.ravel(), starts), shape=asked.probabilities.shape)


def _describe(questions: Questions, examples: Ints, answers: Links, units: Floats) -> tuple[Ints, Floats]:
    """By question and place, a candidate and its features. No question is an example for itself."""
    lists, features = [], []
    for start in range(0, len(questions.numbers), _QUESTIONS_PER_BATCH):
        batch = questions[start : start + _QUESTIONS_PER_BATCH]
        probabilities, cosines = batch.probabilities.toarray(), units[batch.numbers] @ units.T
        # The share of the examples that have each answer: of all alike, and of those near the question.
        evenly = (batch.numbers[:, None] != examples).astype(np.float32)
        shares = [
            (votes / votes.sum(axis=1, keepdims=True).clip(1e-9)) @ answers
            for votes in (evenly, evenly * np.exp(_SHARPNESS * cosines[:, examples]))
        ]
        merits = probabilities + 0.1 * (shares[0] + shares[1] + cosines.clip(0) ** 6)
        merits[np.arange(len(merits)), batch.numbers] = -1
        merits[batch.excluded.nonzero()] = -1
        chosen = best_first(merits, _SHORTLIST)
        own, cosine, *votes = (
            np.take_along_axis(x, chosen, axis=1) for x in (probabilities, cosines, *shares)
        )
        parts = [np.log(own + _PROBABILITY_FLOOR), _SHARPNESS * cosine, *np.log(np.add(votes, _SHARE_FLOOR))]
        lists.append(chosen)
        features.append(np.stack(parts, axis=2))
    return np.concatenate(lists), np.concatenate(features)


def _fit(features: Floats, is_right: Flags) -> np.ndarray:
    """The weights under which a list's first answer is likeliest to be a right one."""
    has_answer = is_right.any(axis=1)
    if not has_answer.any():
        return _PLAIN
    features, is_right = features[has_answer], is_right[has_answer]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, drift = features @ weights, weights - _PLAIN
        right = np.where(is_right, logits, -np.inf)
        value = (logsumexp(logits, axis=1) - logsumexp(right, axis=1)).sum() + _PULL / 2 * drift @ drift
        errors = softmax(logits, axis=1) - softmax(right, axis=1)
        return value, np.tensordot(errors, features, 2) + _PULL * drift

    # Late, since it is slow to import and only `--train both` needs it.
    from scipy.optimize import minimize

    return np.asarray(minimize(loss, _PLAIN, jac=True, method="L-BFGS-B").x)
