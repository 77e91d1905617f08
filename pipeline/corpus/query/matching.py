"""Finds a pattern's matches in one segment, all at once.

It starts from the pattern's rarest token, and extends the matches from there in both directions. Every
distinct way in which a pattern matches is a match, so matches may overlap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Protocol, Self

import numpy as np

from wordkiln.arrays import Flags, Ints
from wordkiln.errors import QueryError

from ...grammar.names import inverse
from ..index.segment import Segment
from .nodes import (
    All,
    AnyOf,
    Arrow,
    Choice,
    Condition,
    Node,
    Not,
    Pattern,
    Repeat,
    Series,
    Test,
    Token,
    may_be_empty,
    walk,
)

# A match runs from its start up to its end. No label can have these names.
START, END = "<", ">"
# For a label within a part of the pattern that a match has left out.
UNBOUND = -1
# In a segment, of a few million tokens. It bounds the memory that a query takes.
MOST_MATCHES = 16_000_000


@dataclass(frozen=True)
class Matches:
    """Each column has an item for each match: its `START`, its `END`, and each labelled token's place."""

    columns: dict[str, Ints]

    def __len__(self) -> int:
        return len(self.columns[START])

    def __getitem__(self, name: str) -> Ints:
        return self.columns[name] if name in self.columns else np.full(len(self), UNBOUND, np.int32)

    @property
    def labels(self) -> list[str]:
        return [name for name in self.columns if name not in (START, END)]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        _require_few(sum(map(len, parts)))
        names = dict.fromkeys(name for part in parts for name in part.columns)
        return cls({name: np.concatenate([part[name] for part in parts]) for name in names})

    def take(self, rows: Ints) -> Self:
        return type(self)({name: column.take(rows) for name, column in self.columns.items()})

    def distinct(self) -> Self:
        """Each once, in the order of the text."""
        spans = self[START].astype(np.int64) << 32 | self[END]
        if self.labels:
            ordered = self.take(np.lexsort([*(self[label] for label in self.labels), spans]))
        else:
            spans.sort()
            ordered = type(self)({START: (spans >> 32).astype(np.int32), END: spans.astype(np.int32)})
        differences = [np.diff(column, prepend=UNBOUND - 1) != 0 for column in ordered.columns.values()]
        return ordered.take(np.flatnonzero(np.logical_or.reduce(differences)))


class Lookup(Protocol):
    """What a query's regular expressions match in the index."""

    def passes(self, test: Test, values: Ints) -> Flags: ...

    def labels_of(self, node: Arrow | Test) -> frozenset[str]: ...

    def share(self, node: Node) -> float: ...


class Matcher:
    def __init__(self, segment: Segment, lookup: Lookup) -> None:
        self._segment, self._lookup = segment, lookup
        self._is_ambiguous = False

    def find(self, pattern: Pattern) -> Matches:
        """Those of at least one token, in no particular order."""
        # With two parts of varying length, as in `[]? []?`, there may be several ways to the same match.
        varying = [node for node in walk(pattern) if isinstance(node, Repeat) and node.least != node.most]
        repeated = [part for node in walk(pattern) if isinstance(node, Repeat) for part in walk(node)]
        self._is_ambiguous = (
            len(varying) > 1
            or any(isinstance(node, Choice) for node in walk(pattern))
            or any(isinstance(node, Arrow) for node in repeated)
        )
        matches = self._seed(pattern)
        return matches.take(np.flatnonzero(matches[END] > matches[START])) if varying else matches

    def _seed(self, pattern: Pattern) -> Matches:
        match pattern:
            case Token():
                tokens = self._candidates(pattern)
                return self._bound(pattern, Matches({START: tokens, END: tokens + 1}), tokens)
            case Choice(options):
                return self._united(list(map(self._seed, options)))
            case Series(items) if not may_be_empty(pattern):
                anchors = [at for at, item in enumerate(items) if not may_be_empty(item)]
                at = min(anchors, key=lambda at: self._lookup.share(items[at]))
                matches = self._extend(Series(items[at + 1 :]), self._seed(items[at]), END)
                return self._extend(Series(items[:at]), matches, START)
            case Repeat(item, least, most) if least and not may_be_empty(item):
                return self._extend(Repeat(item, least - 1, most and most - 1), self._seed(item), END)
        everywhere = np.arange(len(self._segment), dtype=np.int32)
        return self._extend(pattern, Matches({START: everywhere, END: everywhere}), END)

    def _extend(self, pattern: Pattern, matches: Matches, side: str) -> Matches:
        """The matches that the pattern can lengthen at their `START` or their `END`, lengthened."""
        if not len(matches):
            return matches
        match pattern:
            case Token():
                is_empty = matches[START] == matches[END]
                matches = matches.take(np.flatnonzero(is_empty | ~self._segment.is_boundary(matches[side])))
                tokens = matches[END] if side == END else matches[START] - 1
                return self._bound(
                    pattern, Matches(matches.columns | {side: tokens + (side == END)}), tokens, side
                )
            case Choice(options):
                return self._united([self._extend(option, matches, side) for option in options])
            case Series(items):
                for item in items if side == END else reversed(items):
                    matches = self._extend(item, matches, side)
                return matches
        return self._repeated(pattern, matches, side)

    def _repeated(self, pattern: Repeat, matches: Matches, side: str) -> Matches:
        # Repeats of nothing add nothing, so they count as had.
        least = 0 if may_be_empty(pattern.item) else pattern.least
        found = [matches.take(np.arange(0)) if least else matches]
        for times in count(1):
            if not len(matches) or (pattern.most is not None and times > pattern.most):
                break
            before = (
                Matches(matches.columns | {"before": matches[side]}) if may_be_empty(pattern.item) else None
            )
            matches = self._extend(pattern.item, before or matches, side)
            if before:
                is_longer = matches[side] != matches.columns.pop("before")
                matches = matches.take(np.flatnonzero(is_longer)).distinct()
            if times >= least:
                found.append(matches)
                _require_few(sum(map(len, found)))
        return self._united(found)

    def _united(self, parts: list[Matches]) -> Matches:
        matches = Matches.joined(parts)
        return matches.distinct() if self._is_ambiguous else matches

    def _bound(self, token: Token, matches: Matches, tokens: Ints, side: str = END) -> Matches:
        """The matches whose token fits, once for each way in which its arrows do, with the labels set."""
        rows, places = self._fits(token, tokens)
        kept = matches.take(rows).columns
        if side == START:
            # A label that is repeated stands for its last token.
            places = {label: np.maximum(own, kept.get(label, UNBOUND)) for label, own in places.items()}
        return Matches(kept | places)

    def _fits(self, token: Token, tokens: Ints) -> tuple[Ints, dict[str, Ints]]:
        rows: Ints = np.flatnonzero(self._holds(token.condition, tokens))
        places = {token.label: tokens[rows]} if token.label else {}
        for at, arrow in enumerate(token.arrows):
            sources, targets = self._follow(arrow, tokens[rows])
            fitting, further = self._fits(arrow.target, targets)
            kept = sources[fitting]
            if arrow.is_negated:
                kept, further = np.flatnonzero(np.bincount(kept, minlength=len(rows)) == 0), {}
            else:
                # Two arrows of one kind do not lead to the same token.
                is_new = np.ones(len(kept), np.bool_)
                for earlier in token.arrows[:at]:
                    if earlier.kind == arrow.kind and earlier.target.label in places:
                        is_new &= places[earlier.target.label][kept] != targets[fitting]
                kept, further = kept[is_new], {label: own[is_new] for label, own in further.items()}
            _require_few(len(kept))
            rows, places = rows[kept], {label: own[kept] for label, own in places.items()} | further
        return rows, places

    def _follow(self, arrow: Arrow, tokens: Ints, against: bool = False) -> tuple[Ints, Ints]:
        """For each arc of the arrow's kind from these tokens: its token's row, and its other end."""
        labels = self._lookup.labels_of(arrow)
        if arrow.kind == "deprel":
            step = self._segment.heads if arrow.is_backward != against else self._segment.dependents
            return step(tokens, self._label_flags("deprel", labels))
        rows, names, others = self._segment.relations(tokens)
        is_wanted = self._label_flags("relation", frozenset(map(inverse, labels)) if against else labels)[
            names
        ]
        rows, others = rows[is_wanted], others[is_wanted]
        # Two tokens may have several relations, which lie side by side.
        is_new = (np.diff(rows, prepend=-1) != 0) | (np.diff(others, prepend=-1) != 0)
        return rows[is_new], others[is_new]

    def _candidates(self, token: Token) -> Ints:
        """All the tokens that fit, and perhaps others: by its own condition, or by that of a rarer target."""
        share = self._lookup.share
        arrows = [arrow for arrow in token.arrows if share(arrow) < share(token.condition)]
        if arrows:
            rarest = min(arrows, key=share)
            sources = np.sort(self._follow(rarest, self._candidates(rarest.target), against=True)[1])
            return np.asarray(sources[np.diff(sources, prepend=-1) != 0], np.int32)
        if share(token.condition) >= 1:
            return np.arange(len(self._segment), dtype=np.int32)
        return self._segment.tokens_of(np.flatnonzero(self._possible_types(token.condition)))

    def _possible_types(self, condition: Condition) -> Flags:
        """For a condition whose share is under 1, whether each type's tokens may meet it."""
        match condition:
            case All(conditions):
                return self._possible_types(min(conditions, key=self._lookup.share))
            case AnyOf(conditions):
                return np.asarray(np.logical_or.reduce(list(map(self._possible_types, conditions))))
        assert isinstance(condition, Test)
        return self._lookup.passes(condition, self._segment.of_types(condition.attribute))

    def _holds(self, condition: Condition, tokens: Ints) -> Flags:
        match condition:
            case Test(attribute="deprel"):
                flags = self._label_flags("deprel", self._lookup.labels_of(condition))
                return flags.take(self._segment.values("deprel", tokens))
            case Test():
                return self._lookup.passes(condition, self._segment.values(condition.attribute, tokens))
            case Not(inner):
                return ~self._holds(inner, tokens)
            case AnyOf(conditions):
                return np.asarray(np.logical_or.reduce([self._holds(each, tokens) for each in conditions]))
        flags = np.ones(len(tokens), np.bool_)
        for each in condition.conditions:
            flags &= self._holds(each, tokens)
        return flags

    def _label_flags(self, kind: str, labels: frozenset[str]) -> Flags:
        names = self._segment.label_names(kind)
        return np.fromiter(map(labels.__contains__, names), np.bool_, len(names))


def _require_few(matches: int) -> None:
    if matches > MOST_MATCHES:
        raise QueryError(
            f"The query matches in over {MOST_MATCHES:,} ways within a few million tokens, the limit. "
            "Give one of its tokens a word or a lemma, or shorten its gaps."
        )
