"""Chooses the counted words and terms that a wordnet lacks and a lexicographer would consider."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from wordkiln.analysis.propose.frequencies import Usage
from wordkiln.analysis.propose.known import KnownWords
from wordkiln.analysis.propose.occurrences import AFTER, BEFORE, FUNCTION_WORD, NAME, TERM
from wordkiln.analysis.terms.finder import Term
from wordkiln.models.wordnet.synsets import PARTS_OF_SPEECH
from wordkiln.pipeline.phrases.languages import term_rules

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_VOWEL = re.compile("[aeiouyáàâãéêíóôõú]")
_SHORTEST_WORD = 3
# Limits on shares of a word's occurrences.
_MOST_CAPITALISED = 0.4
_MOST_AS_NAME = 0.6
_MOST_AS_FUNCTION_WORD = 0.15
_MOST_AMONG_UNKNOWN = 0.4
_MOST_WITH_ONE_NEIGHBOUR = 0.8
_LEAST_IN_PROSE = 0.55
_LEAST_ALONE = 0.1
# A tagger errs, so a word's lesser part of speech needs this share of the word, and of typical uses.
_LEAST_OF_WORD, _LEAST_TYPICAL = 0.1, 0.4


class Missing(NamedTuple):
    usage: Usage
    # The wordnet's spelling, if it has the word in another.
    respelling_of: str | None
    # From 0.5 to 1. A single word has none.
    termhood: float | None


class Selector:
    def __init__(self, known: KnownWords, usages: Sequence[Usage], terms: Mapping[str, Term]) -> None:
        self._known, self._language = known, known.language
        self._by_lemma = {(usage.lemma, usage.part_of_speech): usage for usage in usages}
        self._words = [usage for usage in usages if usage.part_of_speech not in (BEFORE, AFTER, TERM)]
        self._terms, self._free_prefixes = terms, term_rules(known.lang).free_prefixes
        # By form, its count in each part of speech.
        self._tags: dict[str, Counter[str]] = defaultdict(Counter)
        for usage in self._words:
            for form, count in usage.forms.items():
                self._tags[form][usage.part_of_speech] += count

    def missing(self, min_count: int) -> list[Missing]:
        """The most frequent first. Of spellings that differ only by a hyphen for a space, the commonest."""
        found: dict[tuple[str, str], Missing] = {}
        for usage in sorted(
            self._headwords(), key=lambda each: (-each.count, each.lemma, each.part_of_speech)
        ):
            lemma, part = usage.lemma, usage.part_of_speech
            if usage.count < min_count or self._is_listed(usage) or not self._is_ordinary(usage):
                continue
            spelling = self._known.spelling_of(lemma, part)
            if term := self._terms.get(lemma):
                is_wanted: object = spelling or self._is_new_term(term)
            else:
                is_wanted = self._is_word(usage) and (spelling or not self._is_inflection(usage))
            if is_wanted:
                missing = Missing(usage, spelling, term.termhood if term else None)
                found.setdefault((lemma.replace("-", " "), part), missing)
        return list(found.values())

    def _headwords(self) -> Iterator[Usage]:
        """Each under the form that a dictionary would give it."""
        for (_, part), usage in self._by_lemma.items():
            if part == TERM:
                yield replace(usage, part_of_speech="n")
        for usage in self._words:
            part = usage.part_of_speech
            # A lemma with a space is a contraction's, or a verb's with its pronoun.
            if part in (NAME, FUNCTION_WORD) or " " in usage.lemma:
                continue
            if usage.lemma in usage.forms:
                yield usage
            elif part == "n" and not any(self._known.has(usage.lemma, other) for other in "nv"):
                # It is only ever plural. A lemmatiser may then guess `combinatoric` or `subcategorie`.
                is_sure = usage.commonest_form == usage.lemma + "s" and not usage.lemma.endswith(("c", "e"))
                yield usage if is_sure else replace(usage, lemma=usage.commonest_form)

    def listed(self, min_count: int) -> list[Usage]:
        """The nouns and verbs that the wordnet has, and that are mainly those parts of speech here."""
        return [
            usage
            for usage in self._words
            if usage.part_of_speech in ("n", "v")
            and usage.count >= min_count
            and len(usage.lemma) > _SHORTEST_WORD
            and self._known.has(usage.lemma, usage.part_of_speech)
            and usage is max(self._uses_of(usage.lemma), key=lambda each: each.count)
            and self._is_ordinary(usage)
            and self._stands_alone(usage)
        ]

    def _stands_alone(self, usage: Usage) -> bool:
        """Unlike `spite` and `basal`, it is sometimes inflected, or has the syntax of its part of speech."""
        inflected = usage.count - usage.forms.get(usage.lemma, 0)
        return inflected + usage.typical >= _LEAST_ALONE * usage.count

    def _is_listed(self, usage: Usage) -> bool:
        """By its lemma or, as `goods` is, by the way it is mostly written."""
        part = usage.part_of_speech
        as_written = sum(count for form, count in usage.forms.items() if self._known.has(form, part))
        return self._known.has(usage.lemma, part) or 2 * as_written > usage.count

    def _is_ordinary(self, usage: Usage) -> bool:
        """Neither a name, nor foreign, nor a scrap of markup or of a formula."""
        letters, words = self._language.letters, usage.lemma.split(" ")
        if not all(map(_WORD.fullmatch, words)):
            return False
        if letters and not (set(usage.lemma) <= {*letters, " ", "-"} and all(map(_VOWEL.search, words))):
            return False
        if term := self._terms.get(usage.lemma):
            # The term finder has left out foreign ones, and a term often has capitals where it is defined.
            return not term.is_name
        return (
            usage.lower_case > 0
            and usage.capitalised <= _MOST_CAPITALISED * (usage.capitalised + usage.lower_case)
            and usage.in_prose >= _LEAST_IN_PROSE * usage.count
            and usage.among_unknown <= _MOST_AMONG_UNKNOWN * usage.count
        )

    def _is_new_term(self, term: Term) -> bool:
        """Its head is no letter or symbol, and the wordnet has none of its forms in any spelling."""
        singulars = map(" ".join, term_rules(self._known.lang).singulars(term.text.split()))
        is_known = any(self._known.spelling_of(form, "n") for form in (*term.forms, *singulars))
        return len(term.head) >= _SHORTEST_WORD and not is_known

    def _is_word(self, usage: Usage) -> bool:
        """Whether the lemma and the part of speech can be believed."""
        if not self._is_well_formed(usage) or self._is_bound(usage):
            return False
        lemma, part = usage.lemma, usage.part_of_speech
        tags = sum((self._tags[form] for form in usage.forms), Counter[str]())
        total = tags.total()
        is_typical = usage.typical >= _LEAST_TYPICAL * usage.count
        # `arsenal` is a noun, however often it is a club.
        is_name = tags[NAME] > _MOST_AS_NAME * total and not (part == "n" and is_typical)
        if is_name or tags[FUNCTION_WORD] > _MOST_AS_FUNCTION_WORD * total:
            return False
        others = [other for other in PARTS_OF_SPEECH if other != part]
        is_known = any(self._known.spelling_of(lemma, other) for other in others)
        if not is_known and all(tags[part] >= tags[other] for other in others):
            return True
        if usage.count >= _LEAST_OF_WORD * total and self._known.spelling_of(lemma, part):
            return True
        # A verb that is conjugated is no slip of the tagger's, however common the noun is.
        is_conjugated = part == "v" and sum(count > 1 for count in usage.forms.values()) > 2
        return is_typical and (is_conjugated or usage.count >= _LEAST_OF_WORD * total)

    def _is_well_formed(self, usage: Usage) -> bool:
        lemma, language = usage.lemma, self._language
        pieces = lemma.split("-")
        if max(map(len, pieces)) < _SHORTEST_WORD or lemma.endswith(language.inflected_endings):
            return False
        if len(pieces) > 1 and pieces[0] in self._free_prefixes:
            return False
        if usage.part_of_speech == "v":
            inflections = usage.forms.keys() - {lemma}
            is_conjugated = any(form.endswith(language.conjugated_endings) for form in inflections)
            return is_conjugated and lemma.endswith(language.verb_endings)
        if usage.part_of_speech == "r":
            return lemma.endswith(language.adverb_endings) and not self._known.has(lemma, "n")
        return True

    def _is_bound(self, usage: Usage) -> bool:
        """Whether it is only a part of one expression, as in "a priori" and "de repente"."""
        if usage.part_of_speech == "v":
            return False
        total = sum(each.lower_case for each in self._uses_of(usage.lemma))
        # By side, the neighbour that it nearly always has there.
        fixed = {}
        for side in (BEFORE, AFTER):
            neighbours = self._by_lemma.get((usage.lemma, side))
            if neighbours and max(neighbours.forms.values()) > _MOST_WITH_ONE_NEIGHBOUR * total:
                fixed[side] = neighbours.commonest_form
        # With both sides fixed, the sentence is repeated, which says nothing of the word.
        if len(fixed) != 1:
            return False
        [(side, neighbour)] = fixed.items()
        commonest = max(self._uses_of(neighbour), key=lambda each: each.count, default=None)
        if not commonest or commonest.part_of_speech != FUNCTION_WORD:
            return True
        # A word may well govern one preposition, and a noun may always have one article.
        return side == BEFORE and usage.typical <= _MOST_WITH_ONE_NEIGHBOUR * usage.count

    def _uses_of(self, lemma: str) -> list[Usage]:
        keys = ((lemma, part) for part in (*PARTS_OF_SPEECH, NAME, FUNCTION_WORD))
        return [self._by_lemma[key] for key in keys if key in self._by_lemma]

    def _is_inflection(self, usage: Usage) -> bool:
        """Of a word that the wordnet or the corpus has. A participle that is tagged an adjective is one."""
        lemma, part, known = usage.lemma, usage.part_of_speech, self._known
        # The rules know no parts of speech, and would make `gaming` a form of the noun `game`.
        if part == "n" and lemma.endswith(self._language.noun_endings):
            return False
        bases = known.rules.bases(lemma)[1:]
        if part == "a":
            if any(known.has(base, "v") for base in bases):
                return True
            endings = self._language.comparative_endings
            bases += [lemma.removesuffix(ending) for ending in endings if lemma.endswith(ending)]
        in_corpus = (self._by_lemma.get((base, part)) for base in bases)
        is_rarer = any(base and base.count > usage.count for base in in_corpus)
        return is_rarer or any(known.spelling_of(base, part) for base in bases)
