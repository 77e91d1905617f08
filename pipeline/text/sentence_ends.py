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

import regex

_CACHED_VERDICTS = 50_000
_NUMBER = "##number##"
# The bits of `orthography`: where in a sentence the word was seen, and with which first letter.
_UPPER_FIRST, _UPPER_INSIDE, _UPPER_UNSURE, _LOWER_FIRST, _LOWER_INSIDE, _LOWER_UNSURE = 2, 4, 8, 16, 32, 64
_UPPER = _UPPER_FIRST | _UPPER_INSIDE | _UPPER_UNSURE
_LOWER = _LOWER_FIRST | _LOWER_INSIDE | _LOWER_UNSURE

_NOT_IN_WORDS = r"""[)";}\]*:@'({\[‘’“”«»?!]"""
_LONG_MARK = r"(?: -{2,} | \.{2,} | (?:\.[ ]){2,}\. )"
_TOKEN = re.compile(
    rf"""
      {_LONG_MARK}
    | [^ ("`{{\[:;&\#*@)}}\]\-,] (?: \w++ | [^ ] )*?
      (?= ,? (?: [ ] | $ | {_NOT_IN_WORDS} | {_LONG_MARK} ) )
    | [^ ]
    """,
    re.VERBOSE,
)
_AFTER_A_STOP = rf"""
    (?= ( [ ] [^ ]+ | {_NOT_IN_WORDS} ) )                   # "end. Next" or "end.)"
    (?: (?<! [^ ]. )                                        # It comes first after a space,
      | (?! [^ ]*? [.?!] (?: [ ] | {_NOT_IN_WORDS} ) )      # or is the last such stop before the next.
    )
"""
_STOP = re.compile(rf"[.?!] {_AFTER_A_STOP}", re.VERBOSE)
# Most paragraphs have no other stops, and a search for one character is several times as quick.
_PERIOD = re.compile(rf"\. {_AFTER_A_STOP}", re.VERBOSE)
_PUNCTUATION = frozenset(";:,.!?")
_CLOSERS = "\"')]}‘’“”«»"
_CLOSING = re.compile(rf"([{re.escape(_CLOSERS)}]+)(?: |(?=--)|$)")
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

    def tokenize(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.span_tokenize(text)]

    def span_tokenize(self, text: str) -> list[tuple[int, int]]:
        spans, start = [], 0
        for stop in (_STOP if "?" in text or "!" in text else _PERIOD).finditer(text):
            at, after = stop.start(), stop[1]
            word = text[text.rfind(" ", 0, at) + 1 : at]
            is_ordinary = word.isalpha() and len(word) > 1 and word.lower() not in self._doubtful
            if not (is_ordinary or self._holds_end(word + text[at] + after)):
                continue
            end = at + 1
            following = end + 1 if after[0] == " " else end
            if text[following] in _CLOSERS and (closing := _CLOSING.match(text, following)):
                end, following = closing.end(1), closing.end()
            spans.append((start, end))
            start = following
        if start < len(text):
            spans.append((start, len(text)))
        return spans

    def _search_for_end(self, context: str) -> bool:
        """Whether a sentence ends before the last token of a stop's surroundings."""
        for token, following in pairwise(_TOKEN.findall(context)):
            if token in ("?", "!") or (token[-1] == "." and self._ends_sentence(token, following)):
                return True
        return False

    def _ends_sentence(self, token: str, following: str) -> bool:
        """For a token that ends with a period."""
        word = _type_of(token, without_period=True)
        next_word = _type_of(following, without_period=self._looks_final(following))
        if (word, next_word) in self._collocations:
            return False
        seen = self._orthography.get(next_word, 0)
        is_upper, is_lower = following[0].isupper(), following[0].islower()
        opens = is_upper and bool(seen & _LOWER) and not seen & _UPPER_INSIDE
        cannot_open = following in _PUNCTUATION or (is_lower and (seen & _UPPER or not seen & _LOWER_FIRST))

        is_initial = len(token) == 2 and _INITIAL.match(token)
        is_final = self._looks_final(token)
        is_shortened = not is_final and (not token.endswith("..") or not token.strip("."))
        if is_shortened and not is_initial and (opens or (is_upper and next_word in self._starters)):
            return True
        if (is_initial or word == _NUMBER) and cannot_open:
            return False
        # As in "J. Bach".
        if is_initial and is_upper and not seen & _LOWER:
            return False
        return is_final

    def _looks_final(self, token: str) -> bool:
        """Whether it has a period that belongs to neither an abbreviation nor an ellipsis."""
        if token[-1] != "." or token.endswith(".."):
            return False
        word = token[:-1].lower()
        return not word or not (word in self._abbreviations or word.rpartition("-")[2] in self._abbreviations)


def _type_of(token: str, without_period: bool) -> str:
    """The token as the parameters list it."""
    if _NUMERIC.fullmatch(token):
        return _NUMBER
    return token[:-1].lower() if without_period and len(token) > 1 and token[-1] == "." else token.lower()
