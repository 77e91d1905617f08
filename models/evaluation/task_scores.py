"""Compares models on a task: their scores, their coverage, and whether a lead is real."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Doubles, Flags

from .correlation import spearman_estimate
from .measures import SPEARMAN
from .paired import NO_DIFFERENCE, Estimate, PairedTest, on_shared_questions, share_right
from .step_down import against_best
from .tasks import TASK_KINDS, Task


@dataclass(frozen=True)
class TaskScore:
    """A model's score on sentence pairs, on labelled or rated words or texts, or on its own corpus."""

    model: str
    benchmark: str
    kind: str
    # `spearman` or `share_right`.
    measure: str
    questions: int
    # The questions that the model has vectors for, which the next two are taken over.
    covered: int
    score: float | None
    interval: tuple[float, float] | None
    # The questions that every model covers. The best model is the one with the highest score on them.
    shared: int
    score_shared: float | None
    is_best: bool
    # Its `score_shared` less the best model's, and the test of that, adjusted for the number of models.
    difference: float | None
    difference_interval: tuple[float, float] | None
    p_value: float | None
    # For labels, the share that one gets right by always giving the commonest.
    majority: float | None
    # Whether the model's settings were chosen with this benchmark.
    tuned: bool = False
    # What the model was refined with, if it was.
    refined: str | None = None


def compare_on_task(task: Task, by_model: Mapping[str, Doubles]) -> list[TaskScore]:
    """`by_model` has each model's outcome for each item."""
    shared, ranked = on_shared_items(task, by_model)
    differences = against_best(PairedTest(units_of(task, shared)), ranked)
    majority = None
    if task.labels and shared.any():
        majority = float(np.unique(np.array(task.labels)[shared], return_counts=True)[1].max() / shared.sum())
    scores = []
    for model, outcomes in by_model.items():
        covered = ~np.isnan(outcomes)
        own, difference = _estimate(task, outcomes, covered), differences.get(model, NO_DIFFERENCE)
        score = TaskScore(
            model=model,
            benchmark=task.name,
            kind=task.kind,
            measure=TASK_KINDS[task.kind].measure,
            questions=task.questions,
            covered=int(covered.sum()),
            score=own.value if own else None,
            interval=PairedTest(units_of(task, covered)).interval(own) if own else None,
            shared=int(shared.sum()),
            score_shared=ranked[model].value if model in ranked else None,
            is_best=model in ranked and model not in differences,
            difference=difference.value,
            difference_interval=difference.interval,
            p_value=difference.p_value,
            majority=majority,
        )
        scores.append(score)
    return scores


def on_shared_items(task: Task, by_model: Mapping[str, Doubles]) -> tuple[Flags, dict[str, Estimate]]:
    return on_shared_questions(by_model, lambda outcomes, chosen: _estimate(task, outcomes, chosen))


def units_of(task: Task, chosen: Flags) -> list[tuple[str, str]]:
    """Questions that share a word or a sentence are not independent."""
    partners = task.partners or task.items
    return [(task.items[at].lower(), partners[at].lower()) for at in np.flatnonzero(chosen)]


def _estimate(task: Task, outcomes: Doubles, chosen: Flags) -> Estimate | None:
    if TASK_KINDS[task.kind].measure == SPEARMAN:
        return spearman_estimate(outcomes[chosen], np.array(task.ratings)[chosen])
    return share_right(outcomes[chosen].tolist()) if chosen.any() else None
