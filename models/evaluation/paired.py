"""The paired test behind every verdict.

A score comes with each question's share of its sampling error, its influence. Two models' influences on the
same questions are subtracted, and summed within the units that the questions were drawn by.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from wordkiln.arrays import Doubles

SIGNIFICANCE = 0.05
# On fewer questions or units than this, no estimate of the error is sound.
_LEAST_TO_TEST = 20


@dataclass(frozen=True)
class Estimate:
    """A score on some questions. With several seeds, it is their mean."""

    value: float
    influences: Doubles
    seeds: int = 1
    seed_variance: float = 0.0


def share_right(is_right: Sequence[bool]) -> Estimate:
    outcomes = np.array(is_right, np.float64)
    return Estimate(float(outcomes.mean()), (outcomes - outcomes.mean()) / max(len(outcomes) - 1, 1))


def over_seeds(estimates: Sequence[Estimate]) -> Estimate:
    values = np.array([each.value for each in estimates])
    return Estimate(
        value=float(values.mean()),
        influences=np.mean([each.influences for each in estimates], axis=0),
        seeds=len(values),
        seed_variance=float(values.var(ddof=1)) if len(values) > 1 else 0.0,
    )


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """The mean over several benchmarks, each weighted by its questions."""
    total = sum(len(each.influences) for each in estimates)
    weighted = [(len(each.influences) / total, each) for each in estimates]
    return Estimate(
        value=sum(weight * each.value for weight, each in weighted),
        influences=np.concatenate([weight * each.influences for weight, each in weighted]),
    )


class PairedTest:
    """Each question is made of two units, and questions that share a unit are not independent.

    A word pair's units are its words, and an analogy's are its two pairs. A relation's question has its word
    as both. The variance is the dyadic cluster-robust one, and never less than that of independent
    questions.
    """

    def __init__(self, questions: Sequence[tuple[Hashable, Hashable]]) -> None:
        numbers: dict[Hashable, int] = {}
        units = [[numbers.setdefault(unit, len(numbers)) for unit in question] for question in questions]
        # A question that is asked twice, in two benchmarks or in both directions, counts as one.
        distinct, places = np.unique(np.sort(np.reshape(units, (-1, 2))), axis=0, return_inverse=True)
        self._places, (self._firsts, self._seconds) = places.ravel(), distinct.T
        self._units = len(numbers)
        self.is_possible = min(len(distinct), self._units) >= _LEAST_TO_TEST

    def p_value(self, one: Estimate, other: Estimate) -> float:
        """Two-sided, for this one comparison."""
        parts = [self._sampling_variance(one.influences - other.influences)]
        # A model that was trained once is taken to vary as much as its rival does.
        known = max(one, other, key=lambda each: each.seeds)
        if known.seeds > 1:
            for each in (one, other):
                spread = each if each.seeds > 1 else known
                parts.append((spread.seed_variance / each.seeds, spread.seeds - 1))
        error, freedom = _combined(parts)
        gap = abs(one.value - other.value)
        if error < 1e-12:
            return 1.0 if gap < 1e-9 else 0.0
        return float(2 * stdtr(freedom, -gap / error))

    def interval(self, score: Estimate) -> tuple[float, float]:
        """At 95%."""
        parts = [self._sampling_variance(score.influences)]
        if score.seeds > 1:
            parts.append((score.seed_variance / score.seeds, score.seeds - 1))
        error, freedom = _combined(parts)
        reach = float(stdtrit(freedom, 1 - SIGNIFICANCE / 2)) * error
        return score.value - reach, score.value + reach

    def _sampling_variance(self, influences: Doubles) -> tuple[float, float]:
        """And its degrees of freedom, which are few where a few units make most of it."""
        by_question = np.bincount(self._places, influences).astype(np.float64)
        of_two_units = by_question * (self._firsts != self._seconds)
        by_unit: Doubles = np.zeros(self._units)
        by_unit += np.bincount(self._firsts, by_question, self._units)
        by_unit += np.bincount(self._seconds, of_two_units, self._units)
        variance = max(by_question @ by_question, by_unit @ by_unit - of_two_units @ of_two_units)
        freedom = min(_effective_count(by_question), _effective_count(by_unit))
        # Influences sum to zero, which hides a part of the variance that grows as the units get fewer.
        return float(variance * self._units / max(self._units - 3, 1)), freedom


def adjusted(p_value: float, models: int, verdicts: int = 1) -> float:
    """Bonferroni's bound. The best is known only afterwards, so every pair of models counts as a test."""
    return min(p_value * math.comb(models, 2) * verdicts, 1.0)


def _effective_count(errors: Doubles) -> float:
    fourth_powers = float((errors**4).sum())
    return float(errors @ errors) ** 2 / fourth_powers if fourth_powers else 1.0


def _combined(parts: list[tuple[float, float]]) -> tuple[float, float]:
    """The standard error of a sum, and its degrees of freedom by Welch and Satterthwaite."""
    variance = sum(part for part, _ in parts)
    spread = sum(part**2 / freedom for part, freedom in parts)
    return math.sqrt(variance), variance**2 / spread if spread else 1.0
