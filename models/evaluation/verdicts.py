"""Which model is best for each use, and which others it does not clearly beat."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from wordkiln.resources.benchmarks import purpose_of

from .analogies import NOT_ASKED, RIGHT
from .paired import Estimate, PairedTest, adjusted, over_seeds, pooled, share_right
from .results import Measurements, pair_scores
from .seeds import group_name, seed_groups
from .similarity import on_shared_pairs, word_pairs
from .suite import Suite

SPEARMAN, SHARE_RIGHT = "spearman", "share_right"
RELATIONS = "WordNet relations"


@dataclass(frozen=True)
class Standing:
    """One model's, or that of the models that differ only in their seed."""

    model: str
    members: list[str]
    score: float
    interval: tuple[float, float] | None = None
    seed_deviation: float | None = None
    is_baseline: bool = False
    # Against the leader, adjusted for all the models and verdicts. None where there is no test.
    p_value: float | None = None


@dataclass(frozen=True)
class Verdict:
    # What its benchmarks measure, such as `similarity`; or the name of one that does not say.
    use: str
    benchmarks: list[str]
    measure: str
    # For analogies and relations, the one that all the models answer with.
    method: str | None
    questions: int
    # The leader first, and the baselines last.
    standings: list[Standing]


@dataclass(frozen=True)
class _Contest:
    use: str
    benchmarks: list[str]
    measure: str
    method: str | None
    questions: list[tuple[str, str]]
    by_model: dict[str, Estimate]


def verdicts(suite: Suite, by_model: Mapping[str, Measurements]) -> list[Verdict]:
    """Equal models are called different, in any of these, with a probability of 5% at most."""
    contests = [*_word_pairs(suite, by_model), *_analogies(suite, by_model), *_relations(by_model)]
    return [_decide(contest, by_model, len(contests)) for contest in contests]


def _decide(contest: _Contest, by_model: Mapping[str, Measurements], count: int) -> Verdict:
    abouts = {model: by_model[model].about for model in contest.by_model}
    group_of = {model: group for group in seed_groups(abouts) for model in group}
    groups = dict.fromkeys(group_of.get(model, (model,)) for model in abouts)
    scores = {group: over_seeds([contest.by_model[model] for model in group]) for group in groups}
    # A baseline has no vocabulary to describe.
    trained = [group for group in groups if abouts[group[0]]]

    def rank(group: tuple[str, ...]) -> tuple[bool, float, int]:
        """Of equal scores, as of a model and its cut copy, the one with more words leads."""
        return group not in trained, -round(scores[group].value, 4), -abouts[group[0]].get("words", 0)

    ranked = sorted(groups, key=rank)
    test, standings = PairedTest(contest.questions), []
    for group in ranked:
        score, p_value = scores[group], None
        if test.is_possible and group in trained and group != ranked[0]:
            p_value = adjusted(test.p_value(scores[ranked[0]], score), len(trained), count)
        low, high = test.interval(score)
        least = -1.0 if contest.measure == SPEARMAN else 0.0
        standing = Standing(
            model=group_name(group) if len(group) > 1 else group[0],
            members=list(group),
            score=score.value,
            interval=(max(low, least), min(high, 1.0)) if test.is_possible else None,
            seed_deviation=math.sqrt(score.seed_variance) if len(group) > 1 else None,
            is_baseline=group not in trained,
            p_value=p_value,
        )
        standings.append(standing)
    return Verdict(
        contest.use, contest.benchmarks, contest.measure, contest.method, len(contest.questions), standings
    )


def _word_pairs(suite: Suite, by_model: Mapping[str, Measurements]) -> Iterator[_Contest]:
    by_use = defaultdict(list)
    for benchmark in suite.similarity:
        shared, estimates = on_shared_pairs(benchmark, pair_scores(benchmark.name, by_model))
        if estimates:
            by_use[purpose_of(benchmark.name)].append(
                (benchmark.name, word_pairs(benchmark, shared), estimates)
            )
    for use, parts in by_use.items():
        names, question_lists, by_benchmark = zip(*parts, strict=True)
        models = [model for model in by_model if all(model in each for each in by_benchmark)]
        if models:
            scores = {model: pooled([each[model] for each in by_benchmark]) for model in models}
            questions = [pair for each in question_lists for pair in each]
            yield _Contest(use, list(names), SPEARMAN, None, questions, scores)


def _analogies(suite: Suite, by_model: Mapping[str, Measurements]) -> Iterator[_Contest]:
    """Over all the analogy benchmarks, on the questions that every model was asked."""
    outcomes = {model: found.analogy_outcomes for model, found in by_model.items() if found.analogy_outcomes}
    analogies = [each for file in suite.analogies for section in file.sections.values() for each in section]
    if not outcomes:
        return
    letters = {
        model: {method: np.array(list(text)) for method, text in by_method.items()}
        for model, by_method in outcomes.items()
    }
    asked = np.all([each != NOT_ASKED for own in letters.values() for each in own.values()], axis=0)
    questions = [analogies[at].pairs for at in np.flatnonzero(asked)]
    right = {
        model: {method: (each[asked] == RIGHT).tolist() for method, each in own.items()}
        for model, own in letters.items()
    }
    yield from _by_one_method("analogies", [file.name for file in suite.analogies], questions, right)


def _relations(by_model: Mapping[str, Measurements]) -> Iterator[_Contest]:
    outcomes = {
        model: found.relation_outcomes for model, found in by_model.items() if found.relation_outcomes
    }
    if not outcomes:
        return
    # Some methods cannot take every test, and those are passed over.
    first = next(iter(outcomes.values()))
    tests = max(map(list, first.values()), key=len)
    methods = [method for method in first if len(first[method]) == len(tests)]
    asked = [
        (test, word)
        for test in tests
        for word in first[methods[0]][test]
        if all(word in own[methods[0]].get(test, ()) for own in outcomes.values())
    ]
    right = {
        model: {method: [own[method][test][word] for test, word in asked] for method in methods}
        for model, own in outcomes.items()
    }
    yield from _by_one_method(RELATIONS, tests, [(word, word) for _, word in asked], right)


def _by_one_method(
    use: str, benchmarks: list[str], questions: list[tuple[str, str]], right: dict[str, dict[str, list[bool]]]
) -> Iterator[_Contest]:
    """The method that is best over all the models together, a choice that says nothing of who leads."""
    methods = next(iter(right.values()))
    totals = {method: sum(sum(own[method]) for own in right.values()) for method in methods}
    method = max(totals, key=totals.__getitem__)
    if totals[method]:
        scores = {model: share_right(own[method]) for model, own in right.items()}
        yield _Contest(use, benchmarks, SHARE_RIGHT, method, questions, scores)
