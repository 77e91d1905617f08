"""Words that differ only because a neighbouring word does, as `computing` may when `cloud` changes.

Such a confounded word is told by a second test, without the uses that have that neighbour.
"""

from collections.abc import Callable

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING
from wordkiln.analysis.compare.findings import Findings
from wordkiln.analysis.compare.p_values import Round, Tallies, is_significant, settled
from wordkiln.arrays import Doubles, Flags, Ints, ceil_div

# The number of the second test among the rounds of permutations.
CONFOUND_ROUND = 255
# The rounds that make the p-values finer for it are numbered from here, apart from the first test's.
_FINER_ROUNDS = 128
# They allow for at most this many confounded words for each word that is left, which bounds their work.
_MOST_CONFOUNDED = 10
# Only a word's key collocates can account for it.
_SUSPECTS_PER_GROUP = 2
# Where more of the words differ, any word has a changed neighbour, and that explains nothing.
_MOST_CHANGED_SHARE = 0.1

# From some words' places, a word to leave out for each, and a number of permutations, to their tallies.
SecondTest = Callable[[Ints, Ints, int], Tallies]


def without_confounded(
    tested: Findings, tallies: Tallies, further: Round, second_test: SecondTest
) -> tuple[Doubles, Flags, Ints]:
    """By word, its tests' larger p-value, whether that is a bound, and its confounder or else `NOTHING`."""
    p_values, is_bound = tallies.p_values, tallies.is_bound
    if is_significant(p_values).mean() > _MOST_CHANGED_SHARE:
        return p_values, is_bound, np.full(len(p_values), NOTHING)
    causes = _suspects(tested, p_values)
    places = np.flatnonzero(causes != NOTHING)
    if len(places):
        # Without those the threshold is lower, and the other words' p-values must be able to pass it.
        found = int(is_significant(p_values).sum())
        left = max(found - len(places), ceil_div(found, _MOST_CONFOUNDED))
        tallies = settled(tallies, further, most_significant=left, last_round=_FINER_ROUNDS)
        p_values, is_bound = tallies.p_values, tallies.is_bound
        second = second_test(places, causes[places], int(tallies.permutations[places].max()))
        # Where too few uses are left for a test, the first one stands.
        p_values[places] = np.maximum(p_values[places], np.where(second.permutations > 0, second.p_values, 0))
        is_bound[places] &= second.is_bound
    return p_values, is_bound, np.where(is_significant(p_values), NOTHING, causes)


def _suspects(tested: Findings, p_values: Doubles) -> Ints:
    """For a significant word, the first key collocate that is significant too, and in more units.

    Of two words that would account for each other, only the rarer is thus confounded.
    """
    significant, units = is_significant(p_values), tested.units.sum(axis=1)
    contexts = tested.contexts[:, :, :_SUSPECTS_PER_GROUP].transpose(0, 2, 1).reshape(len(units), -1)
    # The last place is for `NOTHING`.
    units_of_word = np.zeros(max(tested.words.max(), contexts.max()) + 2, np.int64)
    units_of_word[tested.words] = units * significant
    is_suspect = (units_of_word[contexts] > units[:, None]) & significant[:, None]
    return np.where(
        is_suspect.any(axis=1), contexts[np.arange(len(contexts)), is_suspect.argmax(axis=1)], NOTHING
    )
