"""A method's result on a test, from where it ranked each question's best accepted answer."""

import math
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Floats, Ints

from .candidates import Links, best_first
from .questions import Test

# The rank of a question that cannot be answered.
NO_RANK = 0
_Z_95 = 1.959964


@dataclass(frozen=True)
class Answer:
    question: str
    # Of the best accepted answer, from 1.
    rank: int | None
    # The method's best answers. There are none for a question that the vectors lack.
    answers: list[str]


@dataclass(frozen=True)
class RelationScore:
    test: str
    method: str
    relation: str
    trained_on: str
    # The relation's pairs with both words in the vectors.
    pairs: int
    questions: int
    # The questions whose word, and at least one of whose answers, the vectors have.
    covered: int
    correct: int
    # Shares of all the questions, covered or not; None if there are no questions.
    precision: float | None
    interval: tuple[float, float] | None
    k: int
    precision_at_k: float | None
    mrr: float | None
    answers: list[Answer] | None
    # The words that could be answers, and how many of them the vectors have.
    candidates: str = ""
    candidate_count: int = 0
    # The vectors' name, if the test has been given one.
    model: str = ""


@dataclass(frozen=True)
class RefinedRelationScore(RelationScore):
    # What the vectors were refined with.
    refined: str = ""


def ranks_of_accepted(scores: Floats, accepted: Links) -> Ints:
    """Where each row's best accepted column stands. Of equal scores, the earlier column is ahead."""
    ranks = np.full(len(scores), NO_RANK)
    for at, row in enumerate(scores):
        columns = accepted.indices[accepted.indptr[at] : accepted.indptr[at + 1]]
        if len(columns) and (best := row[columns].max()) > -np.inf:
            first = columns[row[columns] == best].min()
            ranks[at] = np.count_nonzero(row[:first] >= best) + np.count_nonzero(row[first:] > best) + 1
    return ranks


def top_words(scores: Floats, words: list[str], count: int) -> list[list[tuple[str, float]]]:
    return [
        [(words[column], float(row[column])) for column in columns if row[column] > -np.inf]
        for row, columns in zip(scores, best_first(scores, count), strict=True)
    ]


def summarize(test: Test, method: str, ranks: Ints, k: int, answers: list[list[str]] | None) -> RelationScore:
    count, found = len(ranks), ranks[ranks != NO_RANK]
    correct = int((found == 1).sum())

    listed = None
    if answers is not None:
        listed = [
            Answer(word, None if rank == NO_RANK else int(rank), best)
            for word, rank, best in zip(test.words, ranks, answers, strict=True)
        ]

    def share(part: float) -> float | None:
        return float(part / count) if count else None

    return RelationScore(
        test=test.name,
        method=method,
        relation=test.relation.name,
        trained_on=test.relation.origin,
        pairs=int(test.relation.links.nnz),
        questions=count,
        covered=test.covered,
        correct=correct,
        precision=share(correct),
        interval=wilson_interval(correct, count) if count else None,
        k=k,
        precision_at_k=share((found <= k).sum()),
        mrr=share((1 / found).sum()),
        answers=listed,
    )


def wilson_interval(correct: int, count: int) -> tuple[float, float]:
    """At 95%. Unlike the normal interval, it holds for 50 questions and near 0."""
    centre = correct + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(correct * (count - correct) / count + _Z_95**2 / 4)
    scale = count + _Z_95**2
    return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)
