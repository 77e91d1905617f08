"""Takes back the sentence ends that Punkt finds where the text goes on."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from .abbreviations import Abbreviations

# Where a sentence starts and ends in its paragraph.
Span = tuple[int, int]

_MENDED_CHARACTERS = 1000
_EXCLAIMED = re.compile(r"[!?][\"')]*$")
# No sentence opens with these, as the `", he asked` after `"Why?` would.
_CONTINUATION = re.compile(r"[\"')\]]*[,;:]|[)\]]")
# A dash opens the narrator's words, as in "Quem paga? - perguntou ele."
_NARRATION = re.compile(r"- (\w)")


def mended(paragraph: str, spans: Iterable[Span]) -> list[str]:
    """Punkt ends a sentence at any "!" or "?", though in `"Help!" was a hit` the text goes on."""
    return _joined(paragraph, spans, _goes_on_after_exclaiming, gap=" ")


def carefully_mended(paragraph: str, spans: Iterable[Span], known: Abbreviations) -> list[str]:
    """As `mended`, and also after an abbreviation and before a comma."""
    return _joined(paragraph, spans, partial(_goes_on, known))


def _joined(
    paragraph: str, spans: Iterable[Span], goes_on: Callable[[str, str], bool], gap: str = ""
) -> list[str]:
    """Without a `gap`, two sentences are joined by the space, if any, that stood between them."""
    sentences: list[str] = []
    last_end = 0
    for start, end in spans:
        sentence = paragraph[start:end]
        if sentences and len(sentences[-1]) < _MENDED_CHARACTERS and goes_on(sentences[-1], sentence):
            sentences[-1] += (gap or paragraph[last_end:start]) + sentence
        else:
            sentences.append(sentence)
        last_end = end
    return sentences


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
