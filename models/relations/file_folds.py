"""Puts question files to a joint model a fold at a time, so that most other questions stay in view."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wordkiln.arrays import Floats, Ints

from ..vectors import UNKNOWN
from .candidates import Links, sources_of
from .file_tuning import Questions, tuned
from .methods import Hidden, JointModel
from .questions import Test
from .training_pairs import TrainingPairs

_FOLDS = 5
_QUESTIONS_PER_BATCH = 128
# More would not change four weights, and would make the time grow with the square of a file's length.
_MOST_EXAMPLES = 400


def hidden_for(tests: Sequence[Test], fold: slice = slice(None)) -> Hidden:
    """These of each test's question words."""
    return Hidden(
        whole=[word for test in tests if test.relation.name != "synonym" for word in test.words[fold]],
        alone=[word for test in tests if test.relation.name == "synonym" for word in test.words[fold]],
    )


def answer_in_folds(model: JointModel, training_pairs: TrainingPairs, tests: Sequence[Test]) -> list[Links]:
    """For each test, scores by question and candidate. The `model` was trained without any question.

    It also describes the examples for tuning, so that not even they depend on an asked word's links.
    """
    folds = [slice(at, None, _FOLDS) for at in range(min(_FOLDS, max(len(test.words) for test in tests)))]
    places = [np.flatnonzero(test.numbers != UNKNOWN) for test in tests]
    size = len(training_pairs.candidates)
    found = [Links((len(test.words), size), dtype=np.float32) for test in tests]
    examples = [_examples(model, training_pairs, test) for test in tests]
    shown_models = model.with_hidden(training_pairs, [hidden_for(tests, fold) for fold in folds])
    for fold, shown in enumerate(shown_models):
        for at, test in enumerate(tests):
            if not len(own := places[at][places[at] % _FOLDS == fold]):
                continue
            asked = _ask(shown, training_pairs, test, test.numbers[own])
            others = examples[at][_unrelated(examples[at].numbers, asked.numbers, training_pairs)]
            scores = tuned(asked, others, test.accepted[others.numbers], training_pairs.candidates.units)
            found[at] += sparse.eye_array(len(test.words), dtype=np.float32, format="csc")[:, own] @ scores
    return found


def as_scores(listed: Links) -> Floats:
    """With -inf for what is not listed."""
    scores: Floats = listed.toarray()
    scores[scores <= 0] = -np.inf
    return scores


def _examples(model: JointModel, training_pairs: TrainingPairs, test: Test) -> Questions:
    numbers = test.numbers[np.isin(test.numbers, sources_of(test.accepted))]
    count = min(len(numbers), _MOST_EXAMPLES)
    return _ask(model, training_pairs, test, numbers[np.linspace(0, len(numbers) - 1, count, dtype=int)])


def _ask(model: JointModel, training_pairs: TrainingPairs, test: Test, numbers: Ints) -> Questions:
    candidates = training_pairs.candidates
    batches = [Links((0, len(candidates)), dtype=np.float32)]
    for start in range(0, len(numbers), _QUESTIONS_PER_BATCH):
        rows = candidates.rows[numbers[start : start + _QUESTIONS_PER_BATCH]]
        batches.append(Links(model.scores(rows, test.relation.name).clip(0)))
    return Questions(numbers, sparse.vstack(batches, format="csr"), test.excluded[numbers])


def _unrelated(examples: Ints, asked: Ints, training_pairs: TrainingPairs) -> Ints:
    """The places of the examples that are no asked word, nor its form or synonym, which has its answers."""
    related = list(asked)
    if forms := training_pairs.forms:
        related += [form for each in asked for form in forms.forms_of(training_pairs.candidates.words[each])]
    if synonyms := training_pairs.known.get("synonym"):
        related += list(synonyms.links[np.array(related)].indices)
    return np.flatnonzero(~np.isin(examples, related))
