"""How often each group uses each word, and which words that is enough to test."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from wordkiln.analysis.compare.context_vectors import DIM
from wordkiln.analysis.compare.windows import window_vectors, windows_at
from wordkiln.arrays import Doubles, Flags, Floats, Ints, ceil_div, ranges
from wordkiln.compute.kernels import exact_kernel
from wordkiln.formats.counts import SENTENCE_END
from wordkiln.pipeline.corpus.groups import NO_GROUP

# With fewer documents, a group says too little about a word.
LEAST_DOCUMENTS_OF_A_WORD = 5
# In a group's style, all documents of at least this many tokens count the same.
_FULL_DOCUMENT = 200
# It is measured at about this many tokens of each file.
_STYLE_TOKENS = 40_000


class GroupedText(NamedTuple):
    """A file of token ids, cut into passages. A passage is consecutive sentences of one document."""

    ids: Ints
    # Passage i is `ids[starts[i]:starts[i + 1]]`.
    starts: Ints
    documents: Ints
    groups: Ints


class Frequencies(NamedTuple):
    """Each has a row for each group."""

    # With a column for each word.
    uses: Ints
    passages: Ints
    # The weighted sum of the passages' average contexts, and the sum of the weights.
    style_sums: Doubles
    style_weights: Doubles

    @classmethod
    def of(cls, text: GroupedText, groups: int, words: int, context_vectors: Floats) -> Self:
        shape = (groups, words)
        uses, passages = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        _count(np.asarray(text.ids), text.starts, text.groups, uses, passages)
        sums, weights = zip(*(_style(text, group, context_vectors) for group in range(groups)), strict=True)
        return cls(uses, passages, np.array(sums), np.array(weights))

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        return reduce(lambda total, part: cls(*map(np.add, total, part)), parts)

    @property
    def styles(self) -> Floats:
        """Each group's average context of any word."""
        return (self.style_sums / self.style_weights[:, None]).astype(np.float32)

    def is_attested(self, min_count: int) -> Flags:
        """Whether a group has enough of a word to describe its use there."""
        return (self.uses >= min_count) & (self.passages >= LEAST_DOCUMENTS_OF_A_WORD)


def _style(text: GroupedText, group: int, context_vectors: Floats) -> tuple[Doubles, float]:
    """From evenly spread tokens of each of the group's passages."""
    passages = np.flatnonzero(text.groups == group)
    if not len(passages):
        return np.zeros(DIM), 0.0
    sizes = np.diff(text.starts)[passages]
    samples = np.minimum(sizes, ceil_div(_STYLE_TOKENS, len(passages)))
    passage = np.repeat(np.arange(len(passages)), samples)
    shares = (ranges(np.zeros_like(samples), samples) + 0.5) / samples[passage]
    offsets = text.starts[passages][passage] + (shares * sizes[passage]).astype(np.int64)
    is_word = text.ids[offsets] != SENTENCE_END
    weights = (np.minimum(sizes / _FULL_DOCUMENT, 1) / samples)[passage[is_word]]
    vectors = window_vectors(windows_at(np.asarray(text.ids), offsets[is_word]), context_vectors)
    return weights.astype(np.float32) @ vectors, float(weights.sum())


@exact_kernel
def _count(ids: Ints, starts: Ints, groups: Ints, uses: Ints, passages: Ints) -> None:
    last_passage = np.full(uses.shape[1], -1, np.int32)
    for passage, group in enumerate(groups):
        if group == NO_GROUP:
            continue
        for word in ids[starts[passage] : starts[passage + 1]]:
            if word != SENTENCE_END:
                uses[group, word] += 1
                passages[group, word] += last_passage[word] != passage
                last_passage[word] = passage
