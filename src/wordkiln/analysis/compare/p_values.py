"""P-values that are fine enough for thousands of words, and control of the false discoveries among them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from wordkiln.analysis.compare.permutation import ENOUGH_AS_LARGE
from wordkiln.arrays import Doubles, Flags, Ints

FALSE_DISCOVERY_RATE = 0.05
# Words share their documents, so false discoveries come in clumps. Aiming at half the rate allows for that.
_CAUTION = 2
FIRST_PERMUTATIONS = 1000
# Each round takes the open words to at most this many times their permutations so far.
_MOST_GROWTH = 30
# The least possible p-value is to be this many times under the threshold.
_MARGIN = 2


class Tallies(NamedTuple):
    """By word, the permutations made, and those in which the groups differed as much as they really do."""

    permutations: Ints
    as_large: Ints

    @property
    def is_open(self) -> Flags:
        return self.as_large < ENOUGH_AS_LARGE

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
    tallies, number = Tallies(first.permutations.copy(), first.as_large.copy()), last_round
    done = int(tallies.permutations.max(initial=FIRST_PERMUTATIONS))
    step = FALSE_DISCOVERY_RATE / (_CAUTION * len(tallies.permutations))
    while True:
        hopeful = min(_hopeful(tallies, step), most_significant or len(tallies.permutations))
        wanted = int(np.ceil(_MARGIN / (step * hopeful))) if hopeful else 0
        if done >= wanted or not tallies.is_open.any():
            return tallies
        # At least doubling keeps the rounds few.
        more = int(np.clip(wanted, 2 * done, _MOST_GROWTH * done)) - done
        places, number, done = np.flatnonzero(tallies.is_open), number + 1, done + more
        added = further(number, places, tallies.as_large[places], more)
        tallies.permutations[places] += added.permutations
        tallies.as_large[places] = added.as_large


def q_values(p_values: Doubles) -> Doubles:
    """The least false discovery rate at which each word is significant (Benjamini and Hochberg 1995)."""
    return np.asarray(np.minimum(_CAUTION * false_discovery_control(p_values), 1))


def is_significant(p_values: Doubles) -> Flags:
    return q_values(p_values) <= FALSE_DISCOVERY_RATE


def _hopeful(tallies: Tallies, step: float) -> int:
    """How many words would be significant if their shares of permutations that differ as much held."""
    shares = np.sort(tallies.as_large / tallies.permutations)
    passing = np.flatnonzero(shares <= step * np.arange(1, len(shares) + 1))
    return int(passing[-1]) + 1 if len(passing) else 0
