"""Puts each counted word and row of words under its singular."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Ints

from .candidates import COUNTS, SEPARATOR
from .languages import TermRules

Words = tuple[str, ...]
# With this many uses, a plural whose singular has under this share stays as it is, as "human rights" does.
_SURE_COUNT, _LEAST_SINGULAR = 40, 0.03
# A noun has this share of its uses parsed as one, or closing a phrase. With no parses, fewer must close one.
_LEAST_AS_NOUN, _LEAST_IF_UNPARSED = 0.4, 0.1
# "Rolling Stones" is no plural of "Rolling Stone". A form with more than this share of names is left alone.
_MOST_AS_NAME = 0.9


class Headwords:
    """A *form* is a row of the counts, and a *headword* is a singular with the forms that are under it."""

    def __init__(self, table: pa.Table, rules: TermRules) -> None:
        self._rules = rules
        self.forms: list[Words] = [tuple(text.split(SEPARATOR)) for text in table["text"].to_pylist()]
        self.row_of = {form: row for row, form in enumerate(self.forms)}
        self.of_forms = {name: table[name].to_numpy() for name in ("count", *COUNTS)}
        self.tokens = int(self.of_forms["count"][[len(form) == 1 for form in self.forms]].sum())
        self.has_tags = bool(self.of_forms["noun_count"].any())
        least = (_LEAST_AS_NOUN if self.has_tags else _LEAST_IF_UNPARSED) * self.of_forms["count"]
        self._is_noun = np.maximum(self.of_forms["noun_count"], self.of_forms["close_count"]) >= least

        singulars = dict(self._plurals_and_singulars())
        numbers: dict[Words, int] = {}
        spelt = (singulars.get(form, form) for form in self.forms)
        self.numbers: Ints = np.array([numbers.setdefault(each, len(numbers)) for each in spelt], np.int64)
        self.words = list(numbers)
        self.counts = {
            name: np.bincount(self.numbers, column, len(numbers)) for name, column in self.of_forms.items()
        }
        self.number_of = numbers | dict(zip(self.forms, self.numbers.tolist(), strict=True))

    def forms_by_number(self, wanted: Ints) -> dict[int, list[Words]]:
        """The headword itself is the first of its forms, even if the corpus has only its plural."""
        forms: dict[int, list[Words]] = defaultdict(
            list, {each: [self.words[each]] for each in wanted.tolist()}
        )
        for row in np.flatnonzero(np.isin(self.numbers, wanted)).tolist():
            own = forms[int(self.numbers[row])]
            if self.forms[row] != own[0]:
                own.append(self.forms[row])
        return forms

    def _plurals_and_singulars(self) -> Iterator[tuple[Words, Words]]:
        rules, row_of, counts = self._rules, self.row_of, self.of_forms["count"].tolist()
        is_name = (self.of_forms["name_count"] > _MOST_AS_NAME * self.of_forms["count"]).tolist()
        words = {form[0] for form in self.forms if len(form) == 1}
        plurals = {word for word in words if not words.isdisjoint(rules.singulars_of_word(word))}
        for row, form in enumerate(self.forms):
            if is_name[row] or plurals.isdisjoint(form) or form[rules.head_place(form)] not in plurals:
                continue
            guesses = [each for each in self._singular_nouns(form) if not is_name[row_of[each]]]
            singular = max(guesses, key=lambda each: counts[row_of[each]], default=None)
            uses = counts[row_of[singular]] if singular else 0
            if counts[row] >= _SURE_COUNT and uses < _LEAST_SINGULAR * counts[row]:
                continue
            if singular := singular or self._unseen_singular(form):
                yield form, singular

    def _singular_nouns(self, plural: Words) -> list[Words]:
        """Those that the corpus has. `models` has one, but neither `linguistics` nor `news` does."""
        guesses = (each for each in self._rules.singulars(plural) if each in self.row_of)
        return [each for each in guesses if self._is_noun[self.row_of[each]]]

    def _unseen_singular(self, form: Words) -> Words | None:
        """Only where there is no doubt, and no modifier has to agree."""
        place = self._rules.head_place(form)
        plural, counts = (form[place],), self.of_forms["count"]
        # A rare `datum` makes no singular of "training data".
        least = _LEAST_SINGULAR * counts[self.row_of[plural]]
        nouns = [each for each in self._singular_nouns(plural) if counts[self.row_of[each]] >= least]
        must_agree = self._rules.is_head_first and len(form) > 1 and form[1] not in self._rules.links
        return None if len(nouns) != 1 or must_agree else (*form[:place], *nouns[0], *form[place + 1 :])
