"""What shows a reader how a group uses a word: its key collocates, and a typical use."""

import numpy as np

from wordkiln.analysis.compare.uses import DrawnUses
from wordkiln.analysis.compare.windows import NEAR
from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.compute.best import keep_best
from wordkiln.compute.kernels import exact_kernel

SHOWN = 8
NOTHING = -1
_SEVERAL = -1
# A context must be this many times as frequent around the word as it is in the group at large.
_LEAST_ASSOCIATION = 2.0
# A context with this share of the text scores half, since articles and the like tell a reader little.
_COMMON = 1e-3


class CollocateFinder:
    def __init__(self, frequencies: Floats, is_word: Flags) -> None:
        """`frequencies` has each context's share of each group's text. `is_word` leaves out punctuation."""
        self._frequencies, self._is_word = frequencies, is_word
        self._counts = np.zeros(frequencies.shape[::-1], np.float32)
        self._sources = np.zeros(self._counts.shape, np.int32)

    def key_collocates(self, uses: DrawnUses) -> Ints:
        """For each group, the contexts that most set it apart from the others, the best first."""
        return _key_collocates(
            uses.windows,
            uses.documents,
            uses.groups,
            self._frequencies,
            self._is_word,
            self._counts,
            self._sources,
        )


def typical_uses(uses: DrawnUses, use_vectors: Floats, means: Floats, is_attested: Flags) -> Ints:
    """For each group, the place of the use that leans most to that group's side."""
    directions = means - means[is_attested].mean(axis=0)
    leanings = np.einsum("ij,ij->i", use_vectors, directions[uses.groups])
    own = np.where(uses.groups == np.arange(len(means))[:, None], leanings, -np.inf)
    return np.where(is_attested, uses.places[own.argmax(axis=1)], NOTHING)


@exact_kernel
def _key_collocates(
    windows: Ints,
    documents: Ints,
    groups: Ints,
    frequencies: Floats,
    is_word: Flags,
    counts: Floats,
    sources: Ints,
) -> Ints:
    """A context's score is its term of the likelihood ratio, if more than one document has it.

    `counts` and `sources` are scratch space by context and group. They come and go as zeros.
    """
    met, totals, size = np.empty(windows.size, np.int64), np.zeros(len(frequencies)), 0
    end, weight = 0, 1.0
    for use in range(len(windows)):
        group, source = groups[use], documents[use] + 1
        if use == end:
            while end < len(windows) and documents[end] == documents[use]:
                end += 1
            weight = (end - use) ** -0.5
        totals[group] += NEAR * weight
        for column in range(NEAR):
            context = windows[use, column]
            if 0 <= context < len(is_word) and is_word[context]:
                counts[context, group] += weight
                known, met[size] = sources[context, group], context
                size += known == 0
                sources[context, group] = source if known in (0, source) else _SEVERAL
    best, scores = np.full((len(totals), SHOWN), NOTHING), np.zeros((len(totals), SHOWN))
    everyones = totals.sum()
    for context in met[:size]:
        in_all = 0.0
        for group in range(len(totals)):
            in_all += counts[context, group]
        for group in range(len(totals)):
            count = counts[context, group]
            if sources[context, group] == _SEVERAL:
                elsewhere = (in_all - count + 0.5) / max(everyones - totals[group], 1)
                expected = totals[group] * max(elsewhere, _LEAST_ASSOCIATION * frequencies[group, context])
                score = count * np.log(count / expected) / (_COMMON + frequencies[group, context])
                keep_best(best[group], scores[group], context, score)
            counts[context, group] = sources[context, group] = 0
    return best
