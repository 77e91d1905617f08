"""Finds what a user's word or term is in the corpus, as a query."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from wordkiln.analysis.search.counts import commonest, count_hits
from wordkiln.errors import QueryError
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.query.cql import quoted
from wordkiln.pipeline.corpus.query.matching import END, START
from wordkiln.pipeline.corpus.query.phrases import cuttings
from wordkiln.pipeline.corpus.query.query import Query, standardized
from wordkiln.pipeline.corpus.reader import Corpus

HEAD = "head"
# A word such as `building` stays itself if it is a headword this often, beside its uses as a form of `build`.
_LEAST_SHARE_AS_TYPED = 0.2
# Other parts of speech are mentioned from this share of the uses.
_LEAST_SHARE_MENTIONED = 0.03


@dataclass(frozen=True)
class Node:
    """The word or term whose collocates are wanted."""

    name: str
    # CQL for each of its tokens, and which of them is its head.
    tokens: list[str]
    head: int = 0
    part_of_speech: str | None = None
    notes: list[str] = field(default_factory=list)
    # The uses of each of the word's parts of speech that is not rare, the commonest first.
    tags: dict[str, int] = field(default_factory=dict)

    def cql(self, label: str = "", arrow: str = "") -> str:
        """With a label before its head, and an arrow after it."""
        head = f"{label and label + ':'}{self.tokens[self.head]} {arrow}".strip()
        return " ".join([*self.tokens[: self.head], head, *self.tokens[self.head + 1 :]])


def find_node(corpus: Corpus, index: Index, word: str, part_of_speech: str | None) -> Node:
    word = " ".join(standardized(word).replace("_", " ").split()).lower()
    if not word:
        raise QueryError("The word is empty. Give a word or a term.")
    tag = f" & upos={quoted(part_of_speech.upper())}" if part_of_speech else ""
    if part_of_speech:
        # This refuses a tag that the run lacks.
        Query(f"[upos={quoted(part_of_speech.upper())}]", index)
    all_tagged = index.tagged_headwords(word).most_common()
    tagged = [each for each in all_tagged if not part_of_speech or each[0][1] == part_of_speech.upper()]
    if not tagged:
        return _term(corpus, index, word, tag)
    uses: Counter[str] = Counter()
    for (headword, _), count in tagged:
        uses[headword] += count
    is_own = uses[word] >= _LEAST_SHARE_AS_TYPED * max(uses.values())
    headword, notes = word if is_own else max(uses, key=uses.__getitem__), []
    if headword != word:
        notes.append(f"{word!r} is mostly a form of {headword!r}, so this is that word's sketch.")
        all_tagged = index.tagged_headwords(headword).most_common()
    tags = {upos: count for (own, upos), count in all_tagged if own == headword}
    condition, chosen = f"headword={quoted(headword)}", (part_of_speech or next(iter(tags))).upper()
    if chosen == "_":
        return Node(headword, [f"[{condition}]"], notes=notes)
    least = _LEAST_SHARE_MENTIONED * sum(tags.values())
    tags = {name: count for name, count in tags.items() if name == chosen or count >= least}
    if others := [f"{name} ({count:,})" for name, count in tags.items() if name != chosen]:
        notes.append(f"{headword!r} is also tagged {', '.join(others)}. --pos chooses.")
    return Node(headword, [f"[{condition} & upos={quoted(chosen)}]"], 0, chosen, notes, tags)


def _term(corpus: Corpus, index: Index, term: str, tag: str) -> Node:
    """Its head is the token that most often hangs on a word outside it, and may have any inflection."""
    pieces = _pieces(index, term)
    tokens = [f"[word={quoted(piece)}%c]" for piece in pieces]
    head = len(pieces) - 1
    if index.has_trees:
        loose = in_any_form(index, term)
        head = _usual_head(Query(" ".join(loose), index), len(pieces))
        lemmas = commonest(corpus, Query(Node(term, loose, head).cql(HEAD), index), f"{HEAD}.lemma")
        tokens[head] = f"[lemma={quoted(next(iter(lemmas), pieces[head]).lower())}%c{tag}]"
    node = Node(term, tokens, head)
    if not count_hits(Query(node.cql(), index)):
        where = " in these documents" * (index.selection is not None)
        raise QueryError(f"{term!r} does not occur{where}{' with that part of speech' * bool(tag)}.")
    return node


def in_any_form(index: Index, term: str) -> list[str]:
    """CQL for each of a term's tokens, which also finds its inflections. The run must have parses."""
    return [f"[word={quoted(piece)}%c | lemma={quoted(piece)}%c]" for piece in _pieces(index, term)]


def _pieces(index: Index, term: str) -> list[str]:
    return [piece for word in term.split() for piece in cuttings(word, index.lexicons["word"])[0]]


def _usual_head(query: Query, size: int) -> int:
    totals, any_label = np.zeros(size, np.int64), np.ones(2**15, np.bool_)
    for segment, matches, _ in query.hits():
        for at in range(size):
            rows, heads = segment.heads(matches[START] + at, any_label)
            is_within = (heads >= matches[START][rows]) & (heads < matches[END][rows])
            totals[at] += len(matches) - is_within.sum()
    return size - 1 - int(totals[::-1].argmax())
