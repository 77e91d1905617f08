"""Which word of a vocabulary answers for what a user writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from wordkiln.formats.text_tables import StoredText
from wordkiln.normalization import WordRule

UNKNOWN = -1
# With fewer uses than this, a word's vector is mostly chance.
RARE_COUNT = 20


@dataclass(frozen=True)
class Match:
    """Where a word's vector comes from.

    Attributes:
        word: The model's own word or, for n-grams, the spelling that they are taken from.
        source: `word` for the word itself in the model's spelling, `lemma` or `n-grams`.
        count: How often training saw `word`, if that is known.
    """

    word: str
    source: Literal["word", "lemma", "n-grams"]
    count: int | None = None

    @property
    def is_rare(self) -> bool:
        return self.count is not None and self.count < RARE_COUNT

    @property
    def remark(self) -> str | None:
        """What a reader should know before trusting the vector."""
        if self.source == "n-grams":
            return "not in the vocabulary, so from its n-grams"
        remarks = []
        if self.source == "lemma":
            remarks.append(f"through its lemma {self.word}")
        if self.is_rare:
            remarks.append(f"rare, with a count of {self.count}")
        return "; ".join(remarks) or None


@dataclass(frozen=True)
class LemmaTable:
    # The lemma that the parser gave a form most often, where that is not the form itself.
    usual: Mapping[str, str]
    # Whether the model's words are lemmas, so that a form is answered by its lemma.
    answers_for_forms: bool = False
    # Forms that answer for themselves all the same, as the noun `meeting` does beside `meet`.
    own_words: frozenset[str] = frozenset()

    def of(self, word: str) -> str:
        return self.usual.get(word, word)


@dataclass(frozen=True, eq=False)
class WordFinder:
    words: Sequence[str]
    normalized: bool
    rule: WordRule
    lemmas: LemmaTable | None
    # It says which phrase a plural is under.
    text: StoredText | None = None

    def row(self, word: str) -> int:
        """By its spelling alone."""
        if word in self.rows:
            return self.rows[word]
        if not self.normalized:
            return next((self.rows[form] for form in plain_spellings(word) if form in self.rows), UNKNOWN)
        word = self.rule.normalize(word)
        if "_" in word and word not in self.rows:
            word = self.singulars.get(self.rule.lower(word), word)
        if self.rule.keep_case and word not in self.rows:
            return self._rows_in_any_case.get(self.rule.lower(word), UNKNOWN)
        return self.rows.get(word, UNKNOWN)

    def lemma_row(self, word: str) -> int:
        """In a model of lemmas, the row that answers for an inflected form."""
        if self.lemmas is None or not self.lemmas.answers_for_forms:
            return UNKNOWN
        form = word if word in self.rows else self.rule.normalize(word)
        if self.rule.keep_case and form not in self.rows and form not in self.lemmas.usual:
            row = self.row(form)
            form = (
                self.words[row] if row != UNKNOWN else self._forms_in_any_case.get(self.rule.lower(form), "")
            )
        if form not in self.lemmas.usual or (form in self.lemmas.own_words and form in self.rows):
            return UNKNOWN
        return self.rows.get(self.lemmas.usual[form], UNKNOWN)

    def answering_row(self, word: str) -> int:
        row = self.lemma_row(word)
        return self.row(word) if row == UNKNOWN else row

    def spelling(self, word: str) -> str:
        """As the model's corpus would have written it."""
        return self.rule.normalize(word) if self.normalized else word

    def inflections(self, row: int) -> list[int]:
        """In a model of forms that knows their lemmas, the rows that share this one's lemma, with itself."""
        if self.lemmas is None or self.lemmas.answers_for_forms:
            return [row]
        # `meeting` is a form of `meet`, and the lemma of `meetings`.
        lemmas = {self.words[row], self.lemmas.of(self.words[row])}
        forms = lemmas.union(*(self._forms_by_lemma.get(lemma, ()) for lemma in lemmas))
        return list({row, *(self.rows[form] for form in forms if form in self.rows)})

    @cached_property
    def rows(self) -> dict[str, int]:
        # Backwards, so that the first of two equal words wins.
        return dict(zip(reversed(self.words), range(len(self.words) - 1, -1, -1), strict=True))

    @cached_property
    def singulars(self) -> dict[str, str]:
        """By the plural of a phrase, the phrase, as `language_model` for `language_models`."""
        phrases = self.text.parsed().phrases if self.text else []
        return {
            "_".join(tokens): phrase.replace(" ", "_")
            for phrase, tokens in phrases
            if "".join(tokens) != phrase.replace(" ", "")
        }

    @cached_property
    def _rows_in_any_case(self) -> dict[str, int]:
        return {self.rule.lower(self.words[row]): row for row in reversed(range(len(self.words)))}

    @cached_property
    def _forms_in_any_case(self) -> dict[str, str]:
        forms = list(self.lemmas.usual) if self.lemmas else []
        return {self.rule.lower(form): form for form in reversed(forms)}

    @cached_property
    def _forms_by_lemma(self) -> dict[str, list[str]]:
        forms: dict[str, list[str]] = {}
        for form, lemma in self.lemmas.usual.items() if self.lemmas else ():
            forms.setdefault(lemma, []).append(form)
        return forms


def plain_spellings(word: str) -> tuple[str, ...]:
    """What a look-up falls back on in vectors whose rule is not known, best first."""
    if " " not in word:
        return (word.lower(),)
    joined = "_".join(word.split())
    return word.lower(), joined, joined.lower()
