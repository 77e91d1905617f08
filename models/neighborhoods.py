"""A word's nearest words, with its own forms and the terms that contain it set apart.

Every list of nearest words that a user sees of a model comes from `NeighborSearch.find`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wordkiln.arrays import Floats, row_lengths

from .nearest import NO_NEIGHBOR, find_nearest
from .queries import Term
from .word_lookup import UNKNOWN, WordFinder
from .wordnet.forms import WordForms

_JOINERS = re.compile(r"(?<=\w)[-_/](?=\w)")
# The rules write `ão` and `ões` without them. Other accents tell words apart, as in `avó` and `avô`.
_WITHOUT_TILDES = str.maketrans("ãõ", "ao")
# Each further search looks at this many times as many words.
_GROWTH = 8

# For each part of a word or a term, the words that it may be a form of, and itself.
_Parts = list[frozenset[str]]


@dataclass(frozen=True)
class Neighborhood:
    """The words around a word. Each list has words and their cosines, best first.

    Attributes:
        nearest: The nearest other words.
        inflections: Its own forms, such as `ran` for `running`.
        terms: The terms that contain it and would be among the nearest, such as `self-attention`.
    """

    nearest: list[tuple[str, float]] = field(default_factory=list)
    inflections: list[tuple[str, float]] = field(default_factory=list)
    terms: list[tuple[str, float]] = field(default_factory=list)

    @property
    def set_apart(self) -> list[str]:
        """The inflections and then the terms, without their cosines."""
        return [word for word, _ in self.inflections + self.terms]


class _Request(NamedTuple):
    # The words that were asked for, which no list has.
    own_rows: set[int]
    # Their other forms, by the model's table of lemmas.
    form_rows: set[int]
    # The one word whose further forms and terms are known by their spelling.
    headword: _Parts | None


class NeighborSearch:
    """Searches one model. Vectors from elsewhere have no known word rule, so nothing is set apart in them."""

    def __init__(self, finder: WordFinder, matrix: Floats, lang: str | None) -> None:
        self._finder, self._matrix, self._lengths = finder, matrix, row_lengths(matrix)
        self._table = finder.lemmas if finder.lemmas and not finder.lemmas.answers_for_forms else None
        # Where a parser gave the lemmas, only the rule for plurals is needed: it leaves those of names.
        self._forms = WordForms("" if finder.lemmas else lang or "")
        self._parts_by_word: dict[str, _Parts] = {}

    def find(
        self, units: Floats, asked: Sequence[Sequence[Term]], count: int, inflections: bool | None
    ) -> list[Neighborhood]:
        """For each query, given as a vector of length 1 and as the words that it was made of, if any."""
        requests = [self._request(terms, inflections) for terms in asked]
        found: dict[int, Neighborhood] = {}
        waiting, depth = list(range(len(requests))), 2 * count
        while waiting:
            excluded = [requests[at].own_rows | requests[at].form_rows for at in waiting]
            best = find_nearest(units[waiting], self._matrix, depth, excluded, self._lengths)
            for at, rows, cosines in zip(waiting, best.rows.tolist(), best.cosines.tolist(), strict=True):
                around = self._sorted_out(requests[at], zip(rows, cosines, strict=True), count)
                if len(around.nearest) >= count or depth >= len(self._matrix):
                    found[at] = self._with_forms(around, units[at], requests[at].form_rows)
            waiting, depth = [at for at in waiting if at not in found], depth * _GROWTH
        return [found[at] for at in range(len(requests))]

    def _request(self, terms: Sequence[Term], inflections: bool | None) -> _Request:
        finder = self._finder
        # The stray row of a form that its lemma answers for is the word itself, too.
        own = {find(term.word) for term in terms for find in (finder.row, finder.lemma_row)} - {UNKNOWN}
        families = [set(finder.inflections(row)) for row in own]
        if inflections is None:
            # `walked - walk + swim` asks for an inflection.
            inflections = any(len(family & own) > 1 for family in families)
        if inflections:
            return _Request(own, set(), None)
        headword = None
        if len(terms) == 1 and finder.normalized:
            row = finder.answering_row(terms[0].word)
            headword = self._parts(finder.spelling(terms[0].word) if row == UNKNOWN else finder.words[row])
        return _Request(own, set().union(*families) - own, headword)

    def _sorted_out(self, request: _Request, ranked: Iterable[tuple[int, float]], count: int) -> Neighborhood:
        around = Neighborhood()
        for row, cosine in ranked:
            if row == NO_NEIGHBOR or len(around.nearest) == count:
                break
            word = self._finder.words[row]
            parts = self._parts(word) if request.headword else []
            if not (request.headword and _contains(parts, request.headword)):
                around.nearest.append((word, cosine))
            elif len(parts) == len(request.headword):
                around.inflections.append((word, cosine))
            else:
                around.terms.append((word, cosine))
        return around

    def _with_forms(self, around: Neighborhood, unit: Floats, form_rows: set[int]) -> Neighborhood:
        """The table's forms are listed however far they are, since they rest on more than spelling."""
        for row in sorted(form_rows):
            cosine = float(self._matrix[row] @ unit / self._lengths[row])
            around.inflections.append((self._finder.words[row], cosine))
        around.inflections.sort(key=lambda form: -form[1])
        return around

    def _parts(self, word: str) -> _Parts:
        if word not in self._parts_by_word:
            self._parts_by_word[word] = list(map(self._bases, _JOINERS.split(word)))
        return self._parts_by_word[word]

    def _bases(self, part: str) -> frozenset[str]:
        lower = self._finder.rule.lower
        lemma = self._table.of(part) if self._table else part
        return frozenset([lower(lemma), *self._forms.bases(lower(part).translate(_WITHOUT_TILDES))])


def _contains(term: _Parts, headword: _Parts) -> bool:
    """Whether the term has a form of each of the headword's parts, one after another."""
    if len(term) == len(headword) == 1:
        return not term[0].isdisjoint(headword[0])
    return any(
        all(not own.isdisjoint(other) for own, other in zip(headword, term[start:], strict=False))
        for start in range(len(term) - len(headword) + 1)
    )
