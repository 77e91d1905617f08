"""A query that has been read and checked against one index."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints
from wordkiln.errors import QueryError

from ...grammar.names import INVERSE, NEGATED, PREPOSITION, inverse
from ..index.lexicon import matching
from ..index.reader import Index
from ..index.segment import Segment
from .cql import UNLABELLED, parse_cql, query_error
from .matching import END, START, Matcher, Matches
from .nodes import AnyOf, Arrow, Choice, Node, Not, Repeat, Test, Token, parts_of, walk
from .phrases import phrase_as_cql

MOST_CHARACTERS, MOST_DEPTH = 2000, 40
_TAGS = ("upos", "xpos", "feats")
# As word processors and the run's own cleaning have them.
_PLAIN_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_LOOKS_LIKE_CQL = re.compile(r'[\["]|^\s*_\s|[-=]>|<[-=]')


class Query:
    def __init__(self, text: str, index: Index) -> None:
        if not text.strip():
            raise QueryError('The query is empty. Give a word, a phrase, or CQL such as [lemma="tax"].')
        if len(text) > MOST_CHARACTERS:
            raise QueryError(f"The query has {len(text):,} characters. Give at most {MOST_CHARACTERS:,}.")
        text = standardized(text)
        self.text, self.index = text, index
        self.cql = text if is_cql(text) else phrase_as_cql(text, index.lexicons["word"])
        try:
            self.pattern = parse_cql(self.cql)
            is_too_deep = _depth(self.pattern) > MOST_DEPTH
        except RecursionError:
            is_too_deep = True
        if is_too_deep:
            raise QueryError(f"The query nests too deeply. Give at most {MOST_DEPTH} levels.")
        nodes = list(walk(self.pattern))
        # By test, the ids in its attribute's lexicon that pass. By arrow, and for `deprel`, the labels.
        self._values = {node: self._passing(node) for node in nodes if _is_of_types(node)}
        self._labels = {
            node: self._matching_labels(node)
            for node in nodes
            if isinstance(node, Arrow | Test) and not _is_of_types(node)
        }
        self._value_flags = cache(self._flags_of)
        self._shares: dict[Node, float] = {}
        tokens = [node for node in nodes if isinstance(node, Token)]
        self.labels = [t.label for t in tokens if t.label and not t.label.startswith(UNLABELLED)]

    def hits(self) -> Iterator[tuple[Segment, Matches, Ints]]:
        """For each segment, its matches in the selected documents, and the document of each."""
        selection = self.index.selection
        for segment in self.index.scan("search"):
            matches = Matcher(segment, self).find(self.pattern)
            if not len(matches):
                continue
            documents = self.index.documents_of(segment, matches[START])
            if selection is not None:
                rows = np.flatnonzero(selection[documents])
                matches, documents = matches.take(rows), documents[rows]
            yield segment, matches, documents

    def passes(self, test: Test, values: Ints) -> Flags:
        """Whether each of these ids in a lexicon passes."""
        passing = self._values[test]
        return values == int(passing[0]) if len(passing) == 1 else self._value_flags(test).take(values)

    def labels_of(self, node: Arrow | Test) -> frozenset[str]:
        return self._labels[node]

    def share(self, node: Node) -> float:
        """The share of the corpus's tokens that the index must go through to find it. 1 stands for all."""
        if node not in self._shares:
            self._shares[node] = min(self._estimated_share(node), 1)
        return self._shares[node]

    def _estimated_share(self, node: Node) -> float:
        match node:
            case Test() if _is_of_types(node):
                frequencies = self.index.lexicons[node.attribute].frequencies[self._values[node]]
                return int(frequencies.sum()) / max(self.index.token_count, 1)
            case AnyOf() | Choice():
                return sum(map(self.share, parts_of(node)))
            case Not() | Arrow(is_negated=True) | Repeat(least=0):
                return 1
        return min(map(self.share, parts_of(node)), default=1)

    def _flags_of(self, test: Test) -> Flags:
        flags = np.zeros(len(self.index.lexicons[test.attribute]), np.bool_)
        flags[self._values[test]] = True
        return flags

    def _passing(self, test: Node) -> Ints:
        assert isinstance(test, Test)
        lexicon = self.index.lexicons.get(test.attribute)
        if lexicon is None:
            raise self._unknown_attribute(test)
        with _patterns_checked(self.cql, test.at):
            if test.attribute not in _TAGS:
                return lexicon.matching(test.pattern, test.ignore_case)
            values = lexicon.strings.to_pylist()
            # One feature of `Number=Plur|Person=3` is enough.
            parts = [{value, *value.split("|")} if test.attribute == "feats" else {value} for value in values]
            known = sorted({part for each in parts for part in each})
            found = _among(known, test.pattern, test.ignore_case)
        if not found:
            listed = [name for name in known if "|" not in name]
            raise self._unknown(test.at, test.attribute, test.pattern, listed)
        return np.flatnonzero([not found.isdisjoint(each) for each in parts])

    def _matching_labels(self, node: Arrow | Test) -> frozenset[str]:
        if not self.index.has_trees:
            raise self._needs_parses(node.at)
        kind, pattern = (node.kind, node.label) if isinstance(node, Arrow) else ("deprel", node.pattern)
        known = [name for name in self.index.label_names(kind) if not name.endswith(INVERSE)]
        with _patterns_checked(self.cql, node.at):
            found = _among(known, pattern, isinstance(node, Test) and node.ignore_case)
        if found:
            is_inverse = isinstance(node, Arrow) and kind == "relation" and node.is_backward
            return frozenset(map(inverse, found)) if is_inverse else found
        if kind == "relation":
            known = [name for name in known if not name.startswith((NEGATED, PREPOSITION))]
            known += [f"{PREPOSITION}WORD", f"{NEGATED}RELATION"]
        raise self._unknown(node.at, "label" if kind == "deprel" else kind, pattern, known)

    def _unknown(self, at: int, what: str, pattern: str, known: list[str]) -> QueryError:
        return query_error(self.cql, at, f"The run has no {what} {pattern!r}. It has: {', '.join(known)}.")

    def _unknown_attribute(self, test: Test) -> QueryError:
        if test.attribute in ("lemma", *_TAGS):
            return self._needs_parses(test.at)
        known = [*self.index.lexicons, *["deprel"] * self.index.has_trees]
        return self._unknown(test.at, "attribute", test.attribute, known)

    def _needs_parses(self, at: int) -> QueryError:
        problem = (
            "The run has no parses, so it has only words. Give its `wordkiln run` again with --until parse."
        )
        return query_error(self.cql, at, problem)


def standardized(text: str) -> str:
    """With its accents and quotation marks as the corpus has them."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode()).translate(_PLAIN_QUOTES)


def is_cql(text: str) -> bool:
    return _LOOKS_LIKE_CQL.search(text) is not None


def extents(matches: Matches) -> tuple[Ints, Ints]:
    """The first token of each match and the one after its last, with those that its arrows lead to."""
    starts, ends = matches[START], matches[END]
    for label in matches.labels:
        is_bound = matches[label] >= 0
        starts = np.where(is_bound, np.minimum(starts, matches[label]), starts)
        ends = np.maximum(ends, matches[label] + 1)
    return starts, ends


def _is_of_types(node: Node) -> bool:
    return isinstance(node, Test) and node.attribute != "deprel"


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, parts_of(node)), default=0)


def _among(names: list[str], pattern: str, ignore_case: bool) -> frozenset[str]:
    # A tag such as `PRP$` or `.` is meant as it is written.
    if pattern in names and not ignore_case:
        return frozenset([pattern])
    return frozenset(names[at] for at in matching(pa.array(names, pa.string()), pattern, ignore_case))


@contextmanager
def _patterns_checked(query: str, at: int) -> Iterator[None]:
    try:
        yield
    except pa.ArrowInvalid as error:
        raise query_error(query, at, f"{error}. Put \\ before a sign that is meant as it is.") from None
