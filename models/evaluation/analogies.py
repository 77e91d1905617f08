"""Analogies from one example pair: 3CosAdd, 3CosMul and PairDistance."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints

from ..vectors import UNKNOWN, Vectors
from .analogy_files import Analogy, AnalogySet
from .analogy_methods import ANALOGY_METHODS

TOTAL = "total"
# gensim's default.
VOCABULARY = 300_000
# A question's outcome, as it is stored.
RIGHT, WRONG, NOT_ASKED = "1", "0", "-"
_LETTERS = {True: RIGHT, False: WRONG, None: NOT_ASKED}

# By method, whether each answer is right, or None where the question is not covered.
Solutions = dict[str, list[bool | None]]


@dataclass(frozen=True)
class AnalogyScore:
    model: str
    benchmark: str
    section: str
    method: str
    questions: int
    # The questions whose three words, and one of whose answers, are among the words searched.
    covered: int
    correct: int
    # Over the covered questions, as in gensim, and over all of them.
    accuracy: float | None
    accuracy_all: float | None
    # What the model was refined with, if it was.
    refined: str | None = None
    # Whether the model's settings were chosen with this benchmark.
    tuned: bool = False


class AnalogySolver:
    """Searches the first `vocabulary` words. As in gensim, a word's first form stands for every case."""

    def __init__(
        self, vectors: Vectors, vocabulary: int | None = VOCABULARY, shared_words: Set[str] | None = None
    ) -> None:
        self._spellings = vectors.words[:vocabulary]
        self._units = vectors.unit(np.arange(len(self._spellings)))
        firsts: dict[str, int] = {}
        self._words = np.array([firsts.setdefault(w.upper(), row) for row, w in enumerate(self._spellings)])
        self._is_shared = np.array(
            [shared_words is None or vectors.rule.lower(word) in shared_words for word in self._spellings]
        )

        @cache
        def find(word: str) -> int:
            if word.upper() in firsts:
                return firsts[word.upper()]
            row = vectors.row(word)
            return int(self._words[row]) if 0 <= row < len(self._words) else UNKNOWN

        self._find = find

    def solve(self, analogies: Sequence[Analogy], methods: Sequence[str]) -> tuple[Solutions, Solutions]:
        """Among all its words, and as if it had only the `shared_words`."""
        covered, given, accepted = [], [], []
        for at, analogy in enumerate(analogies):
            # Of several targets of a, the first known one is the example.
            a_target = next((row for row in map(self._find, analogy.a_targets) if row != UNKNOWN), UNKNOWN)
            premises = (self._find(analogy.a), a_target, self._find(analogy.b))
            answers = set(map(self._find, analogy.b_targets)) - {UNKNOWN}
            if answers and UNKNOWN not in premises:
                covered.append(at)
                given.append(premises)
                accepted.append(answers)
        own: Solutions = {method: [None] * len(analogies) for method in methods}
        shared: Solutions = {method: [None] * len(analogies) for method in methods}
        if covered:
            rows = np.array(given)
            is_fair = self._is_shared[rows].all(axis=1)
            is_fair &= [any(self._is_shared[row] for row in answers) for answers in accepted]
            best, best_shared = self._search(rows, is_fair, methods)
            for number, method in enumerate(methods):
                for place, (at, answers) in enumerate(zip(covered, accepted, strict=True)):
                    own[method][at] = best[number][place] in answers
                    if is_fair[place]:
                        shared[method][at] = best_shared[number][place] in answers
        return own, shared

    def _search(
        self, given: Ints, is_fair: Flags, methods: Sequence[str]
    ) -> tuple[list[list[int]], list[list[int]]]:
        """By method and question, the best word, and the best shared word."""
        from .analogy_search import best_candidates

        numbers = [ANALOGY_METHODS.index(method) for method in methods]
        best = best_candidates(self._units, self._words, given, numbers)
        best_shared = best.copy()
        # A best word that is shared is also the best of the shared, so few questions are asked again.
        again = is_fair & ~self._is_shared[best].all(axis=0)
        if again.any():
            rows, units = self._shared_candidates
            found = best_candidates(units, self._words[rows], np.searchsorted(rows, given[again]), numbers)
            best_shared[:, again] = np.append(rows, UNKNOWN)[found]
        words = np.append(self._words, UNKNOWN)
        return words[best].tolist(), words[best_shared].tolist()

    @cached_property
    def _shared_candidates(self) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(self._is_shared)
        return rows, self._units[rows]


def examine(
    model: str, solver: AnalogySolver, analogies: AnalogySet, methods: Sequence[str]
) -> tuple[list[AnalogyScore], dict[str, str]]:
    """A row for each section and method, and then each method's total.

    Also, by method, a letter for each outcome among the shared words.
    """
    solved, outcomes = [], dict.fromkeys(methods, "")
    for name, questions in analogies.sections.items():
        own, shared = solver.solve(questions, methods)
        solved.append((name, own))
        for method in methods:
            outcomes[method] += "".join(_LETTERS[verdict] for verdict in shared[method])
    totals = {method: [verdict for _, each in solved for verdict in each[method]] for method in methods}
    scores = []
    for section, by_method in [*solved, (TOTAL, totals)]:
        for method, verdicts in by_method.items():
            count, correct = len(verdicts), verdicts.count(True)
            covered = count - verdicts.count(None)
            score = AnalogyScore(
                model=model,
                benchmark=analogies.name,
                section=section,
                method=method,
                questions=count,
                covered=covered,
                correct=correct,
                accuracy=correct / covered if covered else None,
                accuracy_all=correct / count if count else None,
            )
            scores.append(score)
    return scores, outcomes
