"""An attribute ruler's rules for single tokens, and which words they can tell from the rest."""

import re
from collections.abc import Iterator
from typing import Any

from spacy.pipeline import AttributeRuler

SPELLINGS = {"ORTH", "TEXT", "LOWER"}
# A condition on these holds for all words alike, but for white space.
_NOT_OF_THE_WORD = {"TAG", "POS", "MORPH", "DEP", "IS_SPACE", "IS_SENT_START", "SENT_START", "OP"}


def without_context(pipes: dict[str, Any]) -> dict[str, Any]:
    """The components, less the rules that need a token's neighbours. idioms.py finds where those apply."""
    kept = dict(pipes)
    for name, pipe in pipes.items():
        if isinstance(pipe, AttributeRuler):
            kept[name] = AttributeRuler(pipe.vocab)
            rules: Any = pipe.patterns
            for rule in rules:
                if single := [pattern for pattern in rule["patterns"] if len(pattern) == 1]:
                    kept[name].add(single, rule["attrs"])
            # spaCy warns of a ruler that has no rules.
            if not kept[name].patterns:
                del kept[name]
    return kept


def conditions(ruler: AttributeRuler) -> Iterator[tuple[str, Any]]:
    """Such as `("TAG", "VB")` and `("LOWER", {"IN": ["be", "do"]})`."""
    rules: Any = ruler.patterns
    for rule in rules:
        for pattern in rule["patterns"]:
            for token in pattern:
                yield from ((attribute.upper(), wanted) for attribute, wanted in token.items())


class NamedWords:
    """The words that a rule may single out. The rules treat all others alike."""

    def __init__(self, rulers: list[AttributeRuler]) -> None:
        self._lowered: set[str] = set()
        self._patterns: list[tuple[str, re.Pattern[str]]] = []
        self._holds_all = False
        for ruler in rulers:
            for attribute, wanted in conditions(ruler):
                if attribute in SPELLINGS:
                    self._add(attribute, wanted if isinstance(wanted, dict) else {"IN": [wanted]})
                elif attribute not in _NOT_OF_THE_WORD:
                    self._holds_all = True

    def __contains__(self, word: str) -> bool:
        lowered = word.lower()
        if self._holds_all or lowered in self._lowered or word.isspace():
            return True
        for attribute, pattern in self._patterns:
            if pattern.search(lowered if attribute == "LOWER" else word):
                return True
        return False

    def _add(self, attribute: str, tests: dict[str, Any]) -> None:
        for test, value in tests.items():
            if test.upper() in ("IN", "NOT_IN") and all(isinstance(word, str) for word in value):
                self._lowered.update(word.lower() for word in value)
            elif test.upper() == "REGEX" and isinstance(value, str):
                self._patterns.append((attribute, re.compile(value)))
            else:
                self._holds_all = True
