"""Where Punkt ends sentences (Kiss and Strunk 2006), given its parameters.

The decisions are those of NLTK's `PunktSentenceTokenizer`, which is slow both to import and to run.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import regex

from wordkiln.arrays import Flags, Ints

# Where a sentence starts and ends in a text.
Span = tuple[int, int]

_CACHED_VERDICTS = 50_000
_NUMBER = "##number##"
# The bits of `orthography`: where in a sentence the word was seen, and with which first letter.
_UPPER, _UPPER_INSIDE = 0b0001110, 0b0000100
_LOWER, _LOWER_FIRST = 0b1110000, 0b0010000

_NOT_IN_WORDS = """)";}]*:@'({[‘’“”«»?!"""
_LONG_MARK = r"(?: -{2,} | \.{2,} | (?:\.[ ]){2,}\. )"
_TOKEN = re.compile(
    rf"""
      {_LONG_MARK}
    | [^ ("`{{\[:;&\#*@)}}\]\-,] (?: \w++ | [^ ] )*?
      (?= ,? (?: [ ] | $ | [{re.escape(_NOT_IN_WORDS)}] | {_LONG_MARK} ) )
    | [^ ]
    """,
    re.VERBOSE,
)
_PUNCTUATION = frozenset(";:,.!?")
_CLOSERS = "\"')]}‘’“”«»"
_CLOSING = re.compile(rf"([{re.escape(_CLOSERS)}]+)(?: |(?=--|\n))")
_NUMERIC = re.compile(r"-?[.,]?\d[\d,.-]*")
# To `re`, "½" would be a letter.
_INITIAL = regex.compile(r"[^\W\d]\.")


class SentenceEnds:
    """Splits single-spaced text."""

    def __init__(
        self,
        abbreviations: Iterable[str],
        collocations: Iterable[Sequence[str]],
        sentence_starters: Iterable[str],
        orthography: Mapping[str, int],
    ) -> None:
        self._abbreviations = set(abbreviations)
        self._collocations = set(map(tuple, collocations))
        self._starters = set(sentence_starters)
        self._orthography = orthography
        self._doubtful = self._abbreviations | {first for first, _ in self._collocations}
        self._holds_end = lru_cache(_CACHED_VERDICTS)(self._search_for_end)

    @classmethod
    def load(cls, path: Path) -> Self:
        """From a run's `punkt.json`."""
        return cls(**json.loads(path.read_bytes()))

    def spans(self, text: str) -> list[Span]:
        """Each line is a paragraph."""
        # A line break at either end gives every piece of text a gap on both sides.
        padded = f"\n{text}\n"
        codes = np.frombuffer(padded.encode("utf-32-le", "surrogatepass"), np.uint32)
        stops, firsts, lasts = _possible_ends(codes)
        is_end = [
            self._is_ordinary(padded[first:stop]) or self._holds_end(padded[first : last + 1])
            for first, stop, last in zip(firsts.tolist(), stops.tolist(), lasts.tolist(), strict=True)
        ]
        ends = stops[is_end] + 1
        next_starts = ends + (codes[ends] == ord(" "))
        # Quotes and brackets that close after a stop belong to its sentence.
        for number in np.flatnonzero(_is_one_of(codes[next_starts], _CLOSERS)).tolist():
            if closing := _CLOSING.match(padded, next_starts[number]):
                ends[number], next_starts[number] = closing.end(1), closing.end()

        line_breaks = np.flatnonzero(codes == ord("\n"))
        starts = np.sort(np.append(next_starts, line_breaks[:-1] + 1)) - 1
        ends = np.sort(np.append(ends, line_breaks[1:])) - 1
        has_text = starts < ends
        return list(zip(starts[has_text].tolist(), ends[has_text].tolist(), strict=True))

    def _is_ordinary(self, word: str) -> bool:
        """Whether a stop after it ends a sentence, whatever follows."""
        return word.isalpha() and len(word) > 1 and word.lower() not in self._doubtful

    def _search_for_end(self, context: str) -> bool:
        """Whether a sentence ends before the last token of a stop's surroundings."""
        for token, following in pairwise(_TOKEN.findall(context)):
            if token in ("?", "!") or (token[-1] == "." and self._ends_sentence(token, following)):
                return True
        return False

    def _ends_sentence(self, token: str, following: str) -> bool:
        """For a token that ends with a period."""
        word = _type_of(token, without_period=True)
        next_word = _type_of(following, without_period=_looks_final(following, self._abbreviations))
        if (word, next_word) in self._collocations:
            return False
        seen = self._orthography.get(next_word, 0)
        is_upper, is_lower = following[0].isupper(), following[0].islower()
        opens = is_upper and bool(seen & _LOWER) and not seen & _UPPER_INSIDE
        cannot_open = following in _PUNCTUATION or (is_lower and (seen & _UPPER or not seen & _LOWER_FIRST))

        is_initial = len(token) == 2 and _INITIAL.match(token)
        is_final = _looks_final(token, self._abbreviations)
        is_shortened = not is_final and (not token.endswith("..") or not token.strip("."))
        if is_shortened and not is_initial and (opens or (is_upper and next_word in self._starters)):
            return True
        if (is_initial or word == _NUMBER) and cannot_open:
            return False
        # As in "J. Bach".
        if is_initial and is_upper and not seen & _LOWER:
            return False
        return is_final


def _looks_final(token: str, abbreviations: set[str]) -> bool:
    """Whether it has a period that belongs to neither an abbreviation nor an ellipsis."""
    if token[-1] != "." or token.endswith(".."):
        return False
    word = token[:-1].lower()
    return not word or not (word in abbreviations or word.rpartition("-")[2] in abbreviations)


def _type_of(token: str, without_period: bool) -> str:
    """The token as the parameters list it."""
    if _NUMERIC.fullmatch(token):
        return _NUMBER
    return token[:-1].lower() if without_period and len(token) > 1 and token[-1] == "." else token.lower()


def _possible_ends(codes: Ints) -> tuple[Ints, Ints, Ints]:
    """The places of the stops that Punkt weighs, and of the first and last characters that it reads for each.

    It reads from the space before the stop to the mark after it, or else to the end of the next word.
    """
    stops = np.flatnonzero(_is_one_of(codes, ".?!"))
    stops = stops[_is_one_of(codes[stops + 1], " " + _NOT_IN_WORDS)]
    gaps = np.flatnonzero(_is_one_of(codes, " \n"))
    next_gaps = np.searchsorted(gaps, stops)
    firsts = gaps[next_gaps - 1] + 1
    lasts = np.where(codes[stops + 1] == ord(" "), gaps.take(next_gaps + 1, mode="clip") - 1, stops + 1)
    # Of several between two spaces, only the last counts, and one that has nothing before it.
    counts = (np.diff(next_gaps, append=-1) != 0) | (stops == firsts)
    return stops[counts], firsts[counts], lasts[counts]


def _is_one_of(codes: Ints, characters: str) -> Flags:
    found = np.zeros(len(codes), np.bool_)
    for character in characters:
        found |= codes == ord(character)
    return found
