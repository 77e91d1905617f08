"""Takes back the sentence ends that Punkt finds where the text goes on."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from .abbreviations import Abbreviations
from .sentence_ends import Span

_MENDED_CHARACTERS = 1000
_EXCLAIMED = re.compile(r"[!?][\"')]*$")
# No sentence opens with these, as the `", he asked` after `"Why?` would.
_CONTINUATION = re.compile(r"[\"')\]]*[,;:]|[)\]]")
# A dash opens the narrator's words, as in "Quem paga? - perguntou ele."
_NARRATION = re.compile(r"- (\w)")


class Mended(NamedTuple):
    sentences: list[str]
    # Where each starts in the text.
    starts: list[int]


def mended_after_exclaiming(text: str, spans: Iterable[Span]) -> Mended:
    """Punkt ends a sentence at any "!" or "?", though in `"Help!" was a hit` the text goes on."""
    return _joined(text, spans, _goes_on_after_exclaiming, space=" ")


def mended(text: str, spans: Iterable[Span], known: Abbreviations) -> Mended:
    """As `mended_after_exclaiming`, and also after an abbreviation and before a comma."""
    return _joined(text, spans, partial(_goes_on, known))


def _joined(text: str, spans: Iterable[Span], goes_on: Callable[[str, str], bool], space: str = "") -> Mended:
    """No sentence goes on past its line. `space` joins two that had no space between them."""
    sentences: list[str] = []
    starts: list[int] = []
    last_end = 0
    for start, end in spans:
        sentence, gap = text[start:end], text[last_end:start]
        may_join = sentences and "\n" not in gap and len(sentences[-1]) < _MENDED_CHARACTERS
        if may_join and goes_on(sentences[-1], sentence):
            sentences[-1] += (gap or space) + sentence
        else:
            sentences.append(sentence)
            starts.append(start)
        last_end = end
    return Mended(sentences, starts)


def _goes_on(known: Abbreviations, before: str, after: str) -> bool:
    opening = after[0]
    last_word = before[before.rfind(" ") + 1 :].lstrip("\"'([")
    if last_word in known.titles:
        return True
    if opening.isupper():
        return False
    if last_word in known.short_forms and opening.isalnum():
        return True
    if narration := _NARRATION.match(after):
        opening = narration[1]
    return bool(_CONTINUATION.match(after)) or _goes_on_after_exclaiming(before, opening)


def _goes_on_after_exclaiming(before: str, after: str) -> bool:
    return after[0].islower() and bool(_EXCLAIMED.search(before[-4:])) and not before.islower()
