"""Trials of `compare` on a run's token ids, with new labels for its documents and with planted changes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import wordkiln
from wordkiln.analysis.compare.confounds import CONFOUND_ROUND, without_confounded
from wordkiln.analysis.compare.context_vectors import learn_context_vectors
from wordkiln.analysis.compare.findings import Background, examine, examine_further
from wordkiln.analysis.compare.frequencies import Frequencies, GroupedText
from wordkiln.analysis.compare.p_values import FIRST_PERMUTATIONS, Tallies, is_significant, settled
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.normalization import is_punctuation

PLANTED, MIN_COUNT = 50, 20


class Change(NamedTuple):
    """In group 1, the word takes over as many of the donor's uses as it has there itself."""

    word: int
    donor: int
    uses: int


class Corpus(NamedTuple):
    """As one file of ids."""

    vocabulary: Vocabulary
    ids: np.ndarray
    starts: np.ndarray
    documents: np.ndarray
    sentence_files: list[Path]

    @classmethod
    def read(cls, run: Path) -> "Corpus":
        corpus = wordkiln.open(run)
        texts, documents = corpus.encoded(), corpus.documents
        ids = np.concatenate([text.ids() for text in texts])
        ends = np.flatnonzero(ids == SENTENCE_END)
        starts = np.append(0, ends + 1)[documents.passage_starts]
        paths = [corpus.folder.sentences(shard.name) for shard in corpus.shards()]
        return cls(corpus.vocabulary(), ids, starts, documents.passage_documents, paths)

    def random_groups(self, share: float, generator: np.random.Generator) -> np.ndarray:
        """For each passage, 1 for this share of the documents and 0 for the others."""
        order = generator.permutation(self.documents.max() + 1)
        return (order < share * len(order)).astype(np.int64)[self.documents]

    def draw_changes(
        self, groups: np.ndarray, generator: np.random.Generator, least_uses: int
    ) -> list[Change]:
        """Words are drawn evenly from those with `least_uses` in the corpus, so most are rare.

        A word's donor has up to three times the uses that are taken from it.
        """
        uses = np.bincount(self.ids[self._places_in(groups == 1)], minlength=len(self.vocabulary.names))
        is_free = np.array([name.isalpha() for name in self.vocabulary.names])
        is_free &= self.vocabulary.counts >= least_uses
        changes = []
        for word in generator.permutation(np.flatnonzero(is_free)).tolist():
            fitting = is_free & (uses > uses[word]) & (uses <= 3 * uses[word])
            if is_free[word] and fitting.any():
                changes.append(Change(word, int(generator.choice(np.flatnonzero(fitting))), int(uses[word])))
                is_free[[word, changes[-1].donor]] = False
            if len(changes) == PLANTED:
                break
        return changes

    def planted(self, changes: list[Change], groups: np.ndarray, generator: np.random.Generator) -> "Corpus":
        places = self._places_in(groups == 1)
        own, ids = self.ids[places], self.ids.copy()
        for change in changes:
            ids[generator.choice(places[own == change.donor], change.uses, replace=False)] = change.word
        return self._replace(ids=ids)

    def of_tokens(self, of_passages: np.ndarray) -> np.ndarray:
        return np.repeat(of_passages, np.diff(self.starts))

    def _places_in(self, passages: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self.of_tokens(passages) & (self.ids >= 0))

    def context_vectors(self) -> np.ndarray:
        return learn_context_vectors([self.ids], self.vocabulary.counts)


class Verdict(NamedTuple):
    words: np.ndarray
    p_values: np.ndarray
    significant: set[int]


def compare(corpus: Corpus, groups: np.ndarray, context_vectors: np.ndarray) -> Verdict:
    """The test of `wordkiln compare`, in this process and without the words' descriptions."""
    names = corpus.vocabulary.names
    texts = [GroupedText(corpus.ids, corpus.starts, corpus.documents, groups)]
    is_word = np.array([not is_punctuation(name) for name in names])
    background = Background.of(
        Frequencies.of(texts[0], 2, len(names), context_vectors), context_vectors, is_word, MIN_COUNT
    )
    shared = np.flatnonzero(background.passages.all(axis=0))

    def permute(
        words: np.ndarray, number: int, as_large: np.ndarray, more: int, without: np.ndarray | None = None
    ) -> Tallies:
        return examine_further(
            texts,
            background,
            words,
            round_number=number,
            as_large=as_large,
            permutations=more,
            without=without,
        )

    parts = [permute(part, 0, np.zeros_like(part), FIRST_PERMUTATIONS) for part in np.array_split(shared, 4)]
    permutations, as_large = np.concatenate(parts, axis=1)
    words, first = (
        shared[permutations > 0],
        Tallies(permutations[permutations > 0], as_large[permutations > 0]),
    )

    def further(number: int, places: np.ndarray, *rest) -> Tallies:
        return permute(words[places], number, *rest)

    tallies = settled(first, further)
    p_values, significant = tallies.p_values, is_significant(tallies.p_values)
    if significant.any():
        # Only the findings of significant words are read, so the others all get the first one's.
        findings = examine(texts, background, words[significant])
        findings = findings.take(np.where(significant, significant.cumsum() - 1, 0))._replace(words=words)
        p_values, _ = without_confounded(
            findings,
            tallies,
            further,
            lambda places, without, more: permute(words[places], CONFOUND_ROUND, 0 * places, more, without),
        )
    return Verdict(words, p_values, set(words[is_significant(p_values)].tolist()))
