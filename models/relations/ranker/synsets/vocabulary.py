"""WordNet's words as spellings and as candidates, and a new term's parts among them."""

import re

import numpy as np

from ....vectors import UNKNOWN
from ....wordnet.forms import FormIndex
from ....wordnet.matrices import pair_matrix
from ....wordnet.synsets import Wordnet
from ...candidates import Candidates
from ..spelling import Spellings

_JOINERS = re.compile("[_-]+")
_SHORTEST_PIECE = 3
# In the others, as in Portuguese, a term's head comes first.
_HEAD_LAST_LANGUAGES = ("en", "da", "fi", "is", "ja", "nb", "nl", "nn", "sv", "zh")


def tokens_of(term: str) -> list[str]:
    return [token for token in _JOINERS.split(term) if token] or [term]


class Vocabulary:
    def __init__(self, wordnet: Wordnet, candidates: Candidates) -> None:
        words, self._forms = wordnet.words, wordnet.forms
        self.words, self.spellings = words, Spellings(words)
        self.numbers = self.spellings.numbers
        self.candidate_forms = FormIndex(wordnet.forms, candidates.words)
        self.candidate_of_word = candidates.numbers(words)
        # Backwards, here and for the heads, so that the first of several is assigned last and stays.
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
        self.parts = pair_matrix(owners, parts, (len(words), len(candidates)), 1)
        self.head_of_word = self.candidate_of_word.copy()
        self.head_of_word[owners[::-1]] = parts[::-1]

    def head_first(self, term: str) -> list[str]:
        tokens = tokens_of(term)
        return tokens[::-1] if self._forms.lang in _HEAD_LAST_LANGUAGES else tokens

    def head(self, term: str) -> str:
        """The longest word that the term is built on, such as `live_oak` for `dwarf_live_oak`."""
        if "_of_" in term:
            first_part = term.partition("_of_")[0]
            return first_part if first_part in self.numbers else self.ending(first_part)
        is_head_first = self._forms.lang not in _HEAD_LAST_LANGUAGES and len(tokens_of(term)) > 1
        return self.opening(term) if is_head_first else self.ending(term)

    def ending(self, term: str) -> str:
        """The longest word that it ends with, such as `boat` for `sailboat` or `oak` for `live_oak`."""
        starts = range(1, len(term) - _SHORTEST_PIECE + 1)
        if len(tokens_of(term)) > 1:
            tails = (term[start:] for start in starts if term[start - 1] in "_-")
            pieces = (base for tail in tails for base in self._forms.bases(tail))
        else:
            # One letter before a word is no prefix.
            pieces = (term[start:] for start in starts[1:])
        return next((piece for piece in pieces if piece in self.numbers), "")

    def opening(self, term: str) -> str:
        """The longest word that it starts with, such as `blog` for `blogger` or `bake` for `baking`."""
        ends = range(len(term) - 1, _SHORTEST_PIECE - 1, -1)
        if len(tokens_of(term)) > 1:
            pieces = (term[:end] for end in ends if term[end] in "_-")
        else:
            pieces = (term[:end] + dropped for end in ends for dropped in ("", "e"))
        return next((piece for piece in pieces if piece in self.numbers and piece != term), "")
