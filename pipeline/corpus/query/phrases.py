"""Turns a word or phrase, as a user types it, into the CQL that finds it however the parser cut it."""

import re
from itertools import pairwise

from ..index.lexicon import Lexicon
from .cql import quoted

# Where tokenizers cut within a word: beside a sign, a digit or a character of a script that has no spaces.
_CUT = re.compile(
    r"(?=n't$)|(?<=^can)(?=not$)|(?<=[\W_\u2e80-\uffff])|(?=[\W_\u2e80-\uffff])|(?<=\d)(?=\D)", re.I
)
_LONGEST_TOKEN_IN_CUTS, _MOST_CUTTINGS = 12, 8


def cuttings(word: str, words: Lexicon) -> list[list[str]]:
    """The ways in which the corpus's tokens can spell a word, those with the fewest tokens first."""
    cuts = sorted({0, len(word), *(found.start() for found in _CUT.finditer(word))})
    # By offset, the ways to spell the word up to it.
    ways: dict[int, list[list[str]]] = {0: [[]]}
    for number, (_, end) in enumerate(pairwise(cuts), 1):
        starts = {0, *cuts[max(number - _LONGEST_TOKEN_IN_CUTS, 0) : number]}
        known = [start for start in sorted(starts) if ways[start] and len(words.find(word[start:end]))]
        found = [[*way, word[start:end]] for start in known for way in ways[start]]
        ways[end] = sorted(found, key=len)[:_MOST_CUTTINGS]
    return ways[len(word)] or [[word]]


def phrase_as_cql(phrase: str, words: Lexicon) -> str:
    def any_cutting(word: str) -> str:
        ways = [" ".join(f"{quoted(token)}%c" for token in way) for way in cuttings(word, words)]
        return f"({' | '.join(ways)})" if len(ways) > 1 else ways[0]

    return " ".join(map(any_cutting, phrase.split()))
