"""The table of tasks: benchmarks that put vectors to work, on sentences, texts or single words."""

import logging
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Doubles, Flags, Floats, to_unit_length
from wordkiln.progress import log

from ..vectors import Vectors
from .measures import SHARE_RIGHT, SPEARMAN
from .probe import predicted_classes, predicted_ratings

SENTENCE_PAIRS, PASSAGES = "sentence pairs", "passages"
LABELLED_TEXTS, RATED_TEXTS = "labelled texts", "rated texts"
LABELLED_WORDS, RATED_WORDS = "labelled words", "rated words"
_FOLDS, _CANDIDATES = 5, 20


@dataclass(frozen=True)
class Task:
    name: str
    kind: str
    # Its words or texts. Each has a partner, a label or a rating, as the kind requires.
    items: list[str]
    partners: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    ratings: list[float] = field(default_factory=list)
    # If the file says so, which items are questions, while the others are learned from.
    is_test: list[bool] = field(default_factory=list)
    # What it tests, if the catalogue of benchmarks does not say.
    use: str = ""

    @property
    def questions(self) -> int:
        return sum(self.is_test) or len(self.items)


# Gives a row at unit length for each word or text, or zeros if the model has no vector for it.
Embed = Callable[[list[str]], Floats]


class TaskKind(NamedTuple):
    # Gives each item's outcome, or NaN if it was not asked: a number to correlate, or how right it is.
    answer: Callable[[Task, Embed], Doubles]
    measure: str
    is_of_texts: bool
    # Its line in a report's glossary.
    description: str


def answers_of(model: Vectors, task: Task, lang: str | None) -> Doubles:
    """The model's outcome for each of the task's items."""
    from ..embedding import NO_KNOWN_WORD

    kind = TASK_KINDS[task.kind]

    def embed(items: list[str]) -> Floats:
        return to_unit_length(model.embed(items, lang=lang) if kind.is_of_texts else model.look_up(items)[0])

    def is_news(record: logging.LogRecord) -> bool:
        """A score says by itself how many texts it covers."""
        return record.msg != NO_KNOWN_WORD

    log.addFilter(is_news)
    try:
        return kind.answer(task, embed)
    finally:
        log.removeFilter(is_news)


def _has_vector(vectors: Floats) -> Flags:
    return np.asarray(vectors.any(axis=1))


def _both_sides(task: Task, embed: Embed) -> tuple[Floats, Floats, Flags]:
    items, partners = np.split(embed(task.items + task.partners), 2)
    return items, partners, _has_vector(items) & _has_vector(partners)


def _cosines(task: Task, embed: Embed) -> Doubles:
    items, partners, is_known = _both_sides(task, embed)
    # Rounded, so that pairs with the same words tie, whatever their order.
    return np.where(is_known, np.einsum("ij,ij->i", items, partners).astype(np.float64).round(6), np.nan)


def _finds_partner(task: Task, embed: Embed) -> Doubles:
    """The chance that the partner is the nearest of some random candidates, taken over all ways to draw them.

    Among thousands of candidates so few would be found that models could hardly be told apart.
    """
    items, partners, is_known = _both_sides(task, embed)
    cosines = items @ partners.T
    further = np.count_nonzero(cosines < cosines.diagonal()[:, None], axis=1)
    return np.where(is_known, (further / (len(partners) - 1)) ** (_CANDIDATES - 1), np.nan)


def _predicts_label(task: Task, embed: Embed) -> Doubles:
    vectors, outcomes = embed(task.items), np.full(len(task.items), np.nan)
    _, classes = np.unique(task.labels, return_inverse=True)
    for known, asked in _folds(task, _has_vector(vectors)):
        outcomes[asked] = predicted_classes(vectors[known], classes[known], vectors[asked]) == classes[asked]
    return outcomes


def _predicted_rating(task: Task, embed: Embed) -> Doubles:
    vectors, outcomes = embed(task.items), np.full(len(task.items), np.nan)
    ratings = np.array(task.ratings)
    for known, asked in _folds(task, _has_vector(vectors)):
        outcomes[asked] = predicted_ratings(vectors[known], ratings[known], vectors[asked])
    return outcomes


def _folds(task: Task, has_vector: Flags) -> Iterator[tuple[Flags, Flags]]:
    """The items to learn from and those to ask: the file's own split, or else each of five folds in turn."""
    if task.is_test:
        tests = [np.array(task.is_test)]
    else:
        # By its spelling, an item has the same fold for every model, and so have its copies.
        folds = np.array([zlib.crc32(item.lower().encode(errors="replace")) % _FOLDS for item in task.items])
        tests = [folds == fold for fold in range(_FOLDS)]
    for is_test in tests:
        known, asked = has_vector & ~is_test, has_vector & is_test
        if known.any() and asked.any():
            yield known, asked


_PROBED = "A linear model learns the {} of some {} from their vectors, and predicts those of the others."
TASK_KINDS = {
    SENTENCE_PAIRS: TaskKind(
        _cosines, SPEARMAN, True, "The cosine of two sentences' vectors is held against their rating."
    ),
    PASSAGES: TaskKind(
        _finds_partner,
        SHARE_RIGHT,
        True,
        f"A passage must find the one from its own document among {_CANDIDATES}. "
        f"Chance gets {1 / _CANDIDATES:.0%}.",
    ),
    LABELLED_TEXTS: TaskKind(_predicts_label, SHARE_RIGHT, True, _PROBED.format("labels", "texts")),
    RATED_TEXTS: TaskKind(_predicted_rating, SPEARMAN, True, _PROBED.format("ratings", "texts")),
    LABELLED_WORDS: TaskKind(_predicts_label, SHARE_RIGHT, False, _PROBED.format("labels", "words")),
    RATED_WORDS: TaskKind(_predicted_rating, SPEARMAN, False, _PROBED.format("ratings", "words")),
}
