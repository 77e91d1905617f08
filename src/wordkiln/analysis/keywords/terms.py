"""Finds the uses of terms, such as `language model` or `taxa de juro`, in an index."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from wordkiln.analysis.keywords.items import Uses
from wordkiln.analysis.terms.finder import Term, phrases_of
from wordkiln.arrays import Ints
from wordkiln.compute.machine import usable_cores
from wordkiln.compute.threads import in_order
from wordkiln.formats.shards import Strings, Tokens
from wordkiln.normalization import WordRule
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.index.segment import Segment
from wordkiln.pipeline.phrases.matching import PhraseList


class TermInventory:
    """A term's uses include those of its plural, and those inside a longer term."""

    def __init__(self, index: Index, terms: Collection[Term], rule: WordRule) -> None:
        phrases = phrases_of(terms)
        self._matcher = PhraseList(phrases, rule)
        found = in_order(
            lambda each: (each.number, self._find(each)), index.scan("find terms"), usable_cores()
        )
        self._uses = dict(found)
        self.spellings: pa.Array = phrases["phrase"].combine_chunks()
        self.frequencies: Ints = np.bincount(
            np.concatenate([each.items for each in self._uses.values()]), None, len(phrases)
        )

    def uses(self, segment: Segment, numbers: Ints) -> Uses:
        tokens, items = self._uses[segment.number]
        return Uses(tokens, numbers.take(items))

    def _find(self, segment: Segment) -> Uses:
        words = Strings(segment.strings("word").take(segment.of_types("word")).to_pylist(), segment.types)
        firsts, rows = self._matcher.every_use(Tokens(words, segment.sentence_starts))
        order = np.argsort(firsts, kind="stable")
        return Uses(firsts[order].astype(np.int32), rows[order].astype(np.int32))
