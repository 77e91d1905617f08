"""Punkt's unsupervised learning (Kiss and Strunk 2006).

The results are those of NLTK's `PunktTrainer`, which is slow to import. Each step here is done once for each
distinct token or pair of tokens, and not for each occurrence.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import compress, pairwise

import regex

from . import sentence_ends as ends
from .sentence_ends import INITIAL, NUMBER, TOKEN, type_of

# The least scores for each list.
_ABBREVIATION, _COLLOCATION, _SENTENCE_STARTER = 0.3, 7.88, 30
# A word that is rarer than this is judged by what follows it.
_RARE = 5
_LETTERS = regex.compile(r"[^\W\d]+")
# Where a token stands in its sentence, as the bits that it sets if it is in upper and in lower case.
_Place = tuple[int, int]
_FIRST = ends.UPPER_FIRST, ends.LOWER_FIRST
_INSIDE = ends.UPPER_INSIDE, ends.LOWER_INSIDE
_UNSURE = ends.UPPER_UNSURE, ends.LOWER_UNSURE


@dataclass
class Parameters:
    """By NLTK's names. Words are in lower case, and without a last period."""

    abbrev_types: set[str]
    # Pairs of words with a period between them that ends no sentence.
    collocations: set[tuple[str, ...]]
    sent_starters: set[str]
    # By word, the places and cases in which it was seen.
    ortho_context: defaultdict[str, int]


def train(paragraphs: Iterable[str]) -> Parameters:
    return _Trainer(list(map(_Tokenizer(), paragraphs))).parameters()


class _Tokenizer:
    def __init__(self) -> None:
        self._tokens_of_piece = cache(TOKEN.findall)

    def __call__(self, paragraph: str) -> list[str]:
        pieces = paragraph.split()
        # No other token reaches over a space.
        if ". . ." in paragraph:
            return TOKEN.findall(" ".join(pieces))
        tokens = []
        for piece in pieces:
            if piece.isalpha():
                tokens.append(piece)
            else:
                tokens += self._tokens_of_piece(piece)
        return tokens


class _Trainer:
    """A token's type is its lower case, with any period. All numbers have one type."""

    def __init__(self, paragraphs: list[list[str]]) -> None:
        self._paragraphs = paragraphs
        self._tokens = [token for paragraph in paragraphs for token in paragraph]
        self._token_counts = Counter(self._tokens)
        self._types = {token: type_of(token, without_period=False) for token in self._token_counts}
        self._type_counts: Counter[str] = Counter()
        for token, count in self._token_counts.items():
            self._type_counts[self._types[token]] += count
        self._dotted = {token for token in self._token_counts if token[-1] == "."}
        self._abbreviations = self._frequent_abbreviations()
        # The tokens that end a sentence, judged by themselves, and those of them that may not after all.
        self._final = {token for token in self._dotted if ends.looks_final(token, self._abbreviations)}
        self._doubtful = {
            each for each in self._final if self._types[each] == NUMBER or INITIAL.fullmatch(each)
        }
        self._final |= {"?", "!"}
        # A type without the period that ends a sentence.
        self._words = self._types | {token: type_of(token, without_period=True) for token in self._final}

    def parameters(self) -> Parameters:
        orthography, rare = self._orthography(), set()
        openers: Counter[str] = Counter()
        across_periods: Counter[tuple[str, str]] = Counter()
        has_final_period = map((self._final & self._dotted).__contains__, self._tokens)
        for (token, following), count in Counter(compress(pairwise(self._tokens), has_final_period)).items():
            if self._is_rare_abbreviation(token, following, orthography):
                rare.add(self._words[token])
            if token not in self._doubtful:
                if _LETTERS.fullmatch(following):
                    openers[self._types[following]] += count
            elif _LETTERS.search(self._types[following]):
                across_periods[self._words[token], self._words[following]] += count
        sentences = sum(self._token_counts[token] for token in self._final)
        starters = {
            word
            for word, count in openers.items()
            if self._association(sentences, self._frequency(word), count) >= _SENTENCE_STARTER
        }
        collocations: set[tuple[str, ...]] = {
            (first, second)
            for (first, second), count in across_periods.items()
            if second not in starters
            and 1 < count <= min(self._frequency(first), self._frequency(second))
            and self._association(self._frequency(first), self._frequency(second), count) >= _COLLOCATION
        }
        return Parameters(self._abbreviations | rare, collocations, starters, orthography)

    def _frequent_abbreviations(self) -> set[str]:
        """Words that are short, have periods inside, and hardly ever come without one after them."""
        periods, found = sum(self._token_counts[token] for token in self._dotted), set()
        for dotted in {self._types[token] for token in self._dotted}:
            if dotted == NUMBER or not _LETTERS.search(dotted):
                continue
            word, usual_share = dotted[:-1], periods / len(self._tokens)
            with_period, without = self._type_counts[dotted], self._type_counts[word]
            by_chance = with_period * math.log(usual_share + 1e-8)
            by_chance += without * math.log(1.0 - usual_share + 1e-8)
            by_rule = with_period * math.log(0.99) + without * math.log(1.0 - 0.99)
            letters = len(word) - word.count(".")
            score = -2.0 * (by_chance - by_rule) * math.exp(-letters) * dotted.count(".")
            if score * math.pow(letters, -without) >= _ABBREVIATION:
                found.add(word)
        return found

    def _orthography(self) -> defaultdict[str, int]:
        place_after = dict.fromkeys(self._token_counts, _INSIDE) | dict.fromkeys(self._dotted, _UNSURE)
        place_after |= dict.fromkeys(self._final - self._doubtful, _FIRST)
        seen: set[tuple[str, _Place]] = set()
        # The sample may begin inside a sentence.
        opening = _UNSURE if any(self._paragraphs[:1]) else _FIRST
        for tokens in self._paragraphs:
            places = [opening, *map(place_after.__getitem__, tokens)]
            opening = _UNSURE if places.pop() == _UNSURE else _FIRST
            seen.update(zip(tokens, places, strict=True))
        orthography: defaultdict[str, int] = defaultdict(int)
        for token, (if_upper, if_lower) in seen:
            if token[0].islower():
                orthography[self._words[token]] |= if_lower
            elif token[0].isupper():
                orthography[self._words[token]] |= if_upper
        return orthography

    def _is_rare_abbreviation(self, token: str, following: str, orthography: dict[str, int]) -> bool:
        word = self._words[token]
        # NLTK drops a letter here, where it surely meant to add the period.
        if self._type_counts[word] + self._type_counts[word[:-1]] >= _RARE:
            return False
        seen = orthography.get(self._words[following], 0)
        is_capitalized_only_first = bool(seen & ends.UPPER_FIRST) and not seen & ends.UPPER_INSIDE
        return following[0] in ",:;" or (following[0].islower() and is_capitalized_only_first)

    def _frequency(self, word: str) -> int:
        return self._type_counts[word] + self._type_counts[f"{word}."]

    def _association(self, first: int, second: int, both: int) -> float:
        """Dunning's log-likelihood ratio for two events with these counts, or 0 if they avoid each other."""
        total = len(self._tokens)
        if total / first <= second / both:
            return 0.0
        others, second_alone = total - first, second - both
        independent = _log_likelihood(both, first, second / total)
        independent += _log_likelihood(second_alone, others, second / total)
        after_first = _log_likelihood(both, first, both / first)
        after_others = _log_likelihood(second_alone, others, second_alone / others if others else 1)
        return -2.0 * (independent - after_first - after_others)


def _log_likelihood(successes: int, trials: int, chance: float) -> float:
    if not 0 < chance < 1:
        return 0.0
    return successes * math.log(chance) + (trials - successes) * math.log(1.0 - chance)
