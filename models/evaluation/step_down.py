"""Which models their leader clearly beats, allowing for all the models and contests of a report.

It is a step-down resampling test (Westfall and Young 1993), in the form of a model confidence set (Hansen et
al. 2011). The clearest gap is held against the largest that chance gives between any two models. Its loser
then leaves, and the next gap is held against those that remain. So neither models that are far behind nor
models that err alike, as those of a sweep do, use up the test's power.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from wordkiln.arrays import Doubles

from .paired import Difference, Estimate, PairedTest

_RESAMPLES = 20_000


@dataclass(frozen=True)
class Contest:
    """Some models' scores on the same questions, with the leader's first."""

    test: PairedTest
    scores: Sequence[Estimate]


def against_leaders(contests: Sequence[Contest]) -> list[list[Difference]]:
    """For each contest, how each model after the leader differs from it, with adjusted p-values."""
    found = [[each.test.difference(score, each.scores[0]) for score in each.scores[1:]] for each in contests]
    steps = sorted(
        (difference.p_value, number, rival)
        for number, differences in enumerate(found)
        for rival, difference in enumerate(differences)
        if difference.p_value is not None
    )
    chances = [
        _Chance(contest, [1 + rival for _, own, rival in steps if own == number])
        for number, contest in enumerate(contests)
    ]
    adjusted = 0.0
    for p_value, number, rival in steps:
        # Contests are taken to be independent, which errs on the safe side.
        in_none = math.prod(1 - chance.of_a_gap(p_value) for chance in chances)
        adjusted = max(adjusted, p_value, 1 - in_none)
        found[number][rival] = replace(found[number][rival], p_value=adjusted)
        chances[number].drop_next()
    return found


def against_best(test: PairedTest, scores: Mapping[str, Estimate]) -> dict[str, Difference]:
    """On one benchmark, how each model but the best differs from the best."""
    ranked = sorted(scores, key=lambda model: -scores[model].value)
    [differences] = against_leaders([Contest(test, [scores[model] for model in ranked])])
    return dict(zip(ranked[1:], differences, strict=True))


class _Chance:
    """The gaps that chance would give between a contest's remaining models, if they were equally good."""

    def __init__(self, contest: Contest, leaving: list[int]) -> None:
        """The models with these numbers will leave in this order, and the leader stays."""
        self._rivals = len(leaving)
        # By the number of rivals that remain, each resample's largest gap, in standard errors.
        self._largest: list[Doubles] = [np.zeros(_RESAMPLES)]
        if self._rivals > 1:
            scores = [contest.scores[number] for number in (0, *reversed(leaving))]
            self._resample(contest.test.covariance(scores))

    def of_a_gap(self, p_value: float) -> float:
        """The probability that some pair differs as clearly as a single one does with this p-value."""
        bound = min(p_value * math.comb(self._rivals + 1, 2), 1.0)
        if self._rivals < 2:
            return bound
        as_large = np.count_nonzero(self._largest[self._rivals] >= -ndtri(p_value / 2))
        # Bonferroni's bound is the finer of the two where hardly a resample gets so far.
        return min((int(as_large) + 1) / (_RESAMPLES + 1), bound)

    def drop_next(self) -> None:
        self._rivals -= 1

    def _resample(self, covariance: Doubles) -> None:
        """To draw from this covariance is to give each unit of the questions a random normal weight."""
        variances, axes = np.linalg.eigh(covariance)
        loadings = axes * np.sqrt(np.maximum(variances, 0))
        errors = loadings @ np.random.default_rng(0).standard_normal((len(loadings), _RESAMPLES))
        for model in range(1, len(errors)):
            spreads = np.linalg.norm(loadings[:model] - loadings[model], axis=1)
            # Models with the very same answers never differ.
            spreads[spreads < 1e-8] = np.inf
            gaps = np.abs(errors[:model] - errors[model]) / spreads[:, None]
            self._largest.append(np.maximum(self._largest[-1], gaps.max(axis=0)))
