"""What the three figures of Kafe (2019) show: words and relation vectors on their principal components."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Floats, Ints

from ..vectors import UNKNOWN
from ..whitening import principal_axes, scatter
from .offsets import Offset
from .questions import Test
from .training_pairs import TrainingPairs

_ANALOGIES = {
    "en": [
        "man woman king queen",
        "car cars apple apples",
        "paris france rome italy",
        "good better big bigger",
    ],
    "pt": [
        "homem mulher rei rainha",
        "carro carros casa casas",
        "paris frança roma itália",
        "bom melhor mau pior",
    ],
}
_MOST_TESTS = 10
# The commonest words of a vocabulary are function words, whose WordNet senses are odd ones.
_FUNCTION_WORDS = 300


@dataclass(frozen=True)
class Arrow:
    group: str
    labels: tuple[str, str]
    # Its start and its end, on each component.
    points: Floats


@dataclass(frozen=True)
class Projection:
    title: str
    arrows: list[Arrow]
    # Each component's share of the variance.
    explained: Floats


class Components:
    """Always `count` of them: those that the data lacks are zero."""

    def __init__(self, points: Floats, count: int) -> None:
        self._centre = points.mean(axis=0)
        variances, axes = principal_axes(scatter(points - self._centre), keep_all=True)
        variances, axes = variances.clip(0), axes[:, :count]
        # An axis's sign is arbitrary, so fix it for figures that can be compared.
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
        missing = (0, count - axes.shape[1])
        self._axes = np.pad(axes, [(0, 0), missing]).astype(np.float32)
        self.explained = np.pad(variances[:count] / (variances.sum() or 1), missing).astype(np.float32)

    def __call__(self, points: Floats) -> Floats:
        return np.asarray((points - self._centre) @ self._axes, np.float32)


def projections(training_pairs: TrainingPairs, tests: Sequence[Test], lang: str) -> dict[str, Projection]:
    """By file name. A figure that the vectors have no words for is left out."""
    candidates = training_pairs.candidates
    if not len(candidates):
        return {}
    vectors, words = candidates.vectors, Components(candidates.units, 4)

    def arrow(group: str, rows: Ints) -> Arrow:
        return Arrow(group, (vectors.words[rows[0]], vectors.words[rows[1]]), words(vectors.unit(rows)))

    known = [vectors.rows(analogy.split()) for analogy in _ANALOGIES.get(lang, [])]
    fours = [rows for rows in known if UNKNOWN not in rows]
    if not fours:
        # Two pairs of one relation are an analogy too, in any language.
        typical = (_typical_pairs(training_pairs, test, 2) for test in tests)
        fours = [pairs.ravel() for pairs in typical if len(pairs) == 2][:4]
    analogies = [
        arrow("{} : {} = {} : {}".format(*(vectors.words[row] for row in rows)), pair)
        for rows in fours
        for pair in rows.reshape(2, 2)
    ]
    shown = tests[:_MOST_TESTS]
    pairs = [arrow(test.name, pair) for test in shown for pair in _typical_pairs(training_pairs, test, 1)]
    figures = {
        "analogies": Projection("Word analogies", analogies, words.explained),
        "relation-pairs": Projection("Relation pairs", pairs, words.explained),
        "relation-vectors": _relation_vectors(training_pairs),
    }
    return {name: figure for name, figure in figures.items() if figure.arrows}


def _relation_vectors(training_pairs: TrainingPairs) -> Projection:
    units = training_pairs.candidates.units
    offsets = {
        each.name: Offset(units, each.links).whole for each in training_pairs.known.values() if each.links.nnz
    }
    origin = np.zeros(units.shape[1], np.float32)
    components = Components(np.stack(list(offsets.values()) or [origin]), 2)
    arrows = [Arrow(name, ("", name), components(np.stack([origin, end]))) for name, end in offsets.items()]
    return Projection("Fitted relation vectors", arrows, components.explained)


def _typical_pairs(training_pairs: TrainingPairs, test: Test, count: int) -> Ints:
    """The rows of the test's first questions that are plain words, each with its nearest answer."""
    candidates, pairs = training_pairs.candidates, []
    asked = np.sort(test.numbers[test.numbers != UNKNOWN])
    asked = np.roll(asked, -np.searchsorted(candidates.rows[asked], _FUNCTION_WORDS))
    for source in asked:
        if len(targets := test.accepted[[source]].indices):
            pairs.append([source, targets[(candidates.units[targets] @ candidates.units[source]).argmax()]])
        if len(pairs) == count:
            break
    return candidates.rows[np.array(pairs, np.int64).reshape(-1, 2)]
