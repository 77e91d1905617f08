"""What shows a reader how a group uses a word: its most telling context words, and a typical use."""

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.compute.kernels import exact_kernel

from .uses import Uses
from .windows import NEAR

SHOWN = 8
NOTHING = -1
# One document can repeat a context only so often to any effect, and at least two must have it.
_MOST_PER_DOCUMENT = 3
# A context must be this many times as frequent around the word as it is in the group at large.
_LEAST_ASSOCIATION = 3.0


class ContextFinder:
    def __init__(self, frequencies: Floats, is_word: Flags) -> None:
        """`frequencies` has each context's share of each group's text. `is_word` leaves out punctuation."""
        self._frequencies, self._is_word = frequencies, is_word
        self._counts = np.zeros(frequencies.shape[::-1], np.float32)
        self._seen = np.zeros((len(is_word), 3), np.int64)

    def telling(self, uses: Uses) -> Ints:
        """For each group, the contexts that most set it apart from the others, the best first."""
        return _telling(
            uses.windows,
            uses.documents,
            uses.groups,
            self._frequencies,
            self._is_word,
            self._counts,
            self._seen,
        )


def typical_uses(uses: Uses, use_vectors: Floats, means: Floats, is_attested: Flags) -> Ints:
    """For each group, the place of the use that leans most to that group's side."""
    directions = means - means[is_attested].mean(axis=0)
    leanings = np.einsum("ij,ij->i", use_vectors, directions[uses.groups])
    own = np.where(uses.groups == np.arange(len(means))[:, None], leanings, -np.inf)
    return np.where(is_attested, uses.places[own.argmax(axis=1)], NOTHING)


@exact_kernel
def _telling(
    windows: Ints,
    documents: Ints,
    groups: Ints,
    frequencies: Floats,
    is_word: Flags,
    counts: Floats,
    seen: Ints,
) -> Ints:
    """A context's score is its term of the likelihood ratio. `counts` and `seen` come and go as zeros."""
    last_document, repeats, last_use = seen[:, 0], seen[:, 1], seen[:, 2]
    met, totals, size = np.empty(windows.size, np.int64), np.zeros(len(frequencies)), 0
    for use in range(len(windows)):
        for context in windows[use, :NEAR]:
            if not (0 <= context < len(is_word) and is_word[context]) or last_use[context] == use + 1:
                continue
            met[size] = context
            size += last_use[context] == 0
            if last_document[context] != documents[use] + 1:
                last_document[context], repeats[context] = documents[use] + 1, 0
            last_use[context] = use + 1
            repeats[context] += 1
            if repeats[context] <= _MOST_PER_DOCUMENT:
                # A repeat counts a quarter, so that one document never adds up to 2.
                counts[context, groups[use]] += 1 if repeats[context] == 1 else 0.25
        totals[groups[use]] += NEAR
    best, scores = np.full((len(totals), SHOWN), NOTHING), np.zeros((len(totals), SHOWN))
    everyones = totals.sum()
    for context in met[:size]:
        in_all = 0.0
        for group in range(len(totals)):
            in_all += counts[context, group]
        for group in range(len(totals)):
            count, counts[context, group] = counts[context, group], 0
            if count >= 2:
                elsewhere = (in_all - count + 0.5) / max(everyones - totals[group], 1)
                expected = totals[group] * max(elsewhere, _LEAST_ASSOCIATION * frequencies[group, context])
                keep_best(best[group], scores[group], context, count * np.log(count / expected))
        last_document[context] = last_use[context] = 0
    return best


@exact_kernel
def keep_best(best: Ints, scores: Floats, candidate: int, score: float) -> None:
    """Put the candidate in its place in a list that is in falling order, if it has one."""
    place = len(best)
    while place > 0 and score > scores[place - 1]:
        place -= 1
        if place + 1 < len(best):
            best[place + 1], scores[place + 1] = best[place], scores[place]
    if place < len(best):
        best[place], scores[place] = candidate, score
