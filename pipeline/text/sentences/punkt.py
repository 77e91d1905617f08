"""Punkt's parameters (Kiss and Strunk 2006): learned from the corpus by NLTK, or its pretrained ones.

NLTK takes a second to import, so import this module only where the parameters are made.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nltk.tokenize.punkt import PunktParameters, PunktTrainer

from wordkiln.formats.atomic import write_json

from ..tokens.rules import token_rules
from .sentence_ends import SentenceEnds

_WORD = re.compile(r"([^\W\d]+(?:\.[^\W\d]+)*)(\.?)")
_PIECE_WITH_A_PERIOD = re.compile(r"(?<!\S)[^\s.]*+\.\S*")


def learn_parameters(paragraphs: Sequence[str], lang: str) -> PunktParameters:
    text = "\n\n".join(paragraphs)
    parameters = PunktTrainer(text).get_params()
    bare: Counter[str] = Counter()
    dotted: Counter[str] = Counter()
    for piece, count in Counter(text.split()).items():
        for word, period in _WORD.findall(piece):
            if period:
                dotted[word.lower()] += count
            elif word.islower() or len(word) == 1:
                bare[word.lower()] += count
    mid_sentence = set(_dotted_words_mid_sentence(text))
    # In a small sample, a short word that happens to end its sentences looks like an abbreviation.
    learned = {word for word in parameters.abbrev_types if word in mid_sentence or "." in word}
    # spaCy lists "Miss." and "Ill."; Punkt ignores case, so it would misread "miss." and "ill." too.
    listed = {word for word in _abbreviations(lang) if bare[word] <= dotted[word]}
    parameters.abbrev_types = learned | listed
    return parameters


def read_punkt_tab(folder: Path) -> PunktParameters:
    """NLTK's own loader refuses files that a group can write, as a shared cache has them."""

    def rows(name: str) -> list[list[str]]:
        return [line.split("\t") for line in (folder / name).read_text(encoding="utf-8").split("\n") if line]

    parameters = PunktParameters()
    parameters.abbrev_types = {word for (word,) in rows("abbrev_types.txt")}
    parameters.collocations = set(map(tuple, rows("collocations.tab")))
    parameters.sent_starters = {word for (word,) in rows("sent_starters.txt")}
    parameters.ortho_context.update((word, int(flags)) for word, flags in rows("ortho_context.tab"))
    return parameters


def save_parameters(parameters: PunktParameters, path: Path) -> None:
    write_json(path, _as_saved(parameters))


def splitter_of(parameters: PunktParameters) -> SentenceEnds:
    return SentenceEnds(**_as_saved(parameters))


def _as_saved(parameters: PunktParameters) -> dict[str, Any]:
    return {
        "abbreviations": sorted(parameters.abbrev_types),
        "collocations": sorted(parameters.collocations),
        "sentence_starters": sorted(parameters.sent_starters),
        "orthography": {word: flags for word, flags in sorted(parameters.ortho_context.items()) if flags},
    }


def _abbreviations(lang: str) -> set[str]:
    rules = token_rules(lang)
    cases = rules.special_cases if rules else ()
    return {case[:-1].lower() for case in cases if case.endswith(".") and _WORD.fullmatch(case)}


def _dotted_words_mid_sentence(text: str) -> Iterator[str]:
    for piece in _PIECE_WITH_A_PERIOD.finditer(text):
        for match in _WORD.finditer(text, *piece.span()):
            if match[2] and _goes_on(text[match.end() : match.end() + 2]):
                yield match[1].lower()


def _goes_on(after_period: str) -> bool:
    """Whether the two characters after a period show that its sentence has not ended."""
    following = after_period.strip(" ")[:1]
    return following.islower() or following.isdigit() or following in (",", ";", ":")
