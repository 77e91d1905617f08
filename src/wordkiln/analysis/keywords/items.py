"""The items that are counted in an index, and those of them that are single tokens: words and lemmas."""

from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Flags, Ints
from wordkiln.pipeline.corpus.index.lexicon import folded
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.index.segment import SPACE_AFTER, Segment

NO_ITEM = -1


class Uses(NamedTuple):
    """Those of one segment, in the order of the text."""

    tokens: Ints
    items: Ints


class Inventory(Protocol):
    """The items of one kind in one corpus. Several may have the same spelling."""

    spellings: pa.Array
    frequencies: Ints

    def uses(self, segment: Segment, numbers: Ints) -> Uses:
        """`numbers` has what to call each item, or `NO_ITEM`."""


class TokenInventory:
    """The values of an attribute that have a letter, in lower case."""

    def __init__(self, index: Index, attribute: str, skips_hyphenated: bool = False) -> None:
        self._index, self._attribute, self._skips_hyphenated = index, attribute, skips_hyphenated
        lexicon = index.lexicons[attribute]
        self.spellings = folded(lexicon.strings)
        pattern = r"^[^-]*\pL[^-]*$" if skips_hyphenated else r"\pL"
        is_word = pc.match_substring_regex(self.spellings, pattern).to_numpy(zero_copy_only=False)
        self.frequencies: Ints = lexicon.frequencies * is_word

    def uses(self, segment: Segment, numbers: Ints) -> Uses:
        items = numbers.take(segment.of_types(self._attribute)).take(segment.types)
        if self._skips_hyphenated:
            items[in_hyphenated_word(self._index, segment)] = NO_ITEM
        return Uses(np.arange(len(segment), dtype=np.int32), items)


def has_value(index: Index, segment: Segment, attribute: str, *values: str) -> Flags:
    """For each of the segment's tokens."""
    wanted = np.concatenate([index.lexicons[attribute].find(value) for value in values])
    return np.isin(segment.of_types(attribute), wanted).take(segment.types)


def inner_hyphens(index: Index, segment: Segment) -> Ints:
    """The hyphens at which a parser has cut a word."""
    hyphens = np.flatnonzero(has_value(index, segment, "word", "-")[1:-1]) + 1
    is_glued = (segment.marks[hyphens - 1] | segment.marks[hyphens]) & SPACE_AFTER == 0
    return np.asarray(hyphens[is_glued])


def in_hyphenated_word(index: Index, segment: Segment) -> Flags:
    is_inside = np.zeros(len(segment), np.bool_)
    is_inside[inner_hyphens(index, segment)[:, None] + np.arange(-1, 2)] = True
    return is_inside
