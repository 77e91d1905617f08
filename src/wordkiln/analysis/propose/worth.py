"""How much a word, a term or a sense deserves an entry, which is what the sheet is sorted by first."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.propose.frequencies import NEARBY, Usage
from wordkiln.analysis.propose.selection import Missing
from wordkiln.models.relations.placement.placer import Placement
from wordkiln.models.senses.estimate import SenseEstimate
from wordkiln.models.wordnet.synsets import Synset

# Each grade, with the least worth that gets it.
_GRADES = {"likely": 0.5, "possible": 0.2, "doubtful": 0.0}
# A word that is in this many passages keeps half of its worth. That is in a million words, and grows with the
# root of their number.
_HALF_PASSAGES = 6
# By part of speech, a plain word's worth and a hyphenated one's. Any two words can make a modifier.
_BY_SHAPE = {"n": (1.0, 0.7), "v": (0.9, 0.7), "a": (0.7, 0.35), "r": (0.35, 0.2)}
_OF_A_RESPELLING = 0.45
# Termhood tells a term from a chance meeting, and an entry needs more. These odds give half the worth.
_HALF_ODDS = 10
# A term that is a whole phrase in under this share of its uses is rather the end of longer ones.
_WHOLE_SHARE = 0.35
# A word is wholly a topic if this share of its uses, beyond chance, closely follow another.
_TOPICAL_SHARE = 0.3
_WORDS_PER_SENTENCE = 22
# A new sense needs this many uses, and this probability that none of the old ones fits.
_FEWEST_FOR_A_SENSE, _LEAST_MISFIT = 20, 0.2
# The log to base 2 of how much commoner than in everyday text a field's own word is.
_FULL_KEYNESS = 5
# Each term with the same hypernym as an earlier one is moved back by this factor, so the first rows vary.
_REPEAT_DISCOUNT = 0.93
# And by this one if it is a kind of another new term, which is its real hypernym and so should come first.
_NESTED_DISCOUNT = 0.5


class Entry(NamedTuple):
    usage: Usage
    # A score from 0 to 1, and no probability.
    worth: float
    respelling_of: str | None = None
    # For a new sense, the one of WordNet's that comes nearest.
    known_sense: Synset | None = None

    @property
    def grade(self) -> str:
        return next(grade for grade, least in _GRADES.items() if self.worth >= least)


def new_words(missing: Iterable[Missing], corpus_words: int) -> list[Entry]:
    """A term has its termhood. A word is judged by its shape, and by whether texts dwell on it."""
    entries, half = [], _HALF_PASSAGES * math.sqrt(max(corpus_words / 1e6, 1))
    for usage, respelling_of, termhood in missing:
        if respelling_of:
            worth = _OF_A_RESPELLING
        elif termhood is not None:
            worth = termhood / (termhood + _HALF_ODDS * (1 - termhood))
            worth *= (1 + min(usage.typical / usage.count / _WHOLE_SHARE, 1)) / 2
        else:
            worth = _BY_SHAPE[usage.part_of_speech]["-" in usage.lemma]
            worth *= (1 + _topicality(usage, corpus_words)) / 2
        passages = _passages(usage)
        entries.append(Entry(usage, worth * passages / (passages + half), respelling_of))
    return entries


def new_senses(usages: Iterable[Usage], estimate: SenseEstimate, corpus_words: int) -> list[Entry]:
    """Those of these words that fit none of their senses well. `estimate` is of all the wordnet's words.

    A field's own sense also makes its word a topic, and commoner than WordNet's counts would have it.
    """
    wordnet, entries = estimate.wordnet, []
    numbers = {word.replace("_", " "): number for number, word in enumerate(wordnet.words)}
    tagged = np.bincount(wordnet.senses[:, 1], wordnet.senses[:, 3], len(wordnet.words)) + 1
    everyday_rates = tagged / tagged.sum()
    for usage in usages:
        number = numbers[usage.lemma]
        misfit = float(estimate.none_fits[number])
        senses = estimate.senses(wordnet.words[number], usage.part_of_speech)
        if usage.count < _FEWEST_FOR_A_SENSE or misfit < _LEAST_MISFIT or not senses:
            continue
        keyness = math.log2(usage.count / corpus_words / everyday_rates[number])
        signs = (
            misfit,
            min(max(keyness, 1) / _FULL_KEYNESS, 1),
            (1 + 2 * _topicality(usage, corpus_words)) / 3,
        )
        worth = math.prod(signs) * usage.count / (usage.count + 2 * _FEWEST_FOR_A_SENSE)
        entries.append(Entry(usage, worth, known_sense=wordnet.synset(senses[0][0])))
    return entries


def sheet_order(entries: Sequence[Entry], placements: Sequence[Placement | None]) -> list[int]:
    """By grade, and then by worth, count and, for a new word, how sure its first hypernym is."""
    scores, terms = [], {entry.usage.lemma for entry in entries if " " in entry.usage.lemma}
    for entry, placement in zip(entries, placements, strict=True):
        sureness = placement.hypernyms[0].probability if placement and placement.hypernyms else 0
        if not terms.isdisjoint(_inner_terms(entry.usage.lemma)):
            sureness *= _NESTED_DISCOUNT
        scores.append(
            entry.worth * math.log1p(_passages(entry.usage)) * (1 if entry.known_sense else sureness)
        )
    grades = [list(_GRADES).index(entry.grade) for entry in entries]

    def in_order() -> list[int]:
        return sorted(range(len(entries)), key=lambda at: (grades[at], -scores[at], -entries[at].worth))

    seen = Counter[str]()
    for at in in_order():
        placement = placements[at]
        if placement and placement.hypernyms and not entries[at].known_sense:
            hypernym = placement.hypernyms[0].synset.id
            scores[at] *= _REPEAT_DISCOUNT ** seen[hypernym]
            seen[hypernym] += 1
    return in_order()


def _inner_terms(term: str) -> tuple[str, str]:
    """Without its first word, and without its last."""
    return term.partition(" ")[2], term.rpartition(" ")[0]


def _passages(usage: Usage) -> int:
    """One text that repeats its own coinage does not make it a field's word."""
    return usage.count - usage.repeated


def _topicality(usage: Usage, corpus_words: int) -> float:
    """From 0 to 1. A text that names its topic soon names it again, unlike `prospectively`."""
    by_chance = 1 - math.exp(-usage.count / corpus_words * NEARBY * _WORDS_PER_SENTENCE)
    return min(max(usage.repeated / usage.count - by_chance, 0) / _TOPICAL_SHARE, 1)
