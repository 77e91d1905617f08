"""Takes a set of words through the test, and gathers what there is to say about each."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING, SHOWN, CollocateFinder, typical_uses
from wordkiln.analysis.compare.context_vectors import DIM
from wordkiln.analysis.compare.document_vectors import DocumentVectors
from wordkiln.analysis.compare.frequencies import Frequencies, GroupedText
from wordkiln.analysis.compare.p_values import FIRST_PERMUTATIONS, Tallies
from wordkiln.analysis.compare.permutation import permute
from wordkiln.analysis.compare.uses import DrawnUses, draw_uses, quotas_for
from wordkiln.analysis.compare.windows import window_vectors
from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.compute.simd import padded_matrix


class Background(NamedTuple):
    """What the examination of any word needs to know of the whole corpus."""

    context_vectors: Floats
    # By group, the average context of any word. Only what a word has beyond that is its own.
    styles: Floats
    # By group and context word, its share of the text.
    frequencies: Floats
    # By context word, whether it is more than punctuation.
    is_word: Flags
    # By group and word, the passages to draw from: none where the group has too little of the word.
    passages: Ints

    @classmethod
    def of(cls, frequencies: Frequencies, context_vectors: Floats, is_word: Flags, min_count: int) -> Self:
        contexts = len(context_vectors)
        return cls(
            context_vectors=context_vectors,
            styles=frequencies.styles,
            frequencies=(frequencies.uses / frequencies.uses.sum(axis=1, keepdims=True))[:, :contexts].astype(
                np.float32
            ),
            is_word=is_word[:contexts],
            passages=frequencies.passages * (frequencies.is_attested(min_count) & is_word),
        )

    @property
    def words(self) -> Ints:
        """Those to examine. One that a single group has is not tested, but may be another's neighbour."""
        return np.flatnonzero(self.passages.any(axis=0))


class Findings(NamedTuple):
    """Each has a row for each word. All but the first three have a column for each group."""

    words: Ints
    # 0 for a word that is not tested.
    permutations: Ints
    as_large: Ints
    # The documents that were drawn, and the rest of what `DocumentVectors.averages` gives.
    documents: Ints
    means: Floats
    variances: Floats
    contexts: Ints
    examples: Ints

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """In the order of the words."""
        whole = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return whole.take(np.argsort(whole.words))

    def take(self, rows: Ints) -> Self:
        columns: list[Any] = [column[rows] for column in self]
        return type(self)(*columns)

    def tested(self) -> Self:
        return self.take(np.flatnonzero(self.permutations))


def examine(texts: Iterable[GroupedText], background: Background, words: Ints) -> Findings:
    """The first round of the test, and the words' descriptions."""
    groups = len(background.styles)
    shape = (len(words), groups)
    found = Findings(
        words=words,
        permutations=np.zeros(len(words), np.int64),
        as_large=np.zeros(len(words), np.int64),
        documents=np.zeros(shape, np.int64),
        means=np.zeros((*shape, DIM), np.float32),
        variances=np.zeros(shape, np.float32),
        contexts=np.full((*shape, SHOWN), NOTHING, np.int32),
        examples=np.full(shape, NOTHING, np.int64),
    )
    finder = CollocateFinder(background.frequencies, background.is_word)
    for row, (uses, use_vectors, documents) in enumerate(_evidence(texts, background, words)):
        found.documents[row] = np.bincount(documents.groups, minlength=groups)
        found.means[row], found.variances[row] = documents.averages(groups)
        found.permutations[row], found.as_large[row] = permute(
            documents, FIRST_PERMUTATIONS, _seed(words[row], 0)
        )
        if found.permutations[row]:
            is_attested = found.documents[row] > 0
            found.contexts[row] = finder.key_collocates(uses)
            found.examples[row] = typical_uses(uses, use_vectors, found.means[row], is_attested)
    return found


def examine_further(
    texts: Iterable[GroupedText],
    background: Background,
    words: Ints,
    *,
    round_number: int,
    as_large: Ints,
    permutations: int,
    without: Ints | None = None,
) -> Tallies:
    """A later round, on the same uses, or on those that lack each word's own context in `without`."""
    tallies = [
        permute(documents, permutations, _seed(words[row], round_number), int(as_large[row]))
        for row, (_, _, documents) in enumerate(_evidence(texts, background, words, without))
    ]
    return Tallies(*np.array(tallies).T)


def _evidence(
    texts: Iterable[GroupedText], background: Background, words: Ints, without: Ints | None = None
) -> Iterator[tuple[DrawnUses, Floats, DocumentVectors]]:
    # Rows that begin at a cache line are read faster.
    context_vectors = padded_matrix(*background.context_vectors.shape)
    context_vectors[:] = background.context_vectors
    passages = np.ascontiguousarray(background.passages[:, words])
    for row, uses in enumerate(draw_uses(texts, words, quotas_for(passages))):
        if without is not None and without[row] != NOTHING:
            uses = uses.take(np.flatnonzero((uses.windows != without[row]).all(axis=1)))
        use_vectors = window_vectors(uses.windows, context_vectors)
        yield uses, use_vectors, DocumentVectors.of(uses, use_vectors, background.styles)


def _seed(word: int, round_number: int) -> int:
    """A word's own, so that it does not matter which job or worker has it."""
    return int(word) << 8 | round_number
