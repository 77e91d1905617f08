"""A word's neighbours in one group: the words that have the most similar contexts there."""

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING, SHOWN
from wordkiln.analysis.compare.findings import Findings
from wordkiln.analysis.compare.windows import DIM
from wordkiln.arrays import Ints
from wordkiln.models.nearest import find_nearest
from wordkiln.models.whitening import fit_whitening

# Only a group's most frequent words are offered, which keeps the search linear in the vocabulary.
_MOST_CANDIDATES = 15_000
_WHITENING = 0.5


def find_neighbors(findings: Findings, group: int, counts: Ints) -> Ints:
    """A row of words for each tested word. `counts` has the group's uses of every word."""
    neighbors = np.full((len(findings.words), SHOWN), NOTHING, np.int32)
    attested = np.flatnonzero(findings.units[:, group])
    words, means = findings.words[attested], findings.means[attested, group]
    if len(words) > 1:
        units = fit_whitening(means, np.ones(len(means), np.float32), _WHITENING, DIM, 1).apply(means, 1)
        candidates = np.argsort(-counts[words], kind="stable")[:_MOST_CANDIDATES]
        asked = np.flatnonzero(findings.permutations[attested])
        place_of = {row: place for place, row in enumerate(candidates.tolist())}
        own = [[place_of[row]] if row in place_of else [] for row in asked.tolist()]
        rows, cosines = find_nearest(units[asked], units[candidates], SHOWN, own)
        neighbors[attested[asked], : rows.shape[1]] = np.where(cosines > 0, words[candidates[rows]], NOTHING)
    return neighbors[findings.permutations > 0]
