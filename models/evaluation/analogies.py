"""Analogies from one example pair: 3CosAdd, 3CosMul and PairDistance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..vectors import UNKNOWN, Vectors
from .analogy_files import Analogy, AnalogySet
from .analogy_methods import ANALOGY_METHODS

TOTAL = "total"
# gensim's default.
VOCABULARY = 300_000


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


class AnalogySolver:
    """Searches the first `vocabulary` words. As in gensim, a word's first form stands for every case."""

    def __init__(self, vectors: Vectors, vocabulary: int | None = VOCABULARY) -> None:
        self._spellings = vectors.words[:vocabulary]
        self._units = vectors.unit(np.arange(len(self._spellings)))
        firsts: dict[str, int] = {}
        self._words = np.array([firsts.setdefault(w.upper(), row) for row, w in enumerate(self._spellings)])

        @cache
        def find(word: str) -> int:
            if word.upper() in firsts:
                return firsts[word.upper()]
            row = vectors.row(word)
            return int(self._words[row]) if 0 <= row < len(self._words) else UNKNOWN

        self._find = find

    def solve(self, analogies: Sequence[Analogy], methods: Sequence[str]) -> dict[str, list[bool | None]]:
        """By method, whether each answer is right, or None where the question is not covered."""
        from .analogy_search import best_candidates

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
        verdicts: dict[str, list[bool | None]] = {method: [None] * len(analogies) for method in methods}
        if covered:
            numbers = [ANALOGY_METHODS.index(method) for method in methods]
            best = best_candidates(self._units, self._words, np.array(given), numbers)
            for method, words in zip(methods, np.append(self._words, UNKNOWN)[best].tolist(), strict=True):
                for at, word, answers in zip(covered, words, accepted, strict=True):
                    verdicts[method][at] = word in answers
        return verdicts


def score_analogies(
    model: str,
    vectors: Vectors,
    analogies: AnalogySet,
    methods: Sequence[str] = ANALOGY_METHODS,
    vocabulary: int | None = VOCABULARY,
) -> list[AnalogyScore]:
    """A row for each section and method, and then each method's total."""
    solver = AnalogySolver(vectors, vocabulary)
    solved = [(name, solver.solve(section, methods)) for name, section in analogies.sections.items()]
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
    return scores
