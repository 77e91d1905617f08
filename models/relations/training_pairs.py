"""What the methods learn from: the candidates, and each relation's pairs among them."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkiln.arrays import Flags, Ints
from wordkiln.errors import SettingsError

from ..vectors import UNKNOWN, Vectors
from ..wordnet.forms import FormIndex
from ..wordnet.lexicon import Lexicon
from .candidates import Candidates, Links, whole_vocabulary
from .options import RelationOptions
from .pair_files import PairSet


@dataclass(frozen=True, eq=False)
class Relation:
    name: str
    origin: str
    links: Links
    # As candidates' numbers, with UNKNOWN for a word that the vectors lack.
    pairs: Ints
    is_wordnets: bool = False


class TrainingPairs:
    def __init__(
        self,
        vectors: Vectors,
        lexicon: Lexicon,
        options: RelationOptions,
        own_pairs: Sequence[PairSet] = (),
        extra_words: Sequence[str] = (),
        shared_words: Set[str] | None = None,
    ) -> None:
        """`extra_words` are those that a test asks about or learns from. They are numbered as candidates,
        but that does not make them answers. With `shared_words`, every other word counts as unknown.
        """
        self.options, self.shared_words, self._vectors = options, shared_words, vectors
        self.lexicon = lexicon.transitive() if options.transitive else lexicon
        lexicon_rows = self._rows(lexicon.words)
        given_rows = self._rows([*(word for each in own_pairs for word in each.words), *extra_words])
        if options.candidates == "all":
            self.candidate_rule = "the whole vocabulary"
            everything = whole_vocabulary(vectors) if shared_words is None else vectors.rows(shared_words)
            answer_rows = np.concatenate([lexicon_rows, everything])
        elif options.is_replication:
            self.candidate_rule = "WordNet's words and the test's own, as in the paper"
            answer_rows = np.concatenate([lexicon_rows, given_rows])
        else:
            self.candidate_rule = "WordNet's words"
            answer_rows = lexicon_rows
        if shared_words is not None:
            self.candidate_rule += ", of those that all the models have"
        self.candidates = Candidates(vectors, np.concatenate([answer_rows, given_rows]))
        self.may_answer: Flags = np.isin(self.candidates.rows, answer_rows)
        self._lexicon_numbers = self.candidates.at_rows(lexicon_rows)

        self.own = {each.name: self.relation_of(each, "the pairs given") for each in own_pairs}
        self.known = {name: self._lexicon_relation(name) for name in lexicon.pairs} | self.own
        if missing := [name for name in options.relations if name not in self.known]:
            raise SettingsError(f"There is no relation {missing[0]!r}. Choose from {', '.join(self.known)}.")

    @property
    def chosen(self) -> list[Relation]:
        """The relations asked for, or else the user's own, or else WordNet's."""
        names = dict.fromkeys(self.options.relations or self.own or self.known)
        return [self.known[name] for name in names]

    @cached_property
    def forms(self) -> FormIndex | None:
        """Finds a word's inflections and respellings among the candidates. It needs a wordnet's language."""
        wordnet = self.lexicon.wordnet
        return FormIndex(wordnet.forms, self.candidates.words) if wordnet else None

    def numbers(self, words: Sequence[str]) -> Ints:
        return self.candidates.at_rows(self._rows(words))

    def relation_of(self, given: PairSet, origin: str) -> Relation:
        pairs = self.numbers(given.words).reshape(-1, 2)
        return Relation(given.name, origin, self.candidates.links(pairs), pairs)

    def _rows(self, words: Sequence[str]) -> Ints:
        rows = self._vectors.rows(words)
        if self.shared_words is not None:
            rows[np.array([word not in self.shared_words for word in words], np.bool_)] = UNKNOWN
        return rows

    def _lexicon_relation(self, name: str) -> Relation:
        pairs = self._lexicon_numbers[self.lexicon.pairs[name]]
        transitive = self.options.transitive and name in ("hypernym", "hyponym")
        origin = self.lexicon.description + (", transitive" if transitive else "")
        return Relation(name, origin, self.candidates.links(pairs), pairs, is_wordnets=True)


def half_known(relation: Relation) -> tuple[Ints, Ints]:
    """The sources whose target is unknown and the targets whose source is, once for each such pair."""
    sources, targets = relation.pairs.T
    lone = (sources == UNKNOWN) != (targets == UNKNOWN)
    return sources[lone & (targets == UNKNOWN)], targets[lone & (sources == UNKNOWN)]
