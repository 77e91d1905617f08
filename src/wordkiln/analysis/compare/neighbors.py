"""A word's neighbours in one group: the words that have the most similar contexts there."""

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING, SHOWN
from wordkiln.analysis.compare.context_vectors import DIM
from wordkiln.analysis.compare.findings import Findings
from wordkiln.arrays import Floats, Ints
from wordkiln.compute.best import keep_best
from wordkiln.compute.kernels import exact_kernel
from wordkiln.models.whitening import fit_whitening

# Only a group's most frequent words are offered, which keeps the search linear in the vocabulary.
_MOST_CANDIDATES = 15_000
_ROWS_PER_PRODUCT = 128
_WHITENING = 0.5


def find_neighbors(findings: Findings, group: int, counts: Ints) -> Ints:
    """A row of words for each tested word. `counts` has the group's uses of every word."""
    neighbors = np.full((len(findings.words), SHOWN), NOTHING, np.int32)
    attested = np.flatnonzero(findings.witnesses[:, group])
    words, means = findings.words[attested], findings.means[attested, group]
    if len(words) > 1:
        units = fit_whitening(means, np.ones(len(means), np.float32), _WHITENING, DIM, 1).apply(means, 1)
        candidates = np.argsort(-counts[words], kind="stable")[:_MOST_CANDIDATES]
        columns = np.ascontiguousarray(units[candidates].T)
        asked = np.flatnonzero(findings.reshuffles[attested])
        for first in range(0, len(asked), _ROWS_PER_PRODUCT):
            rows = asked[first : first + _ROWS_PER_PRODUCT]
            neighbors[attested[rows]] = _nearest(units[rows] @ columns, words[rows], words[candidates])
    return neighbors[findings.reshuffles > 0]


@exact_kernel
def _nearest(cosines: Floats, words: Ints, candidates: Ints) -> Ints:
    best, scores = np.full((len(words), SHOWN), NOTHING), np.zeros((len(words), SHOWN))
    for row in range(len(words)):
        least = 0.0
        for column in range(len(candidates)):
            if cosines[row, column] > least and candidates[column] != words[row]:
                keep_best(best[row], scores[row], candidates[column], np.float64(cosines[row, column]))
                least = scores[row, SHOWN - 1]
    return best
