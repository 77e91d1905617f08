"""What `propose` returns: the rows of a review sheet, and how far their suggestions can be trusted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from wordkiln.models.relations.placement.checks import Check
from wordkiln.models.wordnet.synsets import Synset

HYPERNYMS = 5


class Suggestion(NamedTuple):
    synset: Synset
    # That it is right. Only a first hypernym has one, and only if it held on held-out words.
    probability: float | None = None


@dataclass(frozen=True)
class Proposal:
    """A word, term or sense that WordNet lacks.

    Attributes:
        word: Its lemma, in lower case.
        part_of_speech: `n`, `v`, `a` or `r`.
        count: Its occurrences in that part of speech, in all its forms.
        respelling_of: WordNet's spelling, if it has the word in another.
        hypernyms: Its likeliest direct hypernyms, best first. Adjectives and adverbs have none.
        synset: The likeliest synset to have it as a word.
        examples: Sentences of the corpus.
        rank: Its place in the sheet, from 1.
        entry: Whether it deserves one: `likely`, `possible` or `doubtful`.
        by_head: The hypernym by a simple rule: WordNet's first sense of its head.
        by_neighbor: And by another: the hypernym of its nearest word.
        known_sense: For a new sense, the one of WordNet's that comes nearest to the corpus's use.
    """

    word: str
    part_of_speech: str
    count: int
    respelling_of: str | None
    hypernyms: list[Suggestion]
    synset: Suggestion | None
    examples: list[str]
    rank: int = 1
    entry: str = "possible"
    by_head: Synset | None = None
    by_neighbor: Synset | None = None
    known_sense: Synset | None = None

    @property
    def kind(self) -> str:
        """`word`, `term`, `respelling` or `sense`."""
        if self.known_sense:
            return "sense"
        if self.respelling_of:
            return "respelling"
        return "term" if " " in self.word else "word"

    @property
    def confidence(self) -> float | None:
        """The first hypernym's probability, if such a one held on held-out words of its kind."""
        return self.hypernyms[0].probability if self.hypernyms else None


class Proposals(list[Proposal]):
    """The rows of a review sheet, in order. `checks` has the test on each kind of held-out word."""

    def __init__(self, rows: Iterable[Proposal], checks: Iterable[Check]) -> None:
        super().__init__(rows)
        self.checks = list(checks)
