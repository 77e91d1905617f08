"""Which model is best for each use, and which others it does not clearly beat."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from wordkiln.resources.benchmarks import purpose_of

from .analogies import NOT_ASKED, RIGHT
from .measures import ANALOGIES, RELATIONS, SHARE_RIGHT, SPEARMAN, WORD_PAIRS
from .paired import NO_DIFFERENCE, Difference, Estimate, PairedTest, over_seeds, pooled, share_right
from .recommendation import JsonObject
from .results import Measurements, pair_scores, task_outcomes
from .seeds import group_name, seed_groups
from .similarity import on_shared_pairs, word_pairs
from .step_down import Contest, against_leaders
from .suite import Suite
from .task_scores import on_shared_items, units_of
from .tasks import TASK_KINDS
from .tuning import tuned_among

# The models that differ only in their seed.
_Group = tuple[str, ...]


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
    # Its score less the leader's, with the 95% interval of this one comparison.
    difference: float | None = None
    difference_interval: tuple[float, float] | None = None
    # The verdict's benchmarks that its settings were chosen with.
    tuned_on: list[str] = field(default_factory=list)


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
    kind: str = WORD_PAIRS


@dataclass(frozen=True)
class _Scores:
    """Each model's, on the questions of one use."""

    use: str
    kind: str
    benchmarks: list[str]
    measure: str
    method: str | None
    questions: list[tuple[str, str]]
    by_model: dict[str, Estimate]


def verdicts(suite: Suite, by_model: Mapping[str, Measurements]) -> list[Verdict]:
    """Equal models are called different, in any of these, with a probability of 5% at most."""
    uses = [*_rated_and_labelled(suite, by_model), *_analogies(suite, by_model), *_relations(by_model)]
    abouts = {model: found.about for model, found in by_model.items()}
    rankings = [_ranking(each.by_model, abouts) for each in uses]
    contests = [
        # A baseline, which has no vocabulary to describe, takes no part.
        Contest(PairedTest(each.questions), [score for group, score in ranking.items() if abouts[group[0]]])
        for each, ranking in zip(uses, rankings, strict=True)
    ]
    found = []
    for each, ranking, contest, tested in zip(
        uses, rankings, contests, against_leaders(contests), strict=True
    ):
        standings = _standings(ranking, contest.test, tested, abouts, each.benchmarks)
        questions = len(each.questions)
        found.append(
            Verdict(each.use, each.benchmarks, each.measure, each.method, questions, standings, each.kind)
        )
    return found


def _ranking(by_model: dict[str, Estimate], abouts: Mapping[str, JsonObject]) -> dict[_Group, Estimate]:
    seeds = seed_groups({model: abouts[model] for model in by_model})
    group_of = {model: group for group in seeds for model in group}
    groups = dict.fromkeys(group_of.get(model, (model,)) for model in by_model)
    scores = {group: over_seeds([by_model[model] for model in group]) for group in groups}

    def rank(group: _Group) -> tuple[bool, float, int]:
        """Of equal scores, as of a model and its cut copy, the one with more words leads."""
        about = abouts[group[0]]
        return not about, -round(scores[group].value, 4), -about.get("words", 0)

    return {group: scores[group] for group in sorted(groups, key=rank)}


def _standings(
    ranking: dict[_Group, Estimate],
    test: PairedTest,
    tested: list[Difference],
    abouts: Mapping[str, JsonObject],
    benchmarks: list[str],
) -> list[Standing]:
    """`tested` has the differences of the leader's rivals, whom the baselines follow."""
    leader, *others = ranking.values()
    untested = [replace(test.difference(score, leader), p_value=None) for score in others[len(tested) :]]
    return [
        Standing(
            model=group_name(group) if len(group) > 1 else group[0],
            members=list(group),
            score=score.value,
            interval=test.interval(score) if test.is_possible else None,
            seed_deviation=math.sqrt(score.seed_variance) if len(group) > 1 else None,
            is_baseline=not abouts[group[0]],
            p_value=difference.p_value,
            difference=difference.value,
            difference_interval=difference.interval,
            tuned_on=tuned_among(benchmarks, abouts[group[0]]),
        )
        for (group, score), difference in zip(
            ranking.items(), [NO_DIFFERENCE, *tested, *untested], strict=True
        )
    ]


def _rated_and_labelled(suite: Suite, by_model: Mapping[str, Measurements]) -> Iterator[_Scores]:
    """Word pairs and tasks. The benchmarks of one use are pooled."""
    by_use = defaultdict(list)
    for benchmark in suite.similarity:
        shared, estimates = on_shared_pairs(benchmark, pair_scores(benchmark.name, by_model))
        if estimates:
            part = benchmark.name, word_pairs(benchmark, shared), estimates
            by_use[purpose_of(benchmark.name), WORD_PAIRS, SPEARMAN].append(part)
    for task in suite.tasks:
        shared, estimates = on_shared_items(task, task_outcomes(task.name, by_model))
        if estimates:
            part = task.name, units_of(task, shared), estimates
            by_use[task.use or purpose_of(task.name), task.kind, TASK_KINDS[task.kind].measure].append(part)
    for (use, kind, measure), parts in by_use.items():
        names, question_lists, by_benchmark = zip(*parts, strict=True)
        models = [model for model in by_model if all(model in each for each in by_benchmark)]
        if models:
            scores = {model: pooled([each[model] for each in by_benchmark]) for model in models}
            questions = [pair for each in question_lists for pair in each]
            yield _Scores(use, kind, list(names), measure, None, questions, scores)


def _analogies(suite: Suite, by_model: Mapping[str, Measurements]) -> Iterator[_Scores]:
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
    yield from _by_one_method(ANALOGIES, [file.name for file in suite.analogies], questions, right)


def _relations(by_model: Mapping[str, Measurements]) -> Iterator[_Scores]:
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
) -> Iterator[_Scores]:
    """The method that is best over all the models together, a choice that says nothing of who leads."""
    methods = next(iter(right.values()))
    totals = {method: sum(sum(own[method]) for own in right.values()) for method in methods}
    method = max(totals, key=totals.__getitem__)
    if totals[method]:
        scores = {model: share_right(own[method]) for model, own in right.items()}
        yield _Scores(use, use, benchmarks, SHARE_RIGHT, method, questions, scores)
