"""WordNet's words as spellings and as candidates, and a new term's parts among them."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from rapidfuzz import distance, process
from scipy.sparse import csr_array

from wordkiln.arrays import Ints

from ....lexicon_forms import FormIndex, WordForms
from ....vectors import UNKNOWN
from ...candidates import Candidates

_JOINERS = re.compile("[_-]+")
_SHORTEST_PIECE = 3
_LOOK_ALIKES = 40
# In the others, as in Portuguese, a term's head comes first.
_HEAD_LAST_LANGUAGES = ("en", "da", "fi", "is", "ja", "nb", "nl", "nn", "sv", "zh")


def tokens_of(term: str) -> list[str]:
    return [token for token in _JOINERS.split(term) if token] or [term]


class Vocabulary:
    def __init__(self, words: list[str], forms: WordForms, candidates: Candidates) -> None:
        self.words, self._forms = words, forms
        self.numbers = {word: number for number, word in enumerate(words)}
        self.candidate_forms = FormIndex(forms, candidates.words)
        self.candidate_of_word = candidates.numbers(words)
        known = np.flatnonzero(self.candidate_of_word != UNKNOWN)[::-1]
        self.word_of_candidate = np.full(len(candidates), UNKNOWN)
        self.word_of_candidate[self.candidate_of_word[known]] = known

        # For the words that are no candidates: the candidates among their parts, and their head.
        lacking = np.flatnonzero(self.candidate_of_word == UNKNOWN)
        tokens = [self.head_first(words[number]) for number in lacking]
        owners = np.repeat(lacking, list(map(len, tokens)))
        parts = np.array([self.numbers.get(token, UNKNOWN) for each in tokens for token in each], np.int64)
        parts = np.where(parts == UNKNOWN, UNKNOWN, self.candidate_of_word[parts])
        owners, parts = owners[parts != UNKNOWN], parts[parts != UNKNOWN]
        entries = np.ones(len(parts), np.float32), (owners.astype(np.int32), parts.astype(np.int32))
        self.parts = csr_array(entries, shape=(len(words), len(candidates)))
        self.head_of_word = self.candidate_of_word.copy()
        self.head_of_word[owners[::-1]] = parts[::-1]

        self._spellings = np.array(words, object)
        self._by_start, self._by_end = _Sorted(words), _Sorted([word[::-1] for word in words])

    def head_first(self, term: str) -> list[str]:
        tokens = tokens_of(term)
        return tokens[::-1] if self._forms.lang in _HEAD_LAST_LANGUAGES else tokens

    def number_of_base(self, word: str) -> int:
        return next((self.numbers[base] for base in self._forms.bases(word) if base in self.numbers), UNKNOWN)

    def ending(self, term: str) -> str:
        """The longest word that it ends with, such as `boat` for `sailboat` or `oak` for `live_oak`."""
        is_joined = len(tokens_of(term)) > 1
        for start in range(1, len(term) - _SHORTEST_PIECE + 1):
            if term[start - 1] in "_-" if is_joined else start > 1:
                for base in self._forms.bases(term[start:]) if is_joined else [term[start:]]:
                    if base in self.numbers:
                        return base
        return ""

    def opening(self, term: str) -> str:
        """The longest word that it starts with, such as `blog` for `blogger` or `bake` for `baking`."""
        is_joined = len(tokens_of(term)) > 1
        for end in range(len(term) - 1, _SHORTEST_PIECE - 1, -1):
            if not is_joined or term[end] in "_-":
                for piece in [term[:end]] if is_joined else [term[:end], term[:end] + "e"]:
                    if piece in self.numbers and piece != term:
                        return piece
        return ""

    def ending_alike(self, terms: Sequence[str]) -> tuple[Ints, Ints]:
        """For each term, the words that share most of its ending, and how many letters each shares."""
        return self._by_end.around([term[::-1] for term in terms])

    def shared_endings(self, terms: Sequence[str], words: Ints) -> Ints:
        """How many last letters each term shares with each word in its row."""
        repeated = np.repeat(np.array(terms, object), words.shape[1])
        shared = process.cpdist(repeated, self._spellings[words.ravel()], scorer=distance.Postfix.similarity)
        return shared.reshape(words.shape).astype(np.int64)

    def opening_alike(self, terms: Sequence[str]) -> tuple[Ints, Ints]:
        return self._by_start.around(terms)


class _Sorted:
    def __init__(self, words: list[str]) -> None:
        self._order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
        self._words = [words[number] for number in self._order]
        self._array = np.array(self._words, object)

    def around(self, terms: Sequence[str]) -> tuple[Ints, Ints]:
        middles = np.array([bisect_left(self._words, term) for term in terms])
        places = (middles[:, None] + np.arange(-_LOOK_ALIKES, _LOOK_ALIKES)) % len(self._words)
        repeated = np.repeat(np.array(terms, object), places.shape[1])
        shared = process.cpdist(repeated, self._array[places.ravel()], scorer=distance.Prefix.similarity)
        shared = shared.reshape(places.shape).astype(np.int64)
        # A word that WordNet never had is not part of any of its compounds.
        shared[shared == np.array(list(map(len, terms)))[:, None]] = 0
        return self._order[places], shared
