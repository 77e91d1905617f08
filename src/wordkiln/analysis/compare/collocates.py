"""What shows a reader how a group uses a word: its key collocates, and a typical use."""

import numpy as np

from wordkiln.analysis.compare.uses import DrawnUses
from wordkiln.analysis.compare.windows import NEAR
from wordkiln.arrays import Flags, Floats, Ints, sorted_with_order

SHOWN = 8
NOTHING = -1
# A context must be this many times as frequent around the word as it is in the group at large.
_LEAST_ASSOCIATION = 2.0
# A context with this share of the text scores half, since articles and the like tell a reader little.
_COMMON = 1e-3


def key_collocates(uses: DrawnUses, frequencies: Floats, is_word: Flags) -> Ints:
    """For each group, the contexts that most set it apart from the others, the best first.

    A context's score is its term of the likelihood ratio, if more than one of the group's sources has it.
    `frequencies` has each context's share of each group's text. `is_word` leaves out punctuation.
    """
    groups = len(frequencies)
    firsts = np.flatnonzero(np.diff(uses.units, prepend=-1))
    sizes = np.diff(firsts, append=len(uses.units))
    weights = np.repeat(sizes**-0.5, sizes)
    totals = NEAR * np.bincount(uses.groups, weights, groups)
    # The sources are units or, in a group that has only one, uses.
    has_one_unit = np.bincount(uses.groups[firsts], minlength=groups) == 1
    sources = np.where(has_one_unit[uses.groups], np.arange(len(weights)), uses.units)
    near = uses.windows[:, :NEAR].ravel()
    places = np.flatnonzero(is_word.take(np.minimum(near.view(np.uint32), len(is_word) - 1)))
    best = np.full((groups, SHOWN), NOTHING)
    if not len(places):
        return best
    cells, order = sorted_with_order(near[places] * groups + uses.groups[places // NEAR])
    rows = places[order] // NEAR
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    counts = np.add.reduceat(weights[rows], starts)
    contexts, own = np.divmod(cells[starts], groups)
    runs = np.cumsum(np.diff(contexts, prepend=-1) != 0) - 1
    elsewhere = np.bincount(runs, counts)[runs] - counts + 0.5
    kept = np.flatnonzero(sources[rows[starts]] != sources[rows[np.append(starts[1:], len(rows)) - 1]])
    counts, contexts, own = counts[kept], contexts[kept], own[kept]
    shares = frequencies[own, contexts]
    rates = np.maximum(
        elsewhere[kept] / np.maximum(totals.sum() - totals[own], 1), _LEAST_ASSOCIATION * shares
    )
    scores = counts * np.log(counts / (totals[own] * rates)) / (_COMMON + shares)
    ranked = np.flatnonzero(scores > 0)
    ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
    for group in range(groups):
        found = contexts[ranked[own[ranked] == group][:SHOWN]]
        best[group, : len(found)] = found
    return best


def typical_uses(uses: DrawnUses, use_vectors: Floats, means: Floats, is_attested: Flags) -> Ints:
    """For each group, the place of the use that leans most to that group's side."""
    directions = means - means[is_attested].mean(axis=0)
    leanings = np.einsum("ij,ij->i", use_vectors, directions[uses.groups])
    own = np.where(uses.groups == np.arange(len(means))[:, None], leanings, -np.inf)
    return np.where(is_attested, uses.places[own.argmax(axis=1)], NOTHING)
