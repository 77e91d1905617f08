"""Look-ups in sparse matrices for each place of a shortlist. A matrix is the three arrays of its CSR form."""

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import kernel

Rows = tuple[Ints, Ints, Floats]
_MOST_LINKS = 80


def rows_of(matrix: csr_array) -> Rows:
    return (
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )


@kernel
def word_similarities(words: Rows, cosines: Floats, questions: Ints, synsets: Ints) -> Floats:
    """For each pair of a question and a synset: the weighted sum of its words' cosines, and the highest."""
    starts, columns, weights = words
    found = np.zeros((len(synsets), 2), np.float32)
    for at in range(len(synsets)):
        for entry in range(starts[synsets[at]], starts[synsets[at] + 1]):
            cosine = cosines[questions[at], columns[entry]]
            found[at, 0] += weights[entry] * cosine
            found[at, 1] = max(found[at, 1], cosine)
    return found


@kernel
def linked_similarities(links: Rows, words: Rows, cosines: Floats, chosen: Ints) -> Floats:
    """Of the synsets that each chosen one links to: their mean similarity, and the two highest."""
    link_starts, linked, _ = links
    starts, columns, weights = words
    found = np.zeros((*chosen.shape, 3), np.float32)
    for question in range(len(chosen)):
        for place, synset in enumerate(chosen[question]):
            first, end = link_starts[synset], link_starts[synset + 1]
            count, total, best, second = 0, 0.0, 0.0, 0.0
            for link in range(first, end, (end - first) // _MOST_LINKS + 1):
                similarity = 0.0
                for entry in range(starts[linked[link]], starts[linked[link] + 1]):
                    similarity += weights[entry] * cosines[question, columns[entry]]
                count += 1
                total += similarity
                best, second = max(best, similarity), max(second, min(best, similarity))
            found[question, place, 0] = total / max(count, 1)
            found[question, place, 1] = best
            found[question, place, 2] = second
    return found


@kernel
def linked_votes(links: Rows, votes: Rows, chosen: Ints) -> Floats:
    """By question, place and source: the votes for the synsets that the chosen one links to.

    `votes` has a row for each question from its first source, then for each from its second, and so on.
    """
    link_starts, linked, _ = links
    starts, voted, weights = votes
    found = np.zeros((*chosen.shape, (len(starts) - 1) // len(chosen)), np.float32)
    spread = np.zeros(len(link_starts) - 1, np.float32)
    for question in range(len(chosen)):
        for source in range(found.shape[2]):
            row = source * len(chosen) + question
            if starts[row] == starts[row + 1]:
                continue
            for entry in range(starts[row], starts[row + 1]):
                spread[voted[entry]] += weights[entry]
            for place, synset in enumerate(chosen[question]):
                for link in range(link_starts[synset], link_starts[synset + 1]):
                    found[question, place, source] += spread[linked[link]]
            for entry in range(starts[row], starts[row + 1]):
                spread[voted[entry]] = 0
    return found


@kernel
def most_voted(votes: Rows, count: int) -> tuple[Ints, Floats]:
    """Each row's columns with the most votes, and those votes. A short list ends in zeros."""
    starts, voted, weights = votes
    chosen = np.zeros((len(starts) - 1, count), np.int32)
    amounts = np.zeros(chosen.shape, np.float32)
    for row in range(len(chosen)):
        best = starts[row] + np.argsort(-weights[starts[row] : starts[row + 1]], kind="mergesort")[:count]
        for place, entry in enumerate(best):
            chosen[row, place], amounts[row, place] = voted[entry], weights[entry]
    return chosen, amounts
