"""Terms: short noun phrases such as `language model`, `long-term plan` or `taxa de juro`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordkiln.analysis.keywords.items import Uses, has_value, inner_hyphens
from wordkiln.arrays import Ints, starts_of
from wordkiln.compute.machine import usable_cores
from wordkiln.compute.threads import in_order
from wordkiln.pipeline.corpus.index.lexicon import folded
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.index.segment import Segment
from wordkiln.pipeline.corpus.index.spelling import spelt

_MOST_WORDS = 3
# An odd number with no pattern, which scatters the bits of what it multiplies.
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class _Found(NamedTuple):
    """The terms of one segment: where each use starts, which term it is, and their spellings."""

    starts: Ints
    terms: Ints
    spellings: pa.Array


class TermInventory:
    """A term is two or three words that form a subtree under a noun.

    They are nouns and adjectives, but for a preposition in the middle. A hyphenated word counts as one.
    """

    def __init__(self, index: Index) -> None:
        self._index, segments = index, list(index.scan("find terms"))
        found = list(in_order(self._find, segments, usable_cores()))
        firsts = starts_of([len(each.spellings) for each in found])
        self._uses = {
            segment.number: Uses(each.starts, each.terms + np.int32(first))
            for segment, each, first in zip(segments, found, firsts, strict=False)
        }
        self.spellings = pa.concat_arrays([each.spellings for each in found])
        self.frequencies: Ints = np.concatenate([np.bincount(each.terms) for each in found])

    def uses(self, segment: Segment, numbers: Ints) -> Uses:
        tokens, items = self._uses[segment.number]
        return Uses(tokens, numbers.take(items))

    def _find(self, segment: Segment) -> _Found:
        starts, ends = self._spans(segment)
        _, firsts, terms = np.unique(_hashes(segment, starts, ends), return_index=True, return_inverse=True)
        spellings = folded(spelt(segment, starts[firsts], ends[firsts])).cast(pa.string())
        has_letter = pc.match_substring_regex(spellings, r"\pL.* .*\pL")
        return _Found(starts, terms.astype(np.int32), pc.if_else(has_letter, spellings, ""))

    def _spans(self, segment: Segment) -> tuple[Ints, Ints]:
        index = self._index
        is_noun = has_value(index, segment, "upos", "NOUN", "PROPN")
        is_content = is_noun | has_value(index, segment, "upos", "ADJ")
        is_link = has_value(index, segment, "upos", "ADP")
        hyphens = inner_hyphens(index, segment)
        is_content[hyphens - 1] = True
        opens_word = np.ones(len(segment) + 1, np.bool_)
        opens_word[hyphens] = opens_word[hyphens + 1] = False
        bounds = np.flatnonzero(opens_word).astype(np.int32)
        # From here on, the arrays are of words.
        is_content, is_link = is_content.take(bounds[:-1]), is_link.take(bounds[:-1])
        may_continue = ~segment.is_boundary(bounds[1:-1]) & (is_content | is_link)[1:]
        firsts, starts, ends = np.flatnonzero(is_content), [], []
        for more in range(1, _MOST_WORDS):
            firsts = firsts[firsts + more < len(is_content)]
            firsts = firsts[may_continue[firsts + more - 1]]
            whole = firsts[is_content[firsts + more]]
            starts.append(bounds[whole])
            ends.append(bounds[whole + more + 1])
        order = np.argsort(np.concatenate(starts), kind="stable")
        start, end = np.concatenate(starts)[order], np.concatenate(ends)[order]
        tops = _tops(segment, start, end)
        is_term = (tops >= 0) & is_noun[tops]
        return start[is_term], end[is_term]


def _tops(segment: Segment, starts: Ints, ends: Ints) -> Ints:
    """For each span, its only token that has no head in it, or -1 if there are several."""
    any_label = np.ones(len(segment.label_names("deprel")), np.bool_)
    tops, outside = np.zeros_like(starts), np.zeros_like(starts)
    for place in range(int((ends - starts).max(initial=0))):
        rows = np.flatnonzero(starts + place < ends)
        tokens = starts[rows] + place
        headed, heads = segment.heads(tokens, any_label)
        is_top = np.ones(len(rows), np.bool_)
        is_top[headed] = (heads < starts[rows[headed]]) | (heads >= ends[rows[headed]])
        tops[rows[is_top]] = tokens[is_top]
        outside[rows[is_top]] += 1
    return np.where(outside == 1, tops, -1)


def _hashes(segment: Segment, starts: Ints, ends: Ints) -> NDArray[np.uint64]:
    hashes = np.zeros(len(starts), np.uint64)
    for place in range(int((ends - starts).max(initial=0))):
        rows = np.flatnonzero(starts + place < ends)
        words = segment.values("word", starts[rows] + place).astype(np.uint64)
        hashes[rows] = (hashes[rows] + words + np.uint64(1)) * _SCATTER
    return hashes
