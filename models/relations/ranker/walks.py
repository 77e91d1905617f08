"""Kernels that ask the known links about a word, through its neighbours and never through its own links.

The links of all kinds are one CSR matrix: row `kind * words + word` of `starts` and `targets`.
"""

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import kernel

LINK_MEASURES = 5
_VOTERS = 60
_POINTERS = 20
# A place on the list of nearest words is worth this many on one kind of link's list.
_PLACES_PER_VOTE = 6


@kernel
def shortlist(
    starts: Ints, targets: Ints, cosines: Floats, nearest: Ints, own: int, alike: Ints, chosen: Ints
) -> None:
    """Fill `chosen` from the nearest words, those that they most often link to, and those spelled alike."""
    words = len(cosines)
    places = np.full(words, words)
    places[nearest] = np.arange(len(nearest))
    for place, word in enumerate(alike[np.argsort(-cosines[alike])]):
        if word != own:
            places[word] = min(places[word], place * _PLACES_PER_VOTE // 2)
    votes = np.zeros(words, np.float32)
    voted = np.empty(words, np.int64)
    for first in range(0, len(starts) - 1, words):
        count = 0
        for place, voter in enumerate(nearest[:_VOTERS]):
            linked = targets[starts[first + voter] : starts[first + voter + 1]]
            for target in linked:
                if target != own:
                    if votes[target] == 0:
                        voted[count] = target
                        count += 1
                    votes[target] += 1 / (place + 5)
        scores = votes[voted[:count]] * np.exp(4 * cosines[voted[:count]])
        for place, at in enumerate(np.argsort(-scores)[: len(chosen) // _PLACES_PER_VOTE]):
            places[voted[at]] = min(places[voted[at]], place * _PLACES_PER_VOTE)
        votes[voted[:count]] = 0
    listed = np.flatnonzero(places < len(chosen))
    chosen[:] = listed[np.argsort(places[listed], kind="mergesort")[: len(chosen)]]


@kernel
def measure_links(
    starts: Ints, targets: Ints, cosines: Floats, nearest: Ints, own: int, chosen: Ints, measures: Floats
) -> None:
    """For each chosen word and kind of link: how many it links to, and how near the question they are."""
    words = len(cosines)
    closeness = np.zeros(words, np.float32)
    for place, word in enumerate(nearest):
        closeness[word] = 1 / (place + 2)
    for at, word in enumerate(chosen):
        for kind in range(measures.shape[1]):
            row = kind * words + word
            count, total, best, votes, voters = 0, 0.0, 0.0, 0.0, 0
            for target in targets[starts[row] : starts[row + 1]]:
                if target != own:
                    count += 1
                    total += cosines[target]
                    best = max(best, cosines[target])
                    votes += closeness[target]
                    voters += closeness[target] > 0
            if count:
                measures[at, kind, 0] = np.log1p(count)
                measures[at, kind, 1] = total / count
                measures[at, kind, 2] = best
                measures[at, kind, 3] = np.log1p(100 * votes)
                measures[at, kind, 4] = np.sqrt(voters / count)


@kernel
def point_at_targets(
    starts: Ints, targets: Ints, units: Floats, nearest: Ints, own: int, directions: Floats
) -> None:
    """For each kind of link, add up where the nearest words' links lead."""
    for kind in range(len(directions)):
        direction = directions[kind]
        for place, word in enumerate(nearest[:_POINTERS]):
            row = kind * len(units) + word
            # The first targets are the commonest, and enough to give a direction.
            linked = targets[starts[row] : starts[row + 1]][:_POINTERS]
            count = (linked != own).sum()
            for target in linked:
                if target != own:
                    weight, unit = np.float32(1 / (count * (place + 3))), units[target]
                    for axis in range(len(direction)):
                        direction[axis] += weight * unit[axis]
