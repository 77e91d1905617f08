"""P-values that are fine enough for thousands of words, and control of the false discoveries among them."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from wordkiln.analysis.compare.permutation import ENOUGH_AS_LARGE
from wordkiln.analysis.design import rates
from wordkiln.arrays import Doubles, Flags, Ints

# Words share their documents, so false discoveries come in clumps. Aiming at half the rate allows for that.
_CAUTION = 2
# The largest p-value that can be significant among many words.
LEVEL = rates.FALSE_DISCOVERY_RATE / _CAUTION
FIRST_PERMUTATIONS = 1000
# Each round takes the open words to at most this many times their permutations so far.
_MOST_GROWTH = 30
# The least possible p-value is to be this many times under the threshold.
_MARGIN = 2
# A word that no permutation has matched goes on until its q-value is under the first, aiming at the second.
_STRONG, _STRONG_AIM = 0.01, 0.008


class Tallies(NamedTuple):
    """By word, the permutations made, and those in which the groups differed as much as they really do."""

    permutations: Ints
    as_large: Ints
    # Whether those were all that there are, the real one among them.
    is_exact: Flags

    @classmethod
    def empty(cls, words: int) -> Self:
        return cls(np.zeros(words, np.int64), np.zeros(words, np.int64), np.zeros(words, np.bool_))

    @property
    def is_open(self) -> Flags:
        return (self.as_large < ENOUGH_AS_LARGE) & ~self.is_exact

    @property
    def is_bound(self) -> Flags:
        """Whether no permutation differed as much, so that the true p-value may be far lower."""
        return np.asarray(self.as_large == 0)

    @property
    def p_values(self) -> Doubles:
        return (self.as_large + self.is_open) / (self.permutations + self.is_open)


# From a round's number, some words' places, their `as_large` and a number of permutations, to a new tally.
Round = Callable[[int, Ints, Ints, int], Tallies]


def settled(
    first: Tallies, further: Round, most_significant: int | None = None, last_round: int = 0
) -> Tallies:
    """Permute the open words until their p-values can fall well under the threshold.

    The fewer words are significant, the lower that is, but the fewer are open. So the work stays bounded.
    With `most_significant`, the threshold is that for no more words than these.
    """
    tallies, number = (
        Tallies(first.permutations.copy(), first.as_large.copy(), first.is_exact.copy()),
        last_round,
    )
    done = int(tallies.permutations.max(initial=FIRST_PERMUTATIONS))
    step = LEVEL / len(tallies.permutations)
    while True:
        hopeful = min(_hopeful(tallies, step), most_significant or len(tallies.permutations))
        wanted = int(np.ceil(_MARGIN / (step * hopeful))) if hopeful else 0
        if done >= wanted and tallies.is_bound.any():
            rate = q_values(tallies.p_values)[tallies.is_bound].max() * _hopeful(tallies, step) / hopeful
            wanted = int(done * rate / _STRONG_AIM) if rate >= _STRONG else 0
        if done >= wanted or not tallies.is_open.any():
            return tallies
        # At least doubling keeps the rounds few.
        more = int(np.clip(wanted, 2 * done, _MOST_GROWTH * done)) - done
        places, number, done = np.flatnonzero(tallies.is_open), number + 1, done + more
        added = further(number, places, tallies.as_large[places], more)
        tallies.permutations[places] = added.permutations + tallies.permutations[places] * ~added.is_exact
        tallies.as_large[places], tallies.is_exact[places] = added.as_large, added.is_exact


def q_values(p_values: Doubles) -> Doubles:
    """The least false discovery rate at which each word is significant, with a margin."""
    return np.asarray(np.minimum(_CAUTION * rates.q_values(p_values), 1))


def is_significant(p_values: Doubles) -> Flags:
    return q_values(p_values) <= rates.FALSE_DISCOVERY_RATE


def _hopeful(tallies: Tallies, step: float) -> int:
    """How many words would be significant if their shares of permutations that differ as much held."""
    shares = np.sort(tallies.as_large / tallies.permutations)
    passing = np.flatnonzero(shares <= step * np.arange(1, len(shares) + 1))
    return int(passing[-1]) + 1 if len(passing) else 0
