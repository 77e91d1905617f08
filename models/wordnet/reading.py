"""Reads a language's wordnet from WordNet's and the Open Multilingual Wordnet's files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.resources.wordnet import (
    WORDNET_30,
    WORDNET_31,
    Synset,
    omw_lemmas,
    read_irregular_forms,
    read_sense_index,
    read_synsets,
)

from .forms import WordForms
from .synsets import EXAMPLE_PLACE, PARTS_OF_SPEECH, Wordnet

# The relation that each of WordNet's pointer symbols stands for.
_BETWEEN_SYNSETS = {
    "@": "hypernym",
    "~": "hyponym",
    "%s": "has-substance",
    "#m": "is-member",
    "%p": "has-part",
    "@i": "instance-of",
    # Similar to, see also, and the same verb group.
    "&": "similar",
    "^": "similar",
    "$": "similar",
}
# A backslash marks a pertainym.
_BETWEEN_WORDS = {"!": "antonym", "+": "derivation", "\\": "derivation"}
_GLOSS_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
# WordNet has most of these, but as abbreviations: `a` is a vitamin, and `has` the plural of a hectare.
_FUNCTION_WORDS = """a an the of or and to in on at by for from with as into is are was were be been has have
had it its he his she her they their i me my we us you that this who which whose not no so s t e g etc some
any such especially usually often used having being can may will do does one something""".split()  # noqa: SIM905

_SenseIndex = dict[tuple[str, str], tuple[int, int]]


def read_word_forms(lang: str) -> WordForms:
    return WordForms(lang, list(read_irregular_forms(WORDNET_31)) if lang == "en" else [])


def read_links(lang: str) -> Wordnet:
    """Enough to derive relations between words, in half the time: no `mentions`, and no order of senses."""
    _, synsets = _synsets(lang)
    return _linked(lang, synsets, {})


def read_wordnet(lang: str) -> Wordnet:
    english, synsets = _synsets(lang)
    index = read_sense_index(_resource(lang))
    if lang == "en":
        wordnet = _linked(lang, synsets, index)
        mentioned = {word: row for row, word in enumerate(wordnet.words)}
    else:
        wordnet = _linked(lang, synsets, _projected(index, english, synsets))
        mentioned = _commonest_synsets(english, index)
    forms = WordForms("en", list(read_irregular_forms(_resource(lang))))
    return replace(wordnet, mentions=np.array(list(_mentions(synsets, mentioned, forms)), np.int32))


def _resource(lang: str) -> str:
    return WORDNET_31 if lang == "en" else WORDNET_30


def _synsets(lang: str) -> tuple[list[Synset], list[Synset]]:
    """With their English words, and with those of the language."""
    if lang == "en":
        english = list(read_synsets(WORDNET_31))
        return english, english
    # First, since it refuses a language that has no wordnet.
    translations = omw_lemmas(lang)
    english = list(read_synsets(WORDNET_30))
    return english, [synset._replace(words=translations.get(synset.key, [])) for synset in english]


def _linked(lang: str, synsets: list[Synset], index: _SenseIndex) -> Wordnet:
    words = sorted({word for synset in synsets for word in synset.words})
    word_rows = {word: row for row, word in enumerate(words)}
    links, sense_links = _follow_pointers(synsets, word_rows, exact_words=lang == "en")
    senses = [
        (row, word_rows[word], *index.get((word, synset.key), (1, 0)))
        for row, synset in enumerate(synsets)
        for word in dict.fromkeys(synset.words)
    ]
    return Wordnet(
        version="3.1" if lang == "en" else "3.0",
        forms=read_word_forms(lang),
        words=words,
        offsets=np.array([int(synset.key[:-2]) for synset in synsets], np.int32),
        parts_of_speech=np.array([PARTS_OF_SPEECH.index(synset.key[-1]) for synset in synsets], np.int8),
        lexfiles=np.array([synset.lexfile for synset in synsets], np.int8),
        definitions=[synset.gloss.partition('"')[0].rstrip(" ;:") for synset in synsets],
        senses=np.array(senses, np.int32),
        links=links,
        sense_links=sense_links,
        mentions=np.empty((0, 3), np.int32),
    )


def _follow_pointers(
    synsets: list[Synset], word_rows: dict[str, int], exact_words: bool
) -> tuple[dict[str, Ints], dict[str, Ints]]:
    """By relation, the links between synsets and those between senses.

    The second kind holds between English words. Without `exact_words`, it is taken as linking their synsets.
    """
    synset_rows = {synset.key: row for row, synset in enumerate(synsets)}
    synset_links: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    sense_links: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for row, synset in enumerate(synsets):
        for pointer in synset.pointers:
            relation = (_BETWEEN_WORDS if pointer.source_word else _BETWEEN_SYNSETS).get(pointer.symbol)
            if relation is None:
                continue
            target_row = synset_rows[pointer.target]
            if pointer.source_word and exact_words:
                source = synset.words[pointer.source_word - 1]
                target = synsets[target_row].words[pointer.target_word - 1]
                sense_links[relation].append((row, word_rows[source], target_row, word_rows[target]))
            else:
                synset_links[relation].append((row, target_row))
    return (
        {name: np.array(rows, np.int32) for name, rows in synset_links.items()},
        {name: np.array(rows, np.int32) for name, rows in sense_links.items()},
    )


def _commonest_synsets(synsets: list[Synset], index: _SenseIndex) -> dict[str, int]:
    senses = []
    for row, synset in enumerate(synsets):
        for word in synset.words:
            number, count = index.get((word, synset.key), (1, 0))
            senses.append((count, -number, -row, word))
    # The last of a word's senses stays.
    return {word: -row for _, _, row, word in sorted(senses)}


def _projected(index: _SenseIndex, english: list[Synset], translated: list[Synset]) -> _SenseIndex:
    """OMW does not order a word's senses, so they are ordered by how common each synset is in English."""
    senses = defaultdict(list)
    for original, synset in zip(english, translated, strict=True):
        count = sum(index.get((word, synset.key), (1, 0))[1] for word in original.words)
        for word in synset.words:
            senses[word].append((-count, synset.key))
    return {
        (word, key): (number, -count)
        for word, each in senses.items()
        for number, (count, key) in enumerate(sorted(each), 1)
    }


def _mentions(
    synsets: list[Synset], numbers: Mapping[str, int], forms: WordForms
) -> Iterator[tuple[int, int, int]]:
    @cache
    def number_of(token: str) -> int | None:
        if token in _FUNCTION_WORDS:
            return None
        return next((numbers[base] for base in forms.bases(token) if base in numbers), None)

    def numbers_in(text: str) -> Iterator[int]:
        return (number for number in map(number_of, _GLOSS_WORD.findall(text)) if number is not None)

    for row, synset in enumerate(synsets):
        if synset.words:
            definition, _, examples = synset.gloss.lower().partition('"')
            places: dict[int, int] = {}
            for place, number in enumerate(numbers_in(definition)):
                places.setdefault(number, min(place, EXAMPLE_PLACE - 1))
            for number in numbers_in(examples):
                places.setdefault(number, EXAMPLE_PLACE)
            yield from ((row, number, place) for number, place in places.items())
