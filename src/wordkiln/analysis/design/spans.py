"""Runs of sentences, each of which belongs to one document and one unit."""

from typing import NamedTuple, Self

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.index.segment import Segment

# The unit of text that is in no group.
NO_UNIT = -1


class Spans(NamedTuple):
    """They cover a corpus in order. A span is a passage, or a stretch of one."""

    # Where each span starts, and then where the last one ends.
    sentence_starts: Ints
    token_starts: Ints
    documents: Ints
    units: Ints

    @classmethod
    def of(cls, index: Index, cuts: Ints | None = None) -> Self:
        """The passages, also cut before the sentences in `cuts`. Each document is a unit."""
        starts = index.documents.passage_starts
        if cuts is not None:
            starts = np.union1d(starts, cuts)
        documents = index.documents.of_sentences(starts[:-1])
        return cls(starts, index.tokens_before(starts), documents, documents)

    @property
    def sizes(self) -> Ints:
        """In tokens."""
        return np.diff(self.token_starts)

    def units_of_sentences(self, sentences: Ints) -> Ints:
        """The sentences are numbered through the corpus."""
        return self.units[np.searchsorted(self.sentence_starts, sentences, side="right") - 1]

    def units_of_tokens(self, segment: Segment, tokens: Ints) -> Ints:
        """The tokens are numbered within the segment."""
        bounds, units = self.within(segment)
        return units[np.searchsorted(bounds, tokens, side="right") - 1]

    def within(self, segment: Segment) -> tuple[Ints, Ints]:
        """The bounds of the segment's spans, in its own tokens, and their units."""
        first = int(np.searchsorted(self.token_starts, segment.first_token, side="right")) - 1
        end = max(first, int(np.searchsorted(self.token_starts, segment.first_token + len(segment))))
        bounds = self.token_starts[first : end + 1] - segment.first_token
        return bounds.clip(0, len(segment)), self.units[first:end]
