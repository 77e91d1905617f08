"""Kernels that choose what to train on: a corpus's windows and pairs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel
from wordkiln.formats.counts import SENTENCE_END

from .tasks import Tasks

# A batch's random state: one element, advanced in place.
State = NDArray[np.uint64]


def state_of(seed: int) -> State:
    return np.array([seed], np.uint64)


def keep_probabilities(counts: Ints, sample: float, min_count: int) -> Floats:
    """word2vec's subsampling: the chance that an occurrence is trained on. It is 0 under `min_count`."""
    kept = counts >= min_count
    ratio = sample * counts[kept].sum() / np.maximum(counts, 1)
    probabilities = np.minimum(np.sqrt(ratio) + ratio, 1) if sample else 1
    return np.asarray(probabilities * kept, np.float32)


@exact_kernel
def windows(
    ids: Ints, first: int, end: int, keep: Floats, rows: Ints, window: int, shrinks: bool, state: State
) -> tuple[Ints, Ints]:
    """The rows of the tokens that subsampling keeps, and (first, centre, end) among them for each window.

    The centres are those of `ids[first:end]` that have a neighbour. If it `shrinks`, a window reaches a
    random 1 to `window` tokens a side.
    """
    tokens = np.empty(len(ids) + 1, np.int32)
    spans = np.empty((end - first + 1, 3), np.int32)
    size = count = position = own_first = own_end = 0
    while position < len(ids):
        opening = size
        while position < len(ids) and ids[position] != SENTENCE_END:
            tokens[size] = rows[ids[position]]
            size += _uniform(state) < keep[ids[position]]
            own_first = size if position < first else own_first
            own_end = size if position < end else own_end
            position += 1
        position += 1
        for centre in range(max(opening, own_first), own_end if size - opening > 1 else 0):
            reach = 1 + below(random_bits(state), window) if shrinks else window
            spans[count, 0], spans[count, 1] = max(centre - reach, opening), centre
            spans[count, 2] = min(centre + reach + 1, size)
            count += 1
    return tokens[:size], spans[:count]


def window_pairs(tokens: Ints, targets: Ints, spans: Ints, lowest: int, highest: int) -> Ints:
    """(neighbour, centre) pairs, for the neighbours from `lowest` to `highest` places after the centre.

    A neighbour is taken from `tokens`, and a centre from `targets`.
    """
    pairs = np.empty((len(spans) * (highest - lowest + 1) + 1, 2), np.int32)
    return pairs[: _fill_pairs(tokens, targets, spans, lowest, highest, pairs)]


@exact_kernel
def _fill_pairs(tokens: Ints, targets: Ints, spans: Ints, lowest: int, highest: int, pairs: Ints) -> int:
    count = np.uint64(0)
    for span in range(len(spans)):
        first, centre, end = spans[span, 0], spans[span, 1], spans[span, 2]
        target = targets[centre]
        # Over the widest window, since a branch on each one's own width would be a coin toss.
        for at in range(centre + lowest, centre + highest + 1):
            pairs[count, 0], pairs[count, 1] = tokens[np.uint64(min(max(at, first), end - 1))], target
            count += np.uint64((first <= at) & (at < end) & (at != centre))
    return int(count)


@exact_kernel
def sample_pairs(pairs: Ints, words: NDArray[Any], contexts: NDArray[Any], state: State) -> Ints:
    """In place, the rows of the pairs that survive subsampling of both their word and their context."""
    count = 0
    for pair in range(len(pairs)):
        word, context = words[np.uint32(pairs[pair, 0])], contexts[np.uint32(pairs[pair, 1])]
        pairs[count, 0], pairs[count, 1] = word["row"], context["row"]
        count += _uniform(state) < word["keep"] * context["keep"]
    return pairs[:count]


@exact_kernel
def shuffle_each(items: NDArray[Any], tasks: Tasks, state: State) -> None:
    """Shuffle each task's records."""
    spare = items[:1].copy()
    for task in tasks:
        own = items[task["first"] : task["end"]]
        for last in range(len(own) - 1, 0, -1):
            other = np.uint64(below(random_bits(state), last + 1))
            spare[0] = own[other]
            own[other] = own[last]
            own[last] = spare[0]


@exact_inlined
def random_bits(state: State) -> np.uint64:
    """SplitMix64 (Steele et al. 2014)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits: np.uint64 = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@exact_inlined
def below(bits: np.uint64, limit: int) -> np.int64:
    return np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@exact_inlined
def _uniform(state: State) -> np.float32:
    return np.float32(np.int32(random_bits(state) >> np.uint64(40))) * np.float32(2.0**-24)
