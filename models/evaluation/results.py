"""Measures one model at a time, so that only one is in memory, and then compares them all."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeVar, overload

import numpy as np

from wordkiln.arrays import Doubles
from wordkiln.formats.notebook import html_notes, html_table
from wordkiln.progress import log

from ..marks import control_notes, footnote, mark_of, marked
from ..relations.method_table import RUN_METHODS
from ..relations.options import RelationOptions
from ..relations.scoring import RELATIONS, SeenAnswersError, score_relations
from ..vectors import UNKNOWN, Vectors
from .analogies import TOTAL, AnalogyScore, AnalogySolver, examine
from .analogy_methods import ANALOGY_METHODS
from .baselines import Baseline
from .look_up import nearest_words
from .retrieval import HALVES, Curve, precision_recall
from .seeds import ModelScore, SeedSpread, spread_over_seeds
from .similarity import SimilarityScore, compare_similarity, cosines
from .suite import Suite
from .task_scores import TaskScore, compare_on_task
from .tasks import answers_of
from .tuning import FOOTNOTE, MARK, tuned_among

_SHOWN_WORDS = 5
_SHOWN_NEIGHBORS = 5
# Berlitz et al.'s Table 3 for Portuguese; any that a model lacks give way to its own frequent words.
_EXAMPLE_WORDS = {
    "en": ["king", "france", "water", "running", "large"],
    "pt": ["longe", "guarda-chuva", "correr", "inglês", "faculdade"],
}


@dataclass
class Measurements:
    """All that one model contributes, as plain JSON values."""

    about: dict[str, Any] = field(default_factory=dict)
    # By benchmark, its score for each pair, or None for one that it does not know.
    pairs: dict[str, list[float | None]] = field(default_factory=dict)
    analogies: list[dict[str, Any]] = field(default_factory=list)
    relations: list[dict[str, Any]] = field(default_factory=list)
    neighbors: dict[str, list[tuple[str, float]] | None] = field(default_factory=dict)
    # What this model could not be measured on, and why.
    gaps: list[str] = field(default_factory=list)
    # By method, a letter for each question of all the analogy benchmarks.
    analogy_outcomes: dict[str, str] = field(default_factory=dict)
    # By method, test and question word, whether the best answer is right.
    relation_outcomes: dict[str, dict[str, dict[str, bool]]] = field(default_factory=dict)
    # The neighbours of the suite's common words.
    look_up: dict[str, list[str]] = field(default_factory=dict)
    # For those words and the words of `neighbors`, their own forms and the near terms that contain them.
    set_apart: dict[str, list[str]] = field(default_factory=dict)
    # By task, its outcome for each item, or None for one that it was not asked.
    tasks: dict[str, list[float | None]] = field(default_factory=dict)


Score = SimilarityScore | TaskScore | AnalogyScore
_Row = TypeVar("_Row", SimilarityScore, TaskScore, AnalogyScore)


@dataclass(frozen=True)
class Evaluation(Sequence[Score]):
    """What `evaluate` found. It is also a sequence of its `scores`.

    Attributes:
        similarity: A score for each similarity benchmark and model.
        analogies: A score for each analogy benchmark, model, section and method.
        curves: With both halves of WordSim-353, each model's precision and recall.
        seeds: For models that differ only in their seed, each score's mean and spread.
        tasks: A score for each model on each benchmark of sentence pairs, or of labelled or rated items.
        controls: Sentences that say how much of a refined model's similarity scores is its lexicon's.
    """

    similarity: list[SimilarityScore]
    analogies: list[AnalogyScore]
    curves: list[Curve]
    seeds: list[SeedSpread]
    tasks: list[TaskScore] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)

    @property
    def scores(self) -> list[Score]:
        """The rows of `evaluate --json`."""
        return [*self.similarity, *self.tasks, *self.analogies]

    @property
    def footnotes(self) -> list[str]:
        """What stands under a table of the scores, to explain its marks."""
        refined = dict.fromkeys(footnote(s.model, s.refined) for s in self.scores if s.refined)
        notes = [*refined, *self.controls]
        return [*notes, FOOTNOTE] if any(score.tuned for score in self.scores) else notes

    def _repr_html_(self) -> str:
        similarity = [
            (*names_of(s), f"{s.covered}/{s.pairs}", s.spearman, s.spearman_shared) for s in self.similarity
        ]
        tasks = [
            (*names_of(s), s.kind, f"{s.covered}/{s.questions}", s.score, s.score_shared) for s in self.tasks
        ]
        analogies = [
            (*names_of(s), s.method, f"{s.covered}/{s.questions}", s.accuracy)
            for s in self.analogies
            if s.section == TOTAL
        ]
        tables: list[tuple[str, list[str], Sequence[Sequence[object]]]] = [
            ("Similarity", ["benchmark", "model", "covered", "Spearman", "on shared pairs"], similarity),
            ("Tasks", ["benchmark", "model", "kind", "covered", "score", "on shared questions"], tasks),
            ("Analogies", ["benchmark", "model", "method", "covered", "accuracy"], analogies),
        ]
        return "".join(html_table(*table) for table in tables if table[2]) + html_notes(self.footnotes)

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Score]:
        return iter(self.scores)

    @overload
    def __getitem__(self, index: int) -> Score: ...

    @overload
    def __getitem__(self, index: slice) -> list[Score]: ...

    def __getitem__(self, index: int | slice) -> Score | list[Score]:
        return self.scores[index]


def names_of(score: Score) -> tuple[str, str]:
    """A row's benchmark and model, with the marks of a model that is refined, or was tuned on it."""
    return score.benchmark, marked(score.model, score.refined) + (MARK if score.tuned else "")


def measure(
    name: str,
    model: Vectors | Baseline,
    suite: Suite,
    words: Sequence[str] = (),
    analogy_methods: Sequence[str] = ANALOGY_METHODS,
    relation_methods: Sequence[str] = (),
) -> Measurements:
    found = Measurements()
    for benchmark in suite.similarity:
        scores = cosines(model, benchmark) if isinstance(model, Vectors) else model.scores(benchmark)
        found.pairs[benchmark.name] = _as_json(scores)
    if isinstance(model, Vectors):
        found.about = {"words": len(model), "dim": model.matrix.shape[1], **model.provenance}
        for task in suite.tasks:
            found.tasks[task.name] = _as_json(answers_of(model, task, suite.lang or None))
        if suite.analogies:
            _measure_analogies(found, name, model, suite, analogy_methods)
        found.neighbors = {
            word: model.nearest(word, _SHOWN_NEIGHBORS) if word in model else None for word in words
        }
        found.look_up, found.set_apart = nearest_words(model, [*suite.common_words, *words])
        if suite.lexicon:
            _measure_relations(found, name, model, suite, relation_methods or RUN_METHODS)
    return found


def _as_json(values: Doubles) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _measure_analogies(
    found: Measurements, name: str, model: Vectors, suite: Suite, methods: Sequence[str]
) -> None:
    solver = AnalogySolver(model, shared_words=suite.shared_words)
    found.analogy_outcomes = dict.fromkeys(methods, "")
    for benchmark in suite.analogies:
        scores, outcomes = examine(name, solver, benchmark, methods)
        found.analogies += map(asdict, scores)
        for method in methods:
            found.analogy_outcomes[method] += outcomes[method]


def _measure_relations(
    found: Measurements, name: str, model: Vectors, suite: Suite, methods: Sequence[str]
) -> None:

    assert suite.lexicon
    options = RelationOptions(answers=True)
    try:
        rows = score_relations(
            model, suite.lexicon, methods, suite.questions, options=options, shared_words=suite.shared_words
        )
    except SeenAnswersError:
        found.gaps.append(
            f"{name} is not scored on WordNet's relations, since it was refined with their answers. "
            f"To score it, refine with --hold-out {RELATIONS}."
        )
        log.warning(found.gaps[-1])
        return
    for row in rows:
        found.relations.append(asdict(replace(row, answers=None, model=name)))
        is_right = {answer.question.lower(): answer.rank == 1 for answer in row.answers or ()}
        found.relation_outcomes.setdefault(row.method, {})[row.test] = is_right


def compare(suite: Suite, by_model: Mapping[str, Measurements]) -> Evaluation:
    pairs = {each.name: pair_scores(each.name, by_model) for each in suite.similarity}
    similarity = [score for each in suite.similarity for score in compare_similarity(each, pairs[each.name])]
    tasks = [
        score for each in suite.tasks for score in compare_on_task(each, task_outcomes(each.name, by_model))
    ]
    rows = [AnalogyScore(**row) for found in by_model.values() for row in found.analogies]
    analogies = [row for each in suite.analogies for row in rows if row.benchmark == each.name]
    halves = [each for name in HALVES for each in suite.similarity if each.name.lower() == name][:2]
    curves = []
    if len(halves) == len(HALVES):
        curves = precision_recall(
            halves, {model: [pairs[half.name][model] for half in halves] for model in by_model}
        )
    scores = [ModelScore(row.benchmark, "spearman", row.model, row.spearman) for row in similarity]
    scores += [ModelScore(row.benchmark, row.measure, row.model, row.score) for row in tasks]
    scores += [
        ModelScore(row.benchmark, row.method, row.model, row.accuracy_all)
        for row in analogies
        if row.section == TOTAL
    ]
    relations = (row for found in by_model.values() for row in found.relations)
    scores += [ModelScore(row["test"], row["method"], row["model"], row["precision"]) for row in relations]
    seeds = spread_over_seeds({model: found.about for model, found in by_model.items()}, scores)
    marks = {model: mark_of(found.about) for model, found in by_model.items()}

    def with_marks(row: _Row) -> _Row:
        is_tuned = bool(tuned_among([row.benchmark], by_model[row.model].about))
        return replace(row, refined=marks[row.model], tuned=is_tuned)

    return Evaluation(
        similarity=list(map(with_marks, similarity)),
        tasks=list(map(with_marks, tasks)),
        analogies=list(map(with_marks, analogies)),
        curves=[replace(row, refined=marks[row.model]) for row in curves],
        seeds=seeds,
        controls=control_notes(
            {model: found.about for model, found in by_model.items()} if similarity else {}
        ),
    )


def pair_scores(benchmark: str, by_model: Mapping[str, Measurements]) -> dict[str, Doubles]:
    """With NaN for a pair that a model does not know."""
    return {model: np.array(found.pairs[benchmark], np.float64) for model, found in by_model.items()}


def task_outcomes(task: str, by_model: Mapping[str, Measurements]) -> dict[str, Doubles]:
    """Of the models that took the task, which a baseline does not."""
    return {
        model: np.array(found.tasks[task], np.float64) for model, found in by_model.items() if found.tasks
    }


def words_to_show(vectors: Vectors, lang: str) -> list[str]:
    # The very commonest words are function words, which tell little.
    frequent = (word for word in vectors.words[len(vectors) // 50 :] if word.isalpha() and len(word) > 3)
    shown: dict[str, None] = {}
    for word in itertools.chain(_EXAMPLE_WORDS.get(lang, []), frequent):
        if vectors.row(word) != UNKNOWN:
            shown[word] = None
        if len(shown) == _SHOWN_WORDS:
            break
    return list(shown)
