"""Joins the words that a hyphen breaks over two lines, and tells `capabili-ties` from `well-known`."""

import re
from collections import Counter

from .characters import composed

_LINE_BREAK = r"[^\S\n]*+ \n [^\S\n]*+"
_SOFT_BREAK = re.compile(rf"\u00ad {_LINE_BREAK} (?=\w)", re.VERBOSE)
_BREAK = re.compile(
    rf"""
    [-‐] (?<=[^\s-].) {_LINE_BREAK}
    (?P<repeated> - )?                  # Portuguese writes a real hyphen again: "guarda-⏎-chuva"
    (?= (?P<tail> \w++ (?:-\w)? ) )
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"\w++(?:-\w++)*")
_LONGEST_WORD = 60
_CHANCE_FACTOR = 3
_INVISIBLE = re.compile("[\u00ad\u200b\u200c]")
# Parts that nearly always take a hyphen, for words that the text does not have elsewhere.
_COMPOUND_HEADS = {
    "en": "well self half cross non quasi ill long short high low full twenty thirty forty fifty sixty "
    "seventy eighty ninety one two three four five first second third",
    "pt": "bem recém vice pós pré pró guarda porta além aquém grã grão",
}
_COMPOUND_TAILS = {
    "en": "known based related called free specific oriented driven dependent term scale old up off",
    "pt": "lhe lhes feira feiras",
}


def join_broken_words(text: str, lang: str) -> str:
    text = _SOFT_BREAK.sub("", text)
    if not _BREAK.search(text):
        return text
    text = composed(text)
    breaks = list(_BREAK.finditer(text))
    halves = [(_head(found), found["tail"]) for found in breaks]
    judge = _Judge(text, halves, lang)
    verdicts = iter(judge.keeps_hyphen(head, tail) for head, tail in halves)
    return _BREAK.sub(lambda found: "-" if next(verdicts) or found["repeated"] else "", text)


def _head(found: re.Match[str]) -> str:
    before = _INVISIBLE.sub("", found.string[max(found.start() - _LONGEST_WORD, 0) : found.start()])
    words = _WORD.findall(before)
    return words[-1] if words and before.endswith(words[-1]) else ""


class _Judge:
    """Goes by how the text spells its words elsewhere."""

    def __init__(self, text: str, halves: list[tuple[str, str]], lang: str) -> None:
        self._counts = Counter(_WORD.findall(_INVISIBLE.sub("", text).lower()))
        self._counts.subtract(half.lower() for pair in halves for half in pair)
        self._heads = set(_COMPOUND_HEADS.get(lang, "").split())
        self._tails = set(_COMPOUND_TAILS.get(lang, "").split())
        self._only_wraps = self._adds_no_hyphens(text, halves)

    def keeps_hyphen(self, head: str, tail: str) -> bool:
        is_one_case = tail.isupper() if head.isupper() else tail.islower()
        if not (head.isalpha() and tail.isalpha() and is_one_case) or min(len(head), len(tail)) < 2:
            return True
        head, tail = head.lower(), tail.lower()
        if leaning := self._leaning(head, tail):
            return leaning > 0
        are_words = all(len(half) > 3 and self._counts[half] > 0 for half in (head, tail))
        return self._only_wraps or are_words or head in self._heads or tail in self._tails

    def _adds_no_hyphens(self, text: str, halves: list[tuple[str, str]]) -> bool:
        """An editor wraps a line only at a hyphen that is there already. A typesetter adds its own."""
        leanings = [self._leaning(head.lower(), tail.lower()) for head, tail in halves]
        kept, joined = sum(each > 0 for each in leanings), sum(each < 0 for each in leanings)
        if abs(kept - joined) > 1:
            return kept > joined
        # Otherwise by whether lines end at a hyphen about as often as words hold one.
        hyphens = sum(count * word.count("-") for word, count in self._counts.items())
        expected = text.count("\n") * hyphens / max(self._counts.total(), 1)
        return joined == 0 and len(halves) <= _CHANCE_FACTOR * expected

    def _leaning(self, head: str, tail: str) -> int:
        return self._counts[f"{head}-{tail}"] - self._counts[head + tail]
