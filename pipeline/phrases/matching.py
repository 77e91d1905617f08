"""Finds a run's phrases in its sentences: in any case, from the left, and the longest of those that fit."""

from collections.abc import Iterator
from itertools import count, repeat

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Ints
from wordkiln.formats.shards import Strings, Tokens
from wordkiln.normalization import WordRule

from ..joining import Spans

_NONE = -1


class PhraseList:
    """A trie in arrays. A word's number is also its node, and an edge's key packs a node and a word."""

    def __init__(self, table: pa.Table, rule: WordRule) -> None:
        """`table` has each `phrase` in lower case, and the `tokens` that it, or its plural, is cut into."""
        self._rule, self._phrases = rule, table["phrase"].to_pylist()
        tokens = table["tokens"].combine_chunks()
        words, starts = Strings.from_arrow(tokens.flatten()), tokens.offsets.to_numpy()
        self._word_numbers = dict(zip(words.table, count()))
        self._sizes = np.diff(starts)
        # For each step down, the sorted keys of its edges, and the phrase that ends at each.
        self._levels: list[tuple[Ints, Ints]] = []
        phrases, nodes = np.arange(len(table)), words.ids[starts[:-1]]
        # The extra last element answers for a word that is in no phrase.
        self._may_open = np.bincount(nodes, minlength=len(words.table) + 1) > 0
        for depth in range(1, self._sizes.max(initial=1)):
            goes_on = self._sizes[phrases] > depth
            phrases, nodes = phrases[goes_on], nodes[goes_on]
            keys, nodes = np.unique(
                self._keys(nodes, words.ids[starts[phrases] + depth]), return_inverse=True
            )
            ending, ends_here = np.full(len(keys), _NONE), self._sizes[phrases] == depth + 1
            ending[nodes[ends_here]] = phrases[ends_here]
            self._levels.append((keys, ending))

    def find(self, forms: Tokens, lemmas: Tokens | None = None) -> Spans:
        """With `lemmas`, "neural networks" is the phrase "neural network", if there is one."""
        sizes = np.append(self._sizes, 0)
        phrases = self._longest(forms)
        is_by_lemma = np.zeros(len(forms), np.bool_)
        if lemmas is not None:
            by_lemma = self._longest(lemmas)
            is_by_lemma = sizes[by_lemma] >= sizes[phrases]
            phrases = np.where(is_by_lemma, by_lemma, phrases)
        firsts = np.flatnonzero(phrases != _NONE)
        firsts = firsts[_without_overlaps(firsts, firsts + sizes[phrases[firsts]])]
        phrases = phrases[firsts]
        ends = firsts + sizes[phrases]
        if not self._rule.keep_case:
            distinct, ids = np.unique(phrases, return_inverse=True)
            return Spans(firsts, ends, Strings([self._phrases[at] for at in distinct.tolist()], ids))
        written = forms.forms.to_list()
        lemmatized = written if lemmas is None else lemmas.forms.to_list()
        words = [
            self._as_written(
                self._phrases[phrase], (lemmatized if is_by_lemma[first] else written)[first:end]
            )
            for phrase, first, end in zip(phrases.tolist(), firsts.tolist(), ends.tolist(), strict=True)
        ]
        return Spans(firsts, ends, Strings.of(words))

    def every_use(self, tokens: Tokens) -> tuple[Ints, Ints]:
        """The first token and the row in the table of each, even of one that is inside a longer phrase."""
        nothing = np.zeros(0, np.int64)
        firsts, rows = zip((nothing, nothing), *self._uses_by_size(tokens), strict=True)
        return np.concatenate(firsts), np.concatenate(rows)

    def _longest(self, tokens: Tokens) -> Ints:
        """For each token, the longest phrase that starts at it."""
        longest = np.full(len(tokens), _NONE)
        for firsts, rows in self._uses_by_size(tokens):
            longest[firsts] = rows
        return longest

    def _uses_by_size(self, tokens: Tokens) -> Iterator[tuple[Ints, Ints]]:
        table = list(map(self._rule.lower, tokens.forms.table))
        numbers = np.fromiter(map(self._word_numbers.get, table, repeat(_NONE)), np.int64, len(table))
        words = numbers.take(tokens.forms.ids)
        # What may go on with a phrase: no sentence's first word does, nor what follows the last.
        followers = np.append(words, _NONE)
        followers[tokens.starts] = _NONE
        firsts = np.flatnonzero(self._may_open[words] & (followers[1:] != _NONE))
        nodes = words[firsts]
        for depth, (keys, ending) in enumerate(self._levels, 1):
            wanted = self._keys(nodes, followers[firsts + depth])
            nodes = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            is_edge = keys[nodes] == wanted
            firsts, nodes = firsts[is_edge], nodes[is_edge]
            is_whole = ending[nodes] != _NONE
            yield firsts[is_whole], ending[nodes[is_whole]]

    def _as_written(self, phrase: str, tokens: list[str]) -> str:
        """With the tokens' capitals: "Moore", "'s" and "laws" give "Moore's law"."""
        words = phrase.split(" ")
        if len(words) != len(tokens):
            letters = iter("".join(tokens).replace(" ", ""))
            tokens = ["".join(next(letters, "") for _ in word) for word in words]
        return " ".join(map(self._with_capitals_of, tokens, words))

    def _with_capitals_of(self, token: str, word: str) -> str:
        lower = self._rule.lower(token)
        if lower == word:
            return token
        shared = max(size for size in range(len(word) + 1) if lower.startswith(word[:size]))
        return token[:shared] + (word[shared:].upper() if token.isupper() else word[shared:])

    def _keys(self, nodes: Ints, words: Ints) -> Ints:
        return nodes.astype(np.int64) * (len(self._word_numbers) + 1) + (words + 1)


def _without_overlaps(firsts: Ints, ends: Ints) -> Ints:
    """The numbers of the spans that are left if each, from the left, puts out those that start inside it."""
    kept, reach = [], 0
    for number, (first, end) in enumerate(zip(firsts.tolist(), ends.tolist(), strict=True)):
        if first >= reach:
            kept.append(number)
            reach = end
    return np.array(kept, np.int64)
