"""Puts each test's questions to each method, which has not seen the question's own pairs."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.errors import SettingsError
from wordkiln.progress import log

from ..marks import WORDNET, footnote, mark_of, sources_of
from ..vectors import UNKNOWN, Vectors
from ..wordnet.lexicon import Lexicon
from .candidates import Links
from .file_folds import answer_in_folds, as_scores, hidden_for
from .fit import candidate_scores, fit_parameters
from .method_table import Parameters, joint_methods, method_names, single_methods
from .methods import Fitted, JointModel
from .options import RelationOptions
from .pair_files import PairSet
from .questions import OWN_FILE, Test, learns_from_itself, prepare_tests
from .results import NO_RANK, RefinedRelationScore, RelationScore, ranks_of_accepted, summarize, top_words
from .training_pairs import Relation, TrainingPairs

# The name under which `--hold-out` takes the questions that `relations` draws by default.
RELATIONS = "relations"
_QUESTIONS_PER_BATCH = 128


class SeenAnswersError(SettingsError):
    """Vectors that were refined with WordNet know its answers, unless the questions were held out."""


def score_relations(
    vectors: Vectors,
    lexicon: Lexicon,
    methods: Sequence[str],
    questions: Sequence[PairSet] = (),
    pairs: Sequence[PairSet] = (),
    options: RelationOptions | None = None,
    shared_words: Set[str] | None = None,
) -> list[RelationScore]:
    """A row for each test and method. Without question files, the tests are drawn from the relations.

    Models that are given the same `shared_words` get the same questions, candidates and training pairs.
    """
    names, options = method_names(methods), options or RelationOptions()
    if options.train != "auto" and not questions:
        raise SettingsError(f"--train {options.train} needs question files. Give --questions.")
    wordnets = [source for source in sources_of(vectors.provenance) if source.get("lexicon") == WORDNET]
    if wordnets and not questions:
        asked = drawn_words(vectors, lexicon, options, pairs, shared_words)
        if any(not asked <= set(source.get("held_out_words", ())) for source in wordnets):
            raise SeenAnswersError(
                "The vectors were refined with WordNet, and have seen the answers to questions drawn from "
                f"it. Give --questions, or refine with --hold-out {RELATIONS} and keep the default questions."
            )
    alone = [] if pairs else [q for q in questions if learns_from_itself(q.name, options, lexicon.pairs)]
    _check_joint_methods(names, alone, questions)
    # Files that learn from themselves have other candidates than those that learn from WordNet.
    groups = [alone, [each for each in questions if each not in alone]]
    groups = [list(questions)] if options.is_replication or not questions else list(filter(None, groups))
    scores = []
    for group in groups:
        training_pairs, tests = prepare_tests(vectors, lexicon, group, pairs, options, shared_words)
        examiner = _Examiner(training_pairs, names, tests)
        scores += [row for test in tests for row in examiner.examine(test)]
    if mark := mark_of(vectors.provenance):
        log.info(footnote("The model whose relations are scored", mark))
        scores = [RefinedRelationScore(**vars(row), refined=mark) for row in scores]
    order = {each.name: at for at, each in enumerate(questions)}
    return sorted(scores, key=lambda score: order.get(score.test, 0))


def drawn_words(
    vectors: Vectors,
    lexicon: Lexicon,
    options: RelationOptions,
    pairs: Sequence[PairSet] = (),
    shared_words: Set[str] | None = None,
) -> set[str]:
    """The words that are asked about WordNet's relations when there is no question file."""
    _, tests = prepare_tests(vectors, lexicon, (), pairs, options, shared_words)
    return {word for test in tests if test.relation.is_wordnets for word in test.words}


class _Examiner:
    def __init__(self, training_pairs: TrainingPairs, names: list[str], tests: list[Test]) -> None:
        self._training_pairs = training_pairs
        self._names = names
        self._single_methods = single_methods(names)
        tests = [test for test in tests if test.relation.origin != OWN_FILE]
        self._joint_models = _train_joint_models(training_pairs, names, tests)
        # By joint method and question file, where it is tuned to the file's other pairs.
        self._file_scores: dict[str, dict[Test, Links]] = {
            name: dict(zip(tests, answer_in_folds(model, training_pairs, tests), strict=True))
            for name, model in self._joint_models.items()
            if training_pairs.options.train == "both"
        }
        # Only the latest relation's: its tests are commonly neighbours, and a fit may copy the vectors.
        self._relation: Relation | None = None
        self._fitted: dict[str, Fitted] = {}

    def examine(self, test: Test) -> list[RelationScore]:
        options, candidates = self._training_pairs.options, self._training_pairs.candidates
        names = list(self._single_methods) if test.relation.origin == OWN_FILE else self._names
        ranks = {name: np.full(len(test.words), NO_RANK) for name in names}
        answers: dict[str, list[list[str]]] = {name: [[] for _ in test.words] for name in names}
        known = np.flatnonzero(test.numbers != UNKNOWN)
        barred = np.flatnonzero(~self._training_pairs.may_answer)
        for first in range(0, len(known), _QUESTIONS_PER_BATCH):
            batch = known[first : first + _QUESTIONS_PER_BATCH]
            asked = test.numbers[batch]
            accepted = test.accepted[asked]
            for name, scores in self._scores(test, batch):
                # A question is never its own answer, in any form.
                scores[np.arange(len(asked)), asked] = -np.inf
                scores[test.excluded[asked].nonzero()] = -np.inf
                scores[:, barred] = -np.inf
                ranks[name][batch] = ranks_of_accepted(scores, accepted)
                if options.answers:
                    for at, best in zip(batch, top_words(scores, candidates.words, options.top), strict=True):
                        answers[name][at] = [word for word, _ in best]
        rows = [
            summarize(
                test, name, ranks[name], k=options.top, answers=answers[name] if options.answers else None
            )
            for name in names
        ]
        if self._file_scores:
            origin = f"{test.relation.origin}, and the file's other pairs"
            rows = [
                replace(row, trained_on=origin) if row.method in self._file_scores else row for row in rows
            ]
        rule, count = self._training_pairs.candidate_rule, len(candidates) - len(barred)
        return [replace(row, candidates=rule, candidate_count=count) for row in rows]

    def _scores(self, test: Test, places: Ints) -> Iterator[tuple[str, Floats]]:
        candidates, relation, asked = self._training_pairs.candidates, test.relation, test.numbers[places]
        yield from candidate_scores(
            questions=candidates.units[asked],
            candidates=candidates.units,
            methods=self._single_methods,
            rows_of=lambda parameters: self._fit(parameters, relation).held_out(asked),
        )
        if relation.origin != OWN_FILE:
            for name, model in self._joint_models.items():
                if name in self._file_scores:
                    yield name, as_scores(self._file_scores[name][test][places])
                else:
                    yield name, model.scores(candidates.rows[asked], relation.name)

    def _fit(self, parameters: Parameters, relation: Relation) -> Fitted:
        if relation is not self._relation:
            self._relation, self._fitted = relation, {}
        if parameters.name not in self._fitted:
            self._fitted[parameters.name] = fit_parameters(parameters, self._training_pairs, relation)
        return self._fitted[parameters.name]


def _check_joint_methods(names: list[str], alone: Sequence[PairSet], questions: Sequence[PairSet]) -> None:
    if alone and (methods := joint_methods(names)):
        which = f"{alone[0].name} and {len(alone) - 1} more" if len(alone) > 1 else alone[0].name
        message = (
            f"{which}: {', '.join(methods)} cannot learn from a question file alone. "
            "Give --relation or --pairs."
        )
        if len(alone) == len(questions) and not single_methods(names):
            raise SettingsError(message)
        log.warning(message)


def _train_joint_models(
    training_pairs: TrainingPairs, names: list[str], tests: list[Test]
) -> dict[str, JointModel]:
    """One of each for all the tests, to which all their question words are new."""
    if not tests:
        return {}
    wanted = {test.relation.name for test in tests}
    return {
        name: method.train.load()(training_pairs, hidden=hidden_for(tests), wanted=wanted)
        for name, method in joint_methods(names).items()
    }
