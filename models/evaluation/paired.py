"""The paired test behind every verdict.

A score comes with each question's share of its sampling error, its influence. Two models' influences on the
same questions are subtracted, and summed within the units that the questions were drawn by.
"""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

from wordkiln.arrays import Doubles, Flags

from .measures import SIGNIFICANCE

# On fewer questions or units than this, no estimate of the error is sound.
_LEAST_TO_TEST = 20


@dataclass(frozen=True)
class Estimate:
    """A score on some questions. With several seeds, it is their mean."""

    value: float
    influences: Doubles
    seeds: int = 1
    seed_variance: float = 0.0
    # Otherwise it is a share of right answers.
    is_correlation: bool = False


@dataclass(frozen=True)
class Difference:
    """One score less another on the same questions. With too few questions it has no interval and no test."""

    value: float | None
    interval: tuple[float, float] | None = None
    p_value: float | None = None


NO_DIFFERENCE = Difference(None)


def share_right(is_right: Sequence[float]) -> Estimate:
    outcomes = np.array(is_right, np.float64)
    return Estimate(float(outcomes.mean()), (outcomes - outcomes.mean()) / max(len(outcomes) - 1, 1))


def over_seeds(estimates: Sequence[Estimate]) -> Estimate:
    values = np.array([each.value for each in estimates])
    return Estimate(
        value=float(values.mean()),
        influences=np.mean([each.influences for each in estimates], axis=0),
        seeds=len(values),
        seed_variance=float(values.var(ddof=1)) if len(values) > 1 else 0.0,
        is_correlation=estimates[0].is_correlation,
    )


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """The mean over several benchmarks, each weighted by its questions."""
    total = sum(len(each.influences) for each in estimates)
    weighted = [(len(each.influences) / total, each) for each in estimates]
    return Estimate(
        value=sum(weight * each.value for weight, each in weighted),
        influences=np.concatenate([weight * each.influences for weight, each in weighted]),
        is_correlation=estimates[0].is_correlation,
    )


def on_shared_questions(
    by_model: Mapping[str, Doubles], estimate: Callable[[Doubles, Flags], Estimate | None]
) -> tuple[Flags, dict[str, Estimate]]:
    """The questions that all the models answer, and each model's score on them.

    An answer of NaN is none. A model that answers too few questions to have a score is ignored.
    """
    answered = {model: ~np.isnan(answers) for model, answers in by_model.items()}
    scored = [model for model, flags in answered.items() if estimate(by_model[model], flags)]
    if not scored:
        return np.zeros(max(map(len, by_model.values()), default=0), np.bool_), {}
    shared = np.all([answered[model] for model in scored], axis=0)
    estimates = {model: estimate(by_model[model], shared) for model in scored}
    return shared, {model: each for model, each in estimates.items() if each}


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
        self._units = len(numbers)
        lower, higher = np.sort(np.array(units, np.int64).reshape(-1, 2)).T
        distinct, self._places = np.unique(lower * self._units + higher, return_inverse=True)
        self._firsts, self._seconds = np.divmod(distinct, max(self._units, 1))
        self._size = min(len(distinct), self._units)
        self.is_possible = self._size >= _LEAST_TO_TEST

    def difference(self, one: Estimate, other: Estimate) -> Difference:
        """With its 95% interval and its two-sided p-value, for this one comparison."""
        gap = one.value - other.value
        if not self.is_possible:
            return Difference(gap)
        sampling = self._sampling_variance(one.influences - other.influences)
        error, freedom = _combined([sampling, *_seed_variances([one, other])])
        if error < 1e-12:
            return Difference(gap, (gap, gap), 1.0 if abs(gap) < 1e-9 else 0.0)
        reach = _reach(error, freedom)
        return Difference(gap, (gap - reach, gap + reach), float(2 * stdtr(freedom, -abs(gap) / error)))

    def interval(self, score: Estimate) -> tuple[float, float]:
        """At 95%. Where questions are too few to test, it is the textbook interval for their number."""
        if not self.is_possible:
            return _textbook_interval(score, self._size)
        reach = _reach(*_combined([self._sampling_variance(score.influences), *_seed_variances([score])]))
        if not score.is_correlation:
            return max(score.value - reach, 0.0), min(score.value + reach, 1.0)
        return _around_correlation(score.value, reach / max(1 - score.value**2, 1e-9))

    def covariance(self, scores: Sequence[Estimate]) -> Doubles:
        """Of the scores' errors, less the error that they all share, which no difference has."""
        influences = np.array([each.influences for each in scores])
        influences -= influences.mean(axis=0)
        by_unit = np.array([self._sums(row)[1] for row in influences])
        covariance = by_unit @ by_unit.T
        # Sums by unit count a question of two units twice, so they give the shape but not the scale.
        variance = sum(self._sampling_variance(row)[0] for row in influences)
        covariance *= variance / (np.trace(covariance) or 1)
        seeds = [part for part, _ in _seed_variances(scores)] or np.zeros(len(scores))
        return np.asarray(covariance + np.diag(seeds))

    def _sums(self, influences: Doubles) -> tuple[Doubles, Doubles]:
        """The influence of each distinct question, and of each unit."""
        by_question = np.bincount(self._places, influences).astype(np.float64)
        by_unit: Doubles = np.zeros(self._units)
        by_unit += np.bincount(self._firsts, by_question, self._units)
        by_unit += np.bincount(self._seconds, by_question * (self._firsts != self._seconds), self._units)
        return by_question, by_unit

    def _sampling_variance(self, influences: Doubles) -> tuple[float, float]:
        """And its degrees of freedom, which are few where a few units make most of it."""
        by_question, by_unit = self._sums(influences)
        of_two_units = by_question[self._firsts != self._seconds]
        variance = max(by_question @ by_question, by_unit @ by_unit - of_two_units @ of_two_units)
        freedom = min(_effective_count(by_question), _effective_count(by_unit))
        # Influences sum to zero, which hides a part of the variance that grows as the units get fewer.
        return float(variance * self._units / max(self._units - 3, 1)), freedom


def _seed_variances(scores: Sequence[Estimate]) -> list[tuple[float, float]]:
    """What its seeds add to each score's variance, with the degrees of freedom, if any has several."""
    known = max(scores, key=lambda each: each.seeds)
    if known.seeds == 1:
        return []
    # A model that was trained once is taken to vary as much as its rival does.
    spreads = [each if each.seeds > 1 else known for each in scores]
    return [
        (spread.seed_variance / each.seeds, spread.seeds - 1)
        for each, spread in zip(scores, spreads, strict=True)
    ]


def _reach(error: float, freedom: float) -> float:
    return float(stdtrit(freedom, 1 - SIGNIFICANCE / 2)) * error


def _around_correlation(value: float, reach: float) -> tuple[float, float]:
    """The `reach` is on Fisher's scale, where a correlation's error is symmetric."""
    centre = math.atanh(min(max(value, -1 + 1e-12), 1 - 1e-12))
    return min(math.tanh(centre - reach), value), max(math.tanh(centre + reach), value)


def _textbook_interval(score: Estimate, size: int) -> tuple[float, float]:
    """Fisher's for a correlation, and Clopper and Pearson's for a share."""
    if score.is_correlation:
        return (
            _around_correlation(score.value, _reach(1 / math.sqrt(size - 3), math.inf))
            if size > 3
            else (-1.0, 1.0)
        )
    right, tail = score.value * size, SIGNIFICANCE / 2
    low = betaincinv(right, size - right + 1, tail) if right > 0 else 0.0
    high = betaincinv(right + 1, size - right, 1 - tail) if right < size else 1.0
    return float(low), float(high)


def _effective_count(errors: Doubles) -> float:
    fourth_powers = float(np.square(errors * errors).sum())
    return float(errors @ errors) ** 2 / fourth_powers if fourth_powers else 1.0


def _combined(parts: list[tuple[float, float]]) -> tuple[float, float]:
    """The standard error of a sum, and its degrees of freedom by Welch and Satterthwaite."""
    variance = sum(part for part, _ in parts)
    spread = sum(part**2 / freedom for part, freedom in parts)
    return math.sqrt(variance), variance**2 / spread if spread else 1.0
