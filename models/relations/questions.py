"""Tests: question words with their accepted answers, and the relation to learn for them."""

import re
import zlib
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.errors import SettingsError

from ..vectors import UNKNOWN, Vectors
from ..wordnet.forms import look_alike
from ..wordnet.lexicon import Lexicon
from .candidates import Links, sources_of
from .options import RelationOptions
from .pair_files import PairSet
from .training_pairs import Relation, TrainingPairs

OWN_FILE = "the question file"
# In BATS's file names, or as the relation itself is named. The first to appear in a name counts.
_NAMES = {
    "hypernym": "hyperonym|hypernym",
    "hyponym": "hyponym",
    "has-substance": r"(meronyms?|has)[\W_]*substance",
    "is-member": r"(meronyms?|is)[\W_]*member",
    "has-part": r"(meronyms?|has)[\W_]*part",
    "synonym": "synonym",
    "antonym": "antonym",
}


@dataclass(frozen=True, eq=False)
class Test:
    name: str
    relation: Relation
    words: list[str]
    # The candidate that each word is, or UNKNOWN.
    numbers: Ints
    # From each question to its right answers, and to its other forms, which are not offered as answers.
    accepted: Links
    excluded: Links

    @property
    def covered(self) -> int:
        return int(np.isin(self.numbers, sources_of(self.accepted)).sum())


def prepare_tests(
    vectors: Vectors,
    lexicon: Lexicon,
    questions: Sequence[PairSet],
    pairs: Sequence[PairSet],
    options: RelationOptions,
    shared_words: Set[str] | None = None,
) -> tuple[TrainingPairs, list[Test]]:
    """Outside the paper's replication, no word is a candidate because a test lists it."""
    is_own = bool(pairs) or any(learns_from_itself(each.name, options, lexicon.pairs) for each in questions)
    if is_own and options.candidates == "auto" and not options.is_replication:
        options = replace(options, candidates="all")
    needs_answers = options.is_replication or (is_own and not pairs)
    words = [word for each in questions for word in (each.words if needs_answers else each.targets)]
    training_pairs = TrainingPairs(vectors, lexicon, options, pairs, words, shared_words)
    tests = _file_tests(training_pairs, questions) if questions else _drawn_tests(training_pairs)
    return training_pairs, tests


def _drawn_tests(training_pairs: TrainingPairs) -> list[Test]:
    """A seeded sample of each relation's sources: half at most, since the ranker must learn from the rest."""
    options, words = training_pairs.options, training_pairs.candidates.words
    # Drawn by spelling, so that the order of a model's words does not matter.
    hashes = np.array([zlib.crc32(word.lower().encode(errors="replace")) for word in words], np.uint64)
    tests = []
    for relation in training_pairs.chosen:
        generator = np.random.default_rng([options.seed, *relation.name.encode(errors="replace")])
        multiplier = generator.integers(2**63, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
        sources = sources_of(relation.links)
        count = min(options.sample, (len(sources) + 1) // 2)
        # Twice as many, since some have no right answer but a form of themselves.
        drawn = sources[np.argsort(hashes[sources] * multiplier, kind="stable")[: 2 * count]]
        accepted, excluded = _answers(training_pairs, relation, relation.links, drawn)
        numbers = drawn[np.isin(drawn, sources_of(accepted))][:count]
        tests.append(Test(relation.name, relation, [words[n] for n in numbers], numbers, accepted, excluded))
    return tests


def _file_tests(training_pairs: TrainingPairs, questions: Sequence[PairSet]) -> list[Test]:
    tests = []
    for given in questions:
        itself, words = training_pairs.relation_of(given, OWN_FILE), list(given.targets)
        relation = _relation_for(given.name, training_pairs) or itself
        numbers = training_pairs.numbers(words)
        accepted, excluded = _answers(training_pairs, relation, itself.links, numbers[numbers != UNKNOWN])
        tests.append(Test(given.name, relation, words, numbers, accepted, excluded))
    return tests


def learns_from_itself(name: str, options: RelationOptions, wordnets: Collection[str]) -> bool:
    """Whether a question file does, if the user gives no pairs. `wordnets` are the lexicon's relations."""
    return options.train == "questions" or not (options.relations or relation_named_in(name) in wordnets)


def _answers(
    training_pairs: TrainingPairs, relation: Relation, listed: Links, asked: Ints
) -> tuple[Links, Links]:
    """A test's `accepted` and `excluded`. A relation of the user's may well be one between forms."""
    candidates, asked = training_pairs.candidates, np.unique(asked)
    places, targets = listed[asked].nonzero()
    pairs = np.column_stack([asked[places], targets])[training_pairs.may_answer[targets]]
    own_forms = []
    if relation.is_wordnets and not training_pairs.options.is_replication and training_pairs.forms:
        words = candidates.words
        own_forms = [
            (number, form) for number in asked for form in training_pairs.forms.forms_of(words[number])
        ]
        if relation.name == "synonym":
            pairs = pairs[np.array([not look_alike(words[a], words[b]) for a, b in pairs], np.bool_)]
    excluded = candidates.links(np.array(own_forms, np.int64).reshape(-1, 2))
    return Links(candidates.links(pairs) > excluded), excluded


def relation_named_in(name: str) -> str | None:
    found = {
        match.start(): relation
        for relation, pattern in _NAMES.items()
        if (match := re.search(f"(?<![a-z])({pattern})", name.lower()))
    }
    return found[min(found)] if found else None


def _relation_for(name: str, training_pairs: TrainingPairs) -> Relation | None:
    options = training_pairs.options
    if options.train == "questions":
        if options.relations or training_pairs.own:
            raise SettingsError(
                "--train questions learns from each question file. Omit --relation and --pairs."
            )
        return None
    if not options.relations and not training_pairs.own:
        return training_pairs.known.get(relation_named_in(name) or "")
    if len(training_pairs.chosen) == 1:
        return training_pairs.chosen[0]
    by_name = {relation.name: relation for relation in training_pairs.chosen}
    if found := by_name.get(name) or by_name.get(relation_named_in(name) or ""):
        return found
    raise SettingsError(f"{name}: could ask about any of {', '.join(by_name)}. Choose one with --relation.")
