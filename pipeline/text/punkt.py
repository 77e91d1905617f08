"""Punkt's parameters (Kiss and Strunk 2006): learned from the corpus, or NLTK's pretrained ones."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer, PunktTrainer
from spacy.language import Language

from wordkiln.formats.atomic import write_json

_WORD = re.compile(r"([^\W\d]+(?:\.[^\W\d]+)*)(\.?)")
# Wider than Punkt's own search.
_POSSIBLE_STOP = re.compile(
    r"""
    [.?!]
    (?= (?<=\.) [ ] (\w[^ ]*)       # "end. Next", where the group is "Next"
      | [^\w,]                      # "end.) Next" or "end! Next"
    )
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[^.?!]+|(?:\w+\.)+\w+")
_CACHED_VERDICTS = 50_000


class _QuickPunkt(PunktSentenceTokenizer):  # type: ignore[misc]
    """Punkt, with its search spared where a period stands plainly between two words."""

    def __init__(self, parameters: PunktParameters) -> None:
        super().__init__(parameters)
        self._doubtful = parameters.abbrev_types | {first for first, _ in parameters.collocations}
        self.text_contains_sentbreak = lru_cache(_CACHED_VERDICTS)(super().text_contains_sentbreak)

    def tokenize(self, text: str) -> list[str]:
        """The sentences of single-spaced text."""
        sentences: list[str] = []
        # A sentence is settled while it holds no stop that needs Punkt's search.
        start, is_settled = 0, True
        for stop in _POSSIBLE_STOP.finditer(text):
            at, following = stop.start(), stop[1]
            word = text[max(text.rfind(" ", start, at) + 1, start) : at]
            if not following or not (word.isalpha() or _PLAIN_WORD.fullmatch(word)):
                is_settled = False
                continue
            is_ordinary = len(word) > 1 and word.isalpha() and word.lower() not in self._doubtful
            if is_ordinary or self.text_contains_sentbreak(f"{word}. {following}"):
                sentence = text[start : at + 1]
                sentences += [sentence] if is_settled else super().tokenize(sentence)
                start, is_settled = at + 2, True
        rest = text[start:]
        sentences += [rest] if is_settled and text else super().tokenize(rest)
        return sentences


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
    saved = {
        "abbreviations": sorted(parameters.abbrev_types),
        "collocations": sorted(parameters.collocations),
        "sentence_starters": sorted(parameters.sent_starters),
        "orthography": {word: flags for word, flags in sorted(parameters.ortho_context.items()) if flags},
    }
    write_json(path, saved)


def load_splitter(path: Path) -> PunktSentenceTokenizer:
    return splitter_of(json.loads(path.read_text(encoding="utf-8")))


def splitter_of(parameters: PunktParameters | dict[str, Any]) -> PunktSentenceTokenizer:
    """From parameters, or from the JSON that they were saved as."""
    return _QuickPunkt(_parameters(**parameters) if isinstance(parameters, dict) else parameters)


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
