"""What recipes are made of: the arcs of a shard's trees, and the triples that they become."""

from collections.abc import Callable
from itertools import filterfalse
from typing import NamedTuple, Self

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.formats.shards import Strings, Trees
from wordkiln.normalization import is_punctuation

from ..inputs.treebank import SPLIT_LABEL

INVERSE = "I"
NO_HEAD = -1


class Triples(NamedTuple):
    """Token `words[i]` has the context `relations[i]` + `_` + token `others[i]`."""

    words: Ints
    relations: Strings
    others: Ints


class Arcs(NamedTuple):
    """For each token: its head's position in the shard or `NO_HEAD`, and the arc's label."""

    heads: Ints
    labels: Strings

    def only(self, is_wanted: Callable[[str], object]) -> Self:
        """The arcs whose label passes the test."""
        return self._replace(heads=np.where(self.labels.flags(is_wanted), self.heads, NO_HEAD))

    def one_way(self) -> Triples:
        """Each dependent has its head as a context."""
        dependents = np.flatnonzero(self.heads != NO_HEAD)
        return Triples(
            words=dependents, relations=self.labels.take(dependents), others=self.heads[dependents]
        )

    def both_ways(self) -> Triples:
        """Each head has its dependent as a context, and the dependent has it under the inverse relation."""
        dependents, labels, heads = self.one_way()
        inverses = [label + INVERSE for label in labels.table]
        return Triples(
            words=_interleave(heads, dependents),
            relations=Strings(
                labels.table + inverses, _interleave(labels.ids, labels.ids + len(labels.table))
            ),
            others=_interleave(dependents, heads),
        )


def content_arcs(trees: Trees) -> Arcs:
    """The arcs that touch no punctuation, with their labels in lower case."""
    tokens = trees.tokens
    labels = Strings([label.lower() for label in trees.labels.table], trees.labels.ids)
    heads = trees.head_places(NO_HEAD)
    heads[labels.is_one_of(SPLIT_LABEL)] = NO_HEAD
    marks = filter(is_punctuation, filterfalse(str.isalnum, tokens.forms.table))
    punctuation = tokens.forms.is_one_of(*marks) | labels.is_one_of("punct", "pu")
    heads[punctuation | punctuation[heads]] = NO_HEAD
    return Arcs(heads, labels)


def _interleave(even: Ints, odd: Ints) -> Ints:
    return np.column_stack([even, odd]).ravel()
