"""How often each group uses each word, and which words that is enough to test."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from wordkiln.analysis.compare.texts import GroupedText
from wordkiln.arrays import Ints
from wordkiln.pipeline.corpus.groups import NO_GROUP

# With fewer units, a group says too little about a word.
_LEAST_UNITS = 5


class Frequencies(NamedTuple):
    """Each has a row for each group, and a column for each word that was counted."""

    uses: Ints
    # Those that use the word. One counts once in each file of ids.
    units: Ints

    @classmethod
    def of(cls, text: GroupedText, groups: int, words: Ints) -> Self:
        offsets, slots = text.ids.find(words)
        passages = text.passages_of(offsets)
        is_compared = text.groups[passages] != NO_GROUP
        passages, size = passages[is_compared], groups * len(words)
        cells = text.groups[passages].astype(np.int64) * len(words) + slots[is_compared]
        pairs = np.sort(text.units[passages].astype(np.int64) * size + cells)
        distinct = pairs[np.diff(pairs, prepend=-1) != 0] % size
        return cls(*(np.bincount(each, minlength=size).reshape(groups, -1) for each in (cells, distinct)))

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        return reduce(lambda total, part: cls(*map(np.add, total, part)), parts)


def least_units(units: Ints) -> Ints:
    """How many of its `units` must use a word in each group. A small group needs half, but two if it can."""
    return np.asarray(np.minimum(np.clip((units + 1) // 2, 2, _LEAST_UNITS), units))
