"""The candidates of spaCy's English lemmatizer, from its tables, since importing spaCy takes a second."""

from pathlib import Path
from typing import NamedTuple

import srsly

# The tables know a part of speech by spaCy's hash of its name in small letters.
_TABLE_KEYS = {
    "NOUN": 16833663260455505849,
    "VERB": 6360137228241296794,
    "ADJ": 12401032943472870168,
    "ADV": 10054248821341768113,
}


class LemmaRules(NamedTuple):
    """Those of one part of speech."""

    upos: str
    # Each ending, and what replaces it.
    endings: list[tuple[str, str]]
    exceptions: dict[str, list[str]]
    known: frozenset[str]

    def candidates(self, form: str) -> list[str]:
        """The lemmas that spaCy finds for an inflected form in small letters, in no particular order."""
        stems = [form.removesuffix(old) + new for old, new in self.endings if form.endswith(old)]
        plausible = [stem for stem in stems if stem in self.known or not stem.isalpha()]
        return [lemma for lemma in self.exceptions.get(form, []) + plausible or stems if lemma]

    def rivals(self, form: str, lemma: str) -> list[str]:
        """What else the form's lemma may be. A word such as `species` may be its own."""
        candidates = self.candidates(form)
        if lemma not in candidates:
            # Another of the pipeline's rules gave it.
            return []
        # A verb's irregular form is often another verb too, as `ground` is.
        if form in self.known and not (self.upos == "VERB" and form in self.exceptions):
            candidates.append(form)
        return [each for each in candidates if each != lemma and self._may_inflect_as(each, form)]

    def is_irregular(self, form: str, lemma: str) -> bool:
        return lemma in self.exceptions.get(form, ())

    def _may_inflect_as(self, lemma: str, form: str) -> bool:
        """`sit` doubles its last letter, so `sited` is no form of it."""
        if form in self.exceptions or form in (lemma, f"{lemma}s"):
            return True
        return not any(lemma + lemma[-1] + ending in self.exceptions for ending, _ in self.endings)


def read_rules(tables: Path) -> dict[str, LemmaRules]:
    """By UPOS tag, from a lemmatizer's `lookups.bin`."""
    stored = srsly.read_msgpack(tables)
    endings, exceptions, known = (stored.get(f"lemma_{name}", {}) for name in ("rules", "exc", "index"))
    return {
        upos: LemmaRules(upos, endings.get(key, []), exceptions.get(key, {}), frozenset(known.get(key, ())))
        for upos, key in _TABLE_KEYS.items()
    }
