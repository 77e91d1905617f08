"""3CosAvg (Drozd et al. 2016) against the Only-B baseline, on WordNet pairs that the fit has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from wordkiln.arrays import Floats, Ints
from wordkiln.errors import SettingsError
from wordkiln.models.lexicon import Lexicon
from wordkiln.models.vectors import UNKNOWN, Vectors

# How much of the relation's mean offset each method adds to the question word.
METHODS = {"only-b": 0.0, "3cosavg": 1.0}
QUESTIONS_A_RELATION = 2000
_QUESTIONS_A_BATCH = 500


@dataclass(frozen=True)
class RelationScore:
    test: str
    method: str
    # The relation's pairs with both words in the vectors.
    pairs: int
    questions: int
    correct: int

    @property
    def precision(self) -> float | None:
        return self.correct / self.questions if self.questions else None


def score_relations(
    vectors: Vectors, lexicon: Lexicon, methods: Sequence[str] = tuple(METHODS)
) -> list[RelationScore]:
    """Ask for one target of each sampled source word, from a fit without that word's own pairs."""
    if unknown := [method for method in methods if method not in METHODS]:
        raise SettingsError(f"There is no method {unknown[0]!r}. Choose from {', '.join(METHODS)}.")
    rows = vectors.rows(lexicon.words)
    # Candidates are in a seeded order of the whole lexicon, so that two models get much the same questions.
    shuffled = rows[np.random.default_rng(0).permutation(len(rows))]
    _, firsts = np.unique(shuffled, return_index=True)
    candidates = shuffled[np.sort(firsts)]
    candidates = candidates[candidates != UNKNOWN]
    # The extra last element answers for UNKNOWN.
    candidate_of_row = np.full(len(vectors) + 1, UNKNOWN)
    candidate_of_row[candidates] = np.arange(len(candidates))
    units = vectors.unit(candidates)

    scores = []
    for relation, pairs in lexicon.pairs.items():
        links = _link_matrix(candidate_of_row[rows[pairs]], len(candidates))
        questions = np.flatnonzero(np.diff(links.indptr))[:QUESTIONS_A_RELATION]
        offsets = held_out_offsets(units, links, questions)
        for method in methods:
            answers = _best_answers(
                units[questions] + np.float32(METHODS[method]) * offsets, units, questions
            )
            correct = int(links[questions, answers].sum()) if len(questions) else 0
            scores.append(RelationScore(relation, method, links.nnz, len(questions), correct))
    return scores


def held_out_offsets(units: Floats, links: sparse.csr_array, questions: Ints) -> Floats:
    """For each question, the mean of target minus source over the pairs whose source is another word."""
    as_source, as_target = links.sum(axis=1), links.sum(axis=0)
    total = (as_target - as_source) @ units.astype(np.float64)
    own = links[questions] @ units - as_source[questions, None] * units[questions]
    return np.asarray((total - own) / np.maximum(links.nnz - as_source[questions, None], 1), np.float32)


def _link_matrix(pairs: Ints, size: int) -> sparse.csr_array:
    pairs = pairs[(pairs != UNKNOWN).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]
    links = sparse.csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=(size, size))
    # Normalisation can make two pairs one.
    links.data[:] = 1
    return links


def _best_answers(queries: Floats, units: Floats, questions: Ints) -> Ints:
    answers = np.empty(len(queries), np.int64)
    for first in range(0, len(queries), _QUESTIONS_A_BATCH):
        batch = slice(first, first + _QUESTIONS_A_BATCH)
        cosines = queries[batch] @ units.T
        cosines[np.arange(len(cosines)), questions[batch]] = -np.inf
        answers[batch] = cosines.argmax(axis=1)
    return answers
