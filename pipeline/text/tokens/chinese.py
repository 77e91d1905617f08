"""Chinese words: those that the text gives, or else jieba's."""

from collections.abc import Sequence

import regex
import rjieba

from wordkiln.arrays import starts_of
from wordkiln.formats.shards import Strings, Tokens

from .whole_tokens import around_whole_tokens

_HAN_RUN = regex.compile(r"\p{Script=Han}+")
_PUNCTUATION_ON_A_WORD = regex.compile(r"\p{Script=Han}[，。！？；：、]")
_PUNCTUATION_APART = regex.compile(r"\p{Script=Han} [，。！？；：、]")
# Words average under two characters. The phrases that subtitles part with spaces are longer than this.
_LONGEST_MEAN_WORD = 3.5
_ADDRESS = regex.compile(r"((?:https?://|www\.)[!-~]+|(?<![a-zA-Z0-9._+-])[a-zA-Z0-9._+-]+@[a-zA-Z0-9.-]+)")


def chinese_tokens(sentences: Sequence[str]) -> Tokens:
    words = [sentence.split(" ") if _has_words(sentence) else _segmented(sentence) for sentence in sentences]
    forms = Strings.of([word for sentence in words for word in sentence])
    return Tokens(forms, starts_of(list(map(len, words))))


def _has_words(sentence: str) -> bool:
    runs = _HAN_RUN.findall(sentence)
    if len(runs) < 2 or " " not in sentence:
        return False
    if _PUNCTUATION_ON_A_WORD.search(sentence):
        return False
    mean_run = sum(map(len, runs)) / len(runs)
    return mean_run <= _LONGEST_MEAN_WORD or bool(_PUNCTUATION_APART.search(sentence))


def _segmented(sentence: str) -> list[str]:
    words: list[str] = []
    for at, stretch in enumerate(_ADDRESS.split(sentence)):
        parts = ["", stretch] if at % 2 else around_whole_tokens(stretch)
        for place, part in enumerate(parts):
            words += [part] if place % 2 else rjieba.cut(part)
    return [word for word in words if word.strip()]
