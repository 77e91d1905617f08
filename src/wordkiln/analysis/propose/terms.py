"""Tells a term, such as "vector space", from a noun that happens to be described, as in "large space"."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wordkiln.analysis.propose.frequencies import Usage
from wordkiln.analysis.propose.known import KnownWords
from wordkiln.analysis.propose.occurrences import FUNCTION_WORD, NAME

_SHORTEST_WORD = 3
# Shares of a term's occurrences: in the singular, as a whole phrase, and within one longer term.
_LEAST_SINGULAR, _LEAST_WHOLE, _MOST_IN_LONGER = 0.05, 0.5, 0.7
# An adjective that is this often a predicate or graded, as `large` is and `nuclear` is not, only describes.
_MOST_GRADED = 0.12
# Normalised pointwise mutual information is 0 for words that meet by chance, and 1 for those that never part.
# The looser a modifier, the more is needed.
_LEAST_ASSOCIATION, _LEAST_IF_DESCRIPTIVE, _LEAST_IF_GRADED = 0.3, 0.45, 0.5
# Chance can make a rare pair look tight. Under this count, each factor of e costs it this much.
_SURE_COUNT, _DOUBT = 50, 0.05


class TermJudge:
    def __init__(
        self, known: KnownWords, words: Sequence[Usage], terms: Sequence[Usage], corpus_words: int
    ) -> None:
        self._known, self._language = known, known.language
        self._terms, self._corpus_words = terms, corpus_words
        # By form, its commonest use, and by lemma, its count.
        self._uses: dict[str, Usage] = {}
        self._counts: Counter[str] = Counter()
        for usage in words:
            self._counts[usage.lemma] += usage.count
            for form, count in usage.forms.items():
                if form not in self._uses or count > self._uses[form].forms[form]:
                    self._uses[form] = usage
        # By the form of a term, the highest count of a longer one that holds it.
        self._in_longer: Counter[str] = Counter()
        for usage in terms:
            for form, count in usage.forms.items():
                for shorter in (form.partition(" ")[2], form.rpartition(" ")[0]):
                    self._in_longer[shorter] = max(self._in_longer[shorter], count)

    def headwords(self) -> Iterator[Usage]:
        """Each in the singular, with its adjectives in agreement, unless it is mostly plural."""
        groups: dict[tuple[str, ...], list[Usage]] = defaultdict(list)
        for usage in self._terms:
            words = usage.lemma.split()
            if self._language.is_head_first:
                words = [self._lemma_of(word).removesuffix("s") for word in words]
            groups[tuple(words)].append(usage)
        for group in groups.values():
            usage = sum(group[1:], group[0])
            least = _LEAST_SINGULAR * usage.count
            singulars = [each.lemma for each in group if each.forms.get(each.lemma, 0) >= least]
            lemma = min(singulars, key=len, default=usage.commonest_form)
            yield replace(usage, lemma=lemma, part_of_speech="n")

    def is_phrase(self, usage: Usage) -> bool:
        """And not a fragment, as "domestic product" is."""
        in_longer = sum(self._in_longer[form] for form in usage.forms)
        return usage.typical >= _LEAST_WHOLE * usage.count and in_longer < _MOST_IN_LONGER * usage.count

    def is_new_term(self, usage: Usage) -> bool:
        forms = [form for form in usage.lemma.split() if form not in self._language.links]
        if len(forms) < 2 or not all(len(form) >= _SHORTEST_WORD and form in self._uses for form in forms):
            return False
        head = forms[0] if self._language.is_head_first else forms[-1]
        if self._lemma_of(head) in self._language.free_heads:
            return False
        modifiers = [form for form in forms if form != head]
        if not all(map(self._is_content_word, forms)) or any(map(self._is_free, modifiers)):
            return False
        least = max(map(self._least_association, modifiers), default=_LEAST_ASSOCIATION)
        return self._association(usage.count, forms) >= least and not self._is_known(usage, head)

    def _is_known(self, usage: Usage, head: str) -> bool:
        """In the singular or the plural."""
        words = usage.lemma.split()
        singular = " ".join(self._lemma_of(word) if word == head else word for word in words)
        forms = (singular, " ".join(map(self._lemma_of, words)), *usage.forms)
        return any(self._known.spelling_of(form, "n") for form in forms)

    def _is_free(self, form: str) -> bool:
        usage, language = self._uses[form], self._language
        is_listed = not language.free_modifiers.isdisjoint([form, usage.lemma])
        return is_listed or form.partition("-")[0] in language.free_prefixes

    def _is_content_word(self, form: str) -> bool:
        """It may be commoner in names, as `sea` is, if the wordnet has it."""
        usage = self._uses[form]
        if usage.part_of_speech == NAME:
            return self._known.has(form, "n") or self._known.has(form, "a")
        return usage.part_of_speech != FUNCTION_WORD

    def _least_association(self, modifier: str) -> float:
        usage = self._uses[modifier]
        if usage.part_of_speech == "a" and usage.typical > _MOST_GRADED * usage.count:
            return _LEAST_IF_GRADED
        if usage.part_of_speech != "n" and self._known.is_descriptive(usage.lemma):
            return _LEAST_IF_DESCRIPTIVE
        return _LEAST_ASSOCIATION

    def _association(self, count: int, forms: list[str]) -> float:
        together = math.log(count / self._corpus_words)
        by_chance = sum(math.log(self._counts[self._lemma_of(form)] / self._corpus_words) for form in forms)
        doubt = _DOUBT * math.log(max(_SURE_COUNT / count, 1))
        return (together - by_chance) / ((len(forms) - 1) * -together) - doubt

    def _lemma_of(self, form: str) -> str:
        return self._uses[form].lemma if form in self._uses else form
