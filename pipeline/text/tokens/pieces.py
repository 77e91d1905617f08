"""Cuts a piece, which is the text between two spaces, into tokens.

The steps are those of spaCy's tokenizer, except that only a special case such as "cannot" cuts into a
run of letters, and that a hyphenated word stays whole.
"""

import re
from collections.abc import Container
from functools import lru_cache, partial
from typing import NamedTuple

from .rules import TokenRules
from .whole_tokens import around_whole_tokens

_CACHED_ANSWERS = 50_000


class Cut(NamedTuple):
    """The tokens of one piece."""

    forms: list[str]
    # From spaCy's tokenizer only: the NORM that a special case gives each token, or 0.
    norms: tuple[int, ...] = ()


class PieceCutter:
    """With `whole_tokens`, emoji, hashtags and terms such as "CD4+" stay whole too."""

    def __init__(self, rules: TokenRules, whole_tokens: bool) -> None:
        self._whole_tokens = whole_tokens
        self._special_cases = rules.special_cases
        self._infix, self._token, self._url = map(rules.compiled, ("infix", "token", "url"))
        self._prefix_of = partial(_found, rules.compiled("prefix"))
        # These two are the slow steps, and pieces that differ in their punctuation come to the same text.
        self._suffix_of = lru_cache(_CACHED_ANSWERS)(partial(_found, rules.compiled("suffix")))
        self._inner_tokens = lru_cache(_CACHED_ANSWERS)(self._around_infixes)
        # What the other rules would make of each special case that they cut.
        self._cut_special_cases = {
            tuple(self._tokens(text, special_cases=()))
            for text in self._special_cases
            if " " in text or self._has_affix(text)
        }
        self._openings = {tokens[:end] for tokens in self._cut_special_cases for end in range(1, len(tokens))}

    def __call__(self, piece: str) -> Cut:
        """A piece holds a space only if a special case does, as the Spanish "EE. UU." does."""
        tokens = []
        for place, part in enumerate(around_whole_tokens(piece) if self._whole_tokens else [piece]):
            if place % 2:
                tokens.append(part)
            else:
                tokens += self._with_special_cases(part, self._tokens(part, self._special_cases))
        return Cut(tokens)

    def _tokens(self, text: str, special_cases: Container[str]) -> list[str]:
        tokens = []
        for word in text.split():
            prefixes, middle, suffixes = self._without_affixes(word, special_cases)
            inner = self._special_cases[middle] if middle in special_cases else self._inner_tokens(middle)
            tokens += [*prefixes, *inner, *reversed(suffixes)]
        return tokens

    def _without_affixes(self, text: str, special_cases: Container[str]) -> tuple[list[str], str, list[str]]:
        """Each round takes a prefix and a suffix, unless taking only one leaves a special case."""
        prefixes: list[str] = []
        suffixes: list[str] = []
        while text and not (text.isalpha() or text in special_cases or self._token.match(text)):
            prefix = self._prefix_of(text)
            rest = text[len(prefix) :]
            suffix = "" if prefix and rest in special_cases else self._suffix_of(rest)
            if suffix and text.removesuffix(suffix) in special_cases:
                prefix, rest = "", text
            if not (prefix or suffix):
                break
            if prefix:
                prefixes.append(prefix)
            if suffix:
                suffixes.append(suffix)
            text = rest.removesuffix(suffix)
        return prefixes, text, suffixes

    def _around_infixes(self, text: str) -> list[str]:
        if text.isalpha() or self._token.match(text) or self._url.match(text):
            return [text]
        tokens, start = [], 0
        for infix in self._infixes(text):
            if infix.start() > 0:
                tokens += [text[start : infix.start()], infix[0]]
                start = infix.end()
        return [token for token in (*tokens, text[start:]) if token]

    def _infixes(self, text: str) -> list[re.Match[str]]:
        """All but the hyphens before a letter."""
        infixes = self._infix.finditer(text)
        return [cut for cut in infixes if cut[0] != "-" or not text[cut.end() : cut.end() + 1].isalpha()]

    def _has_affix(self, text: str) -> bool:
        if text.isalpha():
            return False
        return bool(self._prefix_of(text) or self._suffix_of(text) or self._infixes(text))

    def _with_special_cases(self, text: str, tokens: list[str]) -> list[str]:
        """Put back the special cases that were cut amid other text, as the ":)" of "yes:)" is."""
        runs = self._runs_of_special_cases(tokens)
        if not runs:
            return tokens
        starts = token_starts(text, tokens)
        for first, end in sorted(runs, reverse=True):
            written = text[starts[first] : starts[end - 1] + len(tokens[end - 1])]
            tokens[first:end] = self._special_cases.get(written, tokens[first:end])
        return tokens

    def _runs_of_special_cases(self, tokens: list[str]) -> list[tuple[int, int]]:
        """Of runs that overlap, the longest wins, and then the first."""
        found = []
        for first in range(len(tokens)):
            for end in range(first + 1, len(tokens) + 1):
                run = tuple(tokens[first:end])
                if run in self._cut_special_cases:
                    found.append((first, end))
                if run not in self._openings:
                    break
        runs, seen = [], set[int]()
        for first, end in sorted(found, key=lambda run: run[0] - run[1]):
            if first not in seen and end - 1 not in seen:
                runs.append((first, end))
            seen.update(range(first, end))
        return runs


def token_starts(text: str, tokens: list[str]) -> list[int]:
    """Where each of a text's tokens is in it."""
    starts, end = [], 0
    for token in tokens:
        starts.append(text.index(token, end))
        end = starts[-1] + len(token)
    return starts


def _found(affix: re.Pattern[str], text: str) -> str:
    match = None if text.isalpha() else affix.search(text)
    return match[0] if match else ""
