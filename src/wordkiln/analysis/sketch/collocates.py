"""Counts a word's collocates: by grammatical relation or, in a run with no parses, by their side of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.search.tally import Tally, summed
from wordkiln.analysis.search.windows import window_tokens
from wordkiln.analysis.sketch.nodes import HEAD, Node
from wordkiln.arrays import Ints
from wordkiln.pipeline.corpus.examples import best_rows, quotation
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.index.segment import Segment
from wordkiln.pipeline.corpus.index.spelling import spelt
from wordkiln.pipeline.corpus.query.cql import quoted
from wordkiln.pipeline.corpus.query.matching import END, START
from wordkiln.pipeline.corpus.query.query import Query
from wordkiln.pipeline.grammar.names import INVERSE

WINDOW = 4
BEFORE, AFTER = "before", "after"
# A key has a relation's number above these bits, and its collocate's id among the headwords in them.
COLLOCATE_BITS = 32
# In an example, two words that are this many tokens further apart count as one flaw more.
_TOKENS_PER_FLAW = 2
_MOST_KEPT_PAIRS = 8_000_000


class Pairs(NamedTuple):
    """Each has an item for each use of a word with a collocate."""

    keys: Ints
    tokens: Ints
    others: Ints
    documents: Ints


class Evidence(NamedTuple):
    documents: int
    example: str
    # The example's document.
    document: str
    # The collocate as the example spells it.
    form: str


class _Use(NamedTuple):
    """The least of two is the better example."""

    flaws: int
    token: int
    document: int


class Collocates:
    def __init__(self, index: Index, node: Node) -> None:
        self.node, self._index, self._query = node, index, Query(node.cql(HEAD), index)
        self.relations = index.label_names("relation") if index.has_trees else [BEFORE, AFTER]
        self.uses = 0
        self._kept: list[tuple[Segment, Pairs, int]] | None = None
        self.own_keys: set[int] = set()

    def counts(self, part_of_document: Ints) -> Ints:
        """Rows of a key, a part of the corpus, and the key's count in that part."""
        rows: list[Ints] = [np.zeros((0, 3), np.int64)]
        self.uses = 0
        for _, pairs, uses in self.pairs():
            ones = np.ones(len(pairs.keys), np.int64)
            rows.append(summed(np.column_stack([pairs.keys, part_of_document[pairs.documents], ones]), 1))
            self.uses += uses
        return summed(np.concatenate(rows), 1)

    def evidence(self, keys: Ints) -> dict[int, Evidence]:
        """For each of these keys that the word has."""
        tally, keys = Tally(self._index), np.sort(keys)
        best: dict[int, _Use] = {}
        for segment, pairs, _ in self.pairs() if len(keys) else ():
            is_wanted = keys.take(np.searchsorted(keys, pairs.keys), mode="clip") == pairs.keys
            pairs = Pairs(*(column[is_wanted] for column in pairs))
            tally.add(segment, [pairs.keys], pairs.documents)
            distances = np.abs(pairs.others - pairs.tokens) // _TOKENS_PER_FLAW
            flaws = segment.flaws[segment.sentences_of(pairs.tokens)] + distances
            rows = best_rows(pairs.keys, flaws)
            tokens = segment.first_token + pairs.others[rows].astype(np.int64)
            uses = map(_Use, flaws[rows].tolist(), tokens.tolist(), pairs.documents[rows].tolist())
            for key, use in zip(pairs.keys[rows].tolist(), uses, strict=True):
                best[key] = min(use, best.get(key, use))
        totals = tally.totals()
        documents = dict(zip(totals.keys[:, 0].tolist(), totals.documents.tolist(), strict=True))
        sentences = self._sentences([use.token for use in best.values()])
        return {
            key: Evidence(documents[key], text, self._index.documents.name(use.document), form)
            for (key, use), (text, form) in zip(best.items(), sentences, strict=True)
        }

    def query(self, key: int) -> str:
        """The CQL that finds just the uses that a key counts."""
        relation, collocate = self.named(key)
        other = f"[headword={quoted(collocate)}]"
        if not self._index.has_trees:
            ends = [other, self.node.cql()] if relation == BEFORE else [self.node.cql(), other]
            return f" []{{0,{WINDOW - 1}}} ".join(ends)
        name = relation.removesuffix(INVERSE)
        if not name.replace(":", "").replace("_", "").replace("/", "").isalnum():
            # A sign in a preposition, as in `vs.`, must be read neither as a pattern nor as the arrow's end.
            name = "".join(char if char.isalnum() else f"\\x{{{ord(char):x}}}" for char in name)
        return self.node.cql(
            arrow=f"<={name}= {other}" if relation.endswith(INVERSE) else f"={name}=> {other}"
        )

    def named(self, key: int) -> tuple[str, str]:
        relation, collocate = divmod(key, 1 << COLLOCATE_BITS)
        return self.relations[relation], self._index.lexicons["headword"][collocate]

    def pairs(self) -> Iterator[tuple[Segment, Pairs, int]]:
        """For each segment, with the number of the word's own uses there. They are kept, unless many."""
        if self._kept is not None:
            yield from self._kept
            return
        found, total = [], 0
        for segment, pairs, uses in self._find_pairs():
            yield segment, pairs, uses
            total += len(pairs.keys)
            if total <= _MOST_KEPT_PAIRS:
                found.append((segment, pairs, uses))
        self._kept = found if total <= _MOST_KEPT_PAIRS else None

    def _find_pairs(self) -> Iterator[tuple[Segment, Pairs, int]]:
        numbers = {name: number for number, name in enumerate(self.relations)}
        for segment, matches, documents in self._query.hits():
            if self._index.has_trees:
                rows, labels, others = segment.relations(matches[HEAD])
                relations: Ints = np.array(
                    [numbers[name] for name in segment.label_names("relation")], np.int64
                )[labels]
            else:
                rows, relations, others = window_tokens(segment, matches, WINDOW)
            keys = relations << COLLOCATE_BITS | segment.values("headword", others)
            if len(self.node.tokens) > 1:
                # A term's own words are not its collocates.
                is_within = (others >= matches[START][rows]) & (others < matches[END][rows])
                self.own_keys.update(np.unique(keys[is_within]).tolist())
            yield segment, Pairs(keys, matches[HEAD][rows], others, documents[rows]), len(matches)

    def _sentences(self, tokens: list[int]) -> list[tuple[str, str]]:
        """For each token, its sentence and its form."""
        places, texts = np.array(tokens, np.int64), [("", "")] * len(tokens)
        for segment, rows in self._index.by_segment(places):
            own = places[rows] - segment.first_token
            numbers = segment.sentences_of(own)
            whole = spelt(segment, segment.sentence_starts[numbers], segment.sentence_starts[numbers + 1])
            for row, text, word in zip(
                rows, whole.to_pylist(), spelt(segment, own, own + 1).to_pylist(), strict=True
            ):
                texts[row] = quotation(text, [word]), word
        return texts
