"""Draws a bounded sample of each word's uses, with their contexts, from the whole corpus."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.analysis.compare.frequencies import GroupedText
from wordkiln.analysis.compare.windows import NEAR, windows_at
from wordkiln.arrays import Doubles, Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel
from wordkiln.models.training.sampling import random_bits
from wordkiln.pipeline.corpus.groups import NO_GROUP

# A use's place is its file's number above its offset in that file.
OFFSET_BITS = 32
_NOT_WANTED = -1
# For one word: the groups share this many documents, and the documents this many uses.
_DOCUMENTS, _USES = 1000, 4000
_LEAST_DOCUMENTS_PER_GROUP, _LEAST_USES_PER_DOCUMENT = 100, 8


class DrawnUses(NamedTuple):
    """Each has a row for each use."""

    documents: Ints
    groups: Ints
    places: Ints
    windows: Ints

    def take(self, rows: Ints) -> "DrawnUses":
        return DrawnUses(*(column.take(rows, axis=0) for column in self))


class Quotas(NamedTuple):
    """What keeps the work on a word, and its memory, the same however large the corpus is."""

    # By group and word, the share of the documents that is drawn.
    document_shares: Doubles
    # By word. It is the same for all groups, or their documents could not stand in for each other.
    uses_per_passage: Ints


def quotas_for(passages: Ints) -> Quotas:
    """`passages` says by group and word how many there are to draw from."""
    per_group = max(_DOCUMENTS // len(passages), _LEAST_DOCUMENTS_PER_GROUP)
    drawn = np.minimum(passages, per_group)
    uses = np.maximum(_USES // np.maximum(drawn.sum(axis=0), 1), _LEAST_USES_PER_DOCUMENT)
    return Quotas(drawn / np.maximum(passages, 1), uses)


def draw_uses(texts: Iterable[GroupedText], words: Ints, quotas: Quotas) -> Iterator[DrawnUses]:
    """For each of `words`, its uses in the order of their documents. `quotas` are for these words alone."""
    # One more than the highest word, for all higher words and for `SENTENCE_END`.
    slot_of_word = np.full(words.max() + 2, _NOT_WANTED, np.int32)
    slot_of_word[words] = np.arange(len(words))
    found_slots, found = [], []
    for number, text in enumerate(texts):
        ids = np.asarray(text.ids)
        offsets, passages = _draw(ids, text.starts, text.documents, text.groups, slot_of_word, *quotas)
        found_slots.append(slot_of_word[ids[offsets]])
        places = offsets + (number << OFFSET_BITS)
        found.append(
            DrawnUses(text.documents[passages], text.groups[passages], places, windows_at(ids, offsets))
        )
    slots = np.concatenate(found_slots).astype(np.int64)
    uses = DrawnUses(*map(np.concatenate, zip(*found, strict=True)))
    del found
    order = np.argsort((slots << OFFSET_BITS) | uses.documents, kind="stable")
    for first, end in pairwise(np.searchsorted(slots[order], np.arange(len(words) + 1))):
        own = uses.take(order[first:end])
        yield own.take(_without_copies(own.windows, own.documents))


@exact_inlined
def _scrambled(state: NDArray[np.uint64], value: int | np.uint64) -> np.uint64:
    state[0] = value
    return random_bits(state)


@exact_kernel
def _draw(
    ids: Ints,
    starts: Ints,
    documents: Ints,
    groups: Ints,
    slot_of_word: Ints,
    document_shares: Doubles,
    uses_per_passage: Ints,
) -> tuple[Ints, Ints]:
    """The offsets of the drawn uses, and their passages. Those of one passage are evenly spread."""
    offsets, passages = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    totals, seen = np.zeros(len(uses_per_passage), np.int64), np.zeros(len(uses_per_passage), np.int64)
    state, last, drawn = np.zeros(1, np.uint64), np.uint32(len(slot_of_word) - 1), 0
    for passage in range(len(groups)):
        if groups[passage] == NO_GROUP:
            continue
        first = end = drawn
        for offset in range(starts[passage], starts[passage + 1]):
            slot = slot_of_word[min(np.uint32(ids[offset]), last)]
            if slot != _NOT_WANTED:
                offsets[end] = offset
                end += 1
                totals[slot] += 1
        for candidate in range(first, end):
            offset = offsets[candidate]
            word = ids[offset]
            slot = slot_of_word[word]
            total, quota, before = totals[slot], uses_per_passage[slot], seen[slot]
            seen[slot] += 1
            if seen[slot] == total:
                seen[slot] = totals[slot] = 0
            lot = _scrambled(state, (np.int64(word) << OFFSET_BITS) + documents[passage]) * 2.0**-64
            if lot <= document_shares[groups[passage], slot] and before * quota % total < quota:
                offsets[drawn], passages[drawn] = offset, passage
                drawn += 1
    return offsets[:drawn].copy(), passages[:drawn].copy()


@exact_kernel
def _without_copies(windows: Ints, documents: Ints) -> Ints:
    """One of each set of uses with the same context: a copied text, or a formula, counts once.

    A lot that is drawn for each document decides which, so that no group is favoured.
    """
    state, size = np.zeros(1, np.uint64), 1
    while size < 2 * len(windows):
        size *= 2
    # A hash table with linear probing.
    keys, keepers = np.zeros(size, np.uint64), np.full(size, -1, np.int64)
    is_kept = np.zeros(len(windows), np.bool_)
    for use in range(len(windows)):
        key = np.uint64(0)
        for column in range(NEAR):
            key = _scrambled(state, key + np.uint64(windows[use, column]))
        cell = np.int64(key & np.uint64(size - 1))
        while keepers[cell] >= 0 and keys[cell] != key:
            cell = (cell + 1) & (size - 1)
        rival = keepers[cell]
        if rival >= 0:
            if _scrambled(state, documents[rival]) <= _scrambled(state, documents[use]):
                continue
            is_kept[rival] = False
        keys[cell], keepers[cell], is_kept[use] = key, use, True
    kept, count = np.empty(len(windows), np.int64), 0
    for use in range(len(windows)):
        kept[count] = use
        count += is_kept[use]
    return kept[:count]
