"""Finds where an attribute ruler's rules for several tokens may apply, as in "let's" and "there is"."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.matcher import Matcher
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc
from spacy.vocab import Vocab

from wordkiln.arrays import Flags, Ints

from .rules import SPELLINGS
from .weights import UnsupportedArchitecture

# No component changes these, so they can be tested before the rules have run.
_SETTLED = {*SPELLINGS, "DEP"}


class Idioms:
    """A role is one token of one such rule's pattern, and has a number."""

    def __init__(self, vocab: Vocab, rulers: list[AttributeRuler]) -> None:
        self._matcher = Matcher(vocab)
        self._roles_of_patterns: list[range] = []
        rules: list[Any] = [rule for ruler in rulers for rule in ruler.patterns]
        for pattern in (pattern for rule in rules for pattern in rule["patterns"] if len(pattern) > 1):
            roles = range(len(self._matcher), len(self._matcher) + len(pattern))
            self._roles_of_patterns.append(roles)
            for role, token in zip(roles, pattern, strict=True):
                if "OP" in map(str.upper, token):
                    raise UnsupportedArchitecture("its attribute ruler has a pattern of varying length")
                settled = {name: wanted for name, wanted in token.items() if name.upper() in _SETTLED}
                self._matcher.add(str(role), [[settled]])

    def roles(self, document: Doc) -> list[frozenset[int]]:
        """Those that each token may play."""
        roles = [frozenset[int]()] * len(document)
        if self._roles_of_patterns:
            for key, token, _ in self._matcher(document):
                roles[token] |= {int(document.vocab.strings[key])}
        return roles

    def spans(
        self, roles_of_kinds: Sequence[frozenset[int]], kind_of_token: Ints, is_first: Flags
    ) -> list[list[int]]:
        """The start and end of each run of tokens that a pattern may match. Runs that overlap are joined."""
        may_play = np.zeros((len(self._matcher), len(roles_of_kinds)), np.bool_)
        for kind, roles in enumerate(roles_of_kinds):
            if roles:
                may_play[list(roles), kind] = True
        players = np.flatnonzero(may_play.sum(axis=0).take(kind_of_token))
        joins_next = np.zeros(len(kind_of_token), np.int8)
        for first_role, *later_roles in self._roles_of_patterns:
            starts = players[players + len(later_roles) < len(kind_of_token)]
            starts = starts[may_play[first_role, kind_of_token[starts]]]
            for offset, role in enumerate(later_roles, 1):
                starts = starts[may_play[role, kind_of_token[starts + offset]] & ~is_first[starts + offset]]
            for offset in range(len(later_roles)):
                joins_next[starts + offset] = 1
        firsts_and_lasts = np.flatnonzero(np.diff(joins_next, prepend=0)).reshape(-1, 2)
        spans: list[list[int]] = (firsts_and_lasts + np.array([0, 1])).tolist()
        return spans
