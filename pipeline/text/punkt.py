"""Punkt's parameters (Kiss and Strunk 2006): learned from the corpus, or NLTK's pretrained ones."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from nltk.tokenize.punkt import PunktParameters, PunktTrainer
from spacy.language import Language

from wordkiln.formats.atomic import write_json

from .sentence_ends import SentenceEnds

_WORD = re.compile(r"([^\W\d]+(?:\.[^\W\d]+)*)(\.?)")


def learn_parameters(paragraphs: Sequence[str], language: Language) -> PunktParameters:
    text = "\n\n".join(paragraphs)
    trainer = PunktTrainer()
    if text:
        trainer.train(text)
    parameters = trainer.get_params()

    bare: Counter[str] = Counter()
    dotted: Counter[str] = Counter()
    mid_sentence = set()
    for match in _WORD.finditer(text):
        word = match[1].lower()
        if match[2]:
            dotted[word] += 1
            if _goes_on(text[match.end() : match.end() + 2]):
                mid_sentence.add(word)
        elif match[1].islower() or len(word) == 1:
            bare[word] += 1
    # In a small sample, a short word that happens to end its sentences looks like an abbreviation.
    learned = {word for word in parameters.abbrev_types if word in mid_sentence or "." in word}
    # spaCy lists "Miss." and "Ill."; Punkt ignores case, so it would misread "miss." and "ill." too.
    listed = {word for word in _abbreviations(language) if bare[word] <= dotted[word]}
    parameters.abbrev_types = learned | listed
    return parameters


def read_punkt_tab(folder: Path) -> PunktParameters:
    def rows(name: str) -> list[list[str]]:
        return [line.split("\t") for line in (folder / name).read_text(encoding="utf-8").split("\n") if line]

    return _parameters(
        abbreviations=[word for (word,) in rows("abbrev_types.txt")],
        collocations=rows("collocations.tab"),
        sentence_starters=[word for (word,) in rows("sent_starters.txt")],
        orthography={word: int(flags) for word, flags in rows("ortho_context.tab")},
    )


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


def _parameters(
    abbreviations: list[str],
    collocations: list[list[str]],
    sentence_starters: list[str],
    orthography: dict[str, int],
) -> PunktParameters:
    parameters = PunktParameters()
    parameters.abbrev_types = set(abbreviations)
    parameters.collocations = set(map(tuple, collocations))
    parameters.sent_starters = set(sentence_starters)
    parameters.ortho_context.update(orthography)
    return parameters


def _abbreviations(language: Language) -> Iterable[str]:
    rules = getattr(language.tokenizer, "rules", None) or ()
    return {rule[:-1].lower() for rule in rules if rule.endswith(".") and _WORD.fullmatch(rule)}


def _goes_on(after_period: str) -> bool:
    """Whether the two characters after a period show that its sentence has not ended."""
    following = after_period.strip(" ")[:1]
    return following.islower() or following.isdigit() or following in (",", ";", ":")
