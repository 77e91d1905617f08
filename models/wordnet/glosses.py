"""Finds WordNet's words in its definitions and examples, which are in English."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from wordkiln.arrays import Ints

from .forms import WordForms
from .synsets import EXAMPLE_PLACE

_TOKEN = re.compile(r"[a-z]+(?:-[a-z]+)*")
# WordNet has most of these, but as abbreviations: `a` is a vitamin, and `has` the plural of a hectare.
_FUNCTION_WORDS = """a an the of or and to in on at by for from with as into is are was were be been has have
had it its he his she her they their i me my we us you that this who which whose not no so s t e g etc some
any such especially usually often used having being can may will do does one something""".split()  # noqa: SIM905


class GlossReader:
    def __init__(self, words: Sequence[str], forms: WordForms) -> None:
        self._numbers, self._forms = {word: number for number, word in enumerate(words)}, forms
        self._number_of = cache(self._look_up)

    def words_in(self, text: str) -> list[int]:
        """The numbers of its words' lemmas, in order."""
        return [number for number in map(self._number_of, _TOKEN.findall(text.lower())) if number is not None]

    def mentions(self, glosses: Iterable[str]) -> Ints:
        """Rows of a gloss's number, one of its words, and the first place that the word has there."""
        rows = []
        for synset, gloss in enumerate(glosses):
            definition, _, examples = gloss.partition('"')
            places: dict[int, int] = {}
            for place, word in enumerate(self.words_in(definition)):
                places.setdefault(word, min(place, EXAMPLE_PLACE - 1))
            for word in self.words_in(examples):
                places.setdefault(word, EXAMPLE_PLACE)
            rows += [(synset, word, place) for word, place in places.items()]
        return np.array(rows, np.int32)

    def _look_up(self, token: str) -> int | None:
        lemma = None if token in _FUNCTION_WORDS else self._forms.lemma(token, self._numbers)
        return self._numbers[lemma] if lemma else None
