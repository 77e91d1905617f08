"""Trains a network on shortlists whose targets are known."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.progress import meter

from .network import ForwardPass, Inputs, Shortlists, Weights, initial_weights, packed, unpacked

_FEWEST_STEPS = 100
_WARM_UP_STEPS = 30
_WORDS_PER_STEP = 32
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.3
_DROPOUT = 0.3
_SAMPLE_LISTS = 1000
# One less Adam's two betas.
_MEAN_UPDATE, _SQUARE_UPDATE = 0.1, 0.01


@dataclass(frozen=True)
class Examples:
    lists: Shortlists
    # By question, place and relation: 1 for a target, and less for a near miss.
    credits: Floats
    # By question and relation, how much its list counts.
    importance: Floats

    def __len__(self) -> int:
        return len(self.credits)

    def __getitem__(self, questions: Ints | slice) -> "Examples":
        return Examples(self.lists[questions], self.credits[questions], self.importance[questions])

    @classmethod
    def joined(cls, batches: Iterable["Examples"], count: int, label: str) -> "Examples":
        """Of `count` questions in all. Features are most of the memory, and so are packed."""
        arrays: list[np.ndarray] = []
        done = 0
        with meter(label, count, unit="words") as progress:
            for batch in batches:
                lists = replace(batch.lists, features=packed(batch.lists.features))
                parts = [batch.credits, batch.importance, *vars(lists).values()]
                if not arrays:
                    arrays = [np.empty((count, *part.shape[1:]), part.dtype) for part in parts]
                for array, part in zip(arrays, parts, strict=True):
                    array[done : done + len(batch)] = part
                done += len(batch)
                progress.update(done, count, len(batch))
        credits, importance, *of_lists = arrays
        return cls(Shortlists(*of_lists), credits, importance)


def train_network(
    examples: Examples,
    points: Floats,
    generator: np.random.Generator,
    *,
    label: str,
    epochs: int,
    dim: int,
    unseen: Flags | None = None,
) -> Weights:
    """The network sees the first `dim` axes of the `points`, and none of the `unseen` features."""
    features, dim = examples.lists.features, min(dim, points.shape[1])
    sample = features[:: max(len(examples) // _SAMPLE_LISTS, 1), ::3].reshape(-1, features.shape[2])
    weights = initial_weights(unpacked(sample), dim, examples.credits.shape[2], generator)
    weights["none"] += examples.lists.priors.max(axis=1).clip(-10).mean()
    if unseen is not None:
        weights["spread"][unseen] = np.inf
    optimizer, batch_size = AdamW(weights, _WEIGHT_DECAY), min(_WORDS_PER_STEP, len(examples))
    steps = max(epochs * len(examples) // batch_size, _FEWEST_STEPS)
    rounds = steps * batch_size // len(examples) + 1
    order = np.concatenate([generator.permutation(len(examples)) for _ in range(rounds)])

    with meter(label, steps, unit="words") as progress:
        for step, questions in enumerate(order[: steps * batch_size].reshape(steps, batch_size), 1):
            batch = examples[questions]
            kept = np.asarray((generator.random((batch_size, dim)) > _DROPOUT) / (1 - _DROPOUT), np.float32)
            forward = ForwardPass(weights, Inputs.of(batch.lists, points, dim, kept))
            errors = loss_gradient(forward.probabilities, batch.credits)
            errors *= batch.importance[:, None] / batch_size
            learning_rate = _LEARNING_RATE * min(step / _WARM_UP_STEPS, 1) * (1 - step / steps)
            optimizer.step(forward.gradients(errors), learning_rate)
            progress.update(step, steps, batch_size)
    return weights


def loss_gradient(probabilities: Floats, credits: Floats) -> Floats:
    """Of -2 log sum(credit * sqrt(probability)): between wanting any one target and wanting them all.

    For a list with no credit, it is that of -log P(no target).
    """
    wanted = credits * np.sqrt(probabilities)
    errors: Floats = probabilities - wanted / wanted.sum(axis=1, keepdims=True).clip(1e-30)
    return errors


class AdamW:
    def __init__(self, weights: Weights, weight_decay: float) -> None:
        self._weights, self._weight_decay, self._steps = weights, weight_decay, 0
        self._means = {name: np.zeros_like(values) for name, values in weights.items()}
        self._squares = {name: np.zeros_like(values) for name, values in weights.items()}

    def step(self, gradients: Weights, learning_rate: float) -> None:
        self._steps += 1
        for name, gradient in gradients.items():
            values, mean, square = self._weights[name], self._means[name], self._squares[name]
            mean += _MEAN_UPDATE * (gradient - mean)
            square += _SQUARE_UPDATE * (gradient**2 - square)
            bias_correction = 1 - (1 - _SQUARE_UPDATE) ** self._steps
            scale = np.sqrt(square / bias_correction) + 1e-8
            values -= learning_rate * (mean / scale + self._weight_decay * values)
