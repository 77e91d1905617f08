"""A few million tokens of an index. Within it, tokens and sentences are numbered from 0."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints, ranges, sorted_with_order

from .lexicon import Lexicon

# The bits of a token's marks.
OPENS_SENTENCE, SPACE_AFTER = 1, 2
# To gather and sort the postings of a larger share of the tokens is slower than to look at every token.
_MOST_POSTINGS = 1 / 8
# Likewise, to look through the sentences of more heads for their dependents.
_MOST_HEADS = 1 / 80


class Segment:
    """A *type* is one combination of a word, its lemma, its headword and its tags."""

    def __init__(
        self,
        number: int,
        first_token: int,
        first_sentence: int,
        arrays: Mapping[str, pa.Array],
        lexicons: Mapping[str, Lexicon],
    ) -> None:
        self.number, self.first_token, self.first_sentence = number, first_token, first_sentence
        self._arrays, self._lexicons = arrays, lexicons
        # For each token.
        self.types, self.marks = self._array("types"), self._array("marks")
        # The tokens of type i are `postings[posting_starts[i]:posting_starts[i + 1]]`.
        self._postings, self._posting_starts = self._array("postings"), self._array("posting_starts")
        self.sentence_starts = self._array("sentence_starts")
        # For each sentence, how poor an example it is.
        self.flaws = self._array("flaws")

    def __len__(self) -> int:
        return len(self.types)

    def of_types(self, attribute: str) -> Ints:
        """Each type's id in the attribute's lexicon."""
        return self._lexicons[attribute].of_types(self.number)

    def values(self, attribute: str, tokens: Ints) -> Ints:
        """The tokens' ids in the attribute's lexicon or, for `deprel`, in the segment's `label_names`."""
        if attribute == "deprel":
            return self._array("deprel").take(tokens)
        return self.of_types(attribute).take(self.types.take(tokens))

    def strings(self, attribute: str) -> pa.Array:
        """What those `values` stand for."""
        return self._arrays["deprel_names"] if attribute == "deprel" else self._lexicons[attribute].strings

    def label_names(self, kind: str) -> list[str]:
        """Those of `deprel` or `relation`, which each segment numbers in its own way."""
        return self._label_names[kind]

    def count_of(self, types: Ints) -> int:
        return int((self._posting_starts[types + 1] - self._posting_starts[types]).sum())

    def tokens_of(self, types: Ints) -> Ints:
        """In ascending order."""
        firsts = self._posting_starts[types]
        sizes = self._posting_starts[types + 1] - firsts
        if sizes.sum() < _MOST_POSTINGS * len(self):
            return np.sort(self._postings.take(ranges(firsts, sizes)))
        is_wanted = np.zeros(len(self._posting_starts), np.bool_)
        is_wanted[types] = True
        return np.flatnonzero(is_wanted.take(self.types)).astype(np.int32)

    def sentences_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.sentence_starts, tokens.astype(np.int32, copy=False), side="right") - 1

    def is_boundary(self, places: Ints) -> Flags:
        """Whether a sentence ends or begins just before each of these tokens."""
        return np.asarray(
            (places == len(self)) | (self.marks.take(places, mode="clip") & OPENS_SENTENCE != 0)
        )

    def heads(self, tokens: Ints, is_label: Flags) -> tuple[Ints, Ints]:
        """The rows of the tokens that have a head by one of the flagged labels, and those heads."""
        offsets = self._array("head_offsets").take(tokens)
        rows = np.flatnonzero((offsets != 0) & is_label.take(self.values("deprel", tokens)))
        return rows, tokens[rows] + offsets[rows]

    def dependents(self, tokens: Ints, is_label: Flags) -> tuple[Ints, Ints]:
        """For each dependent by one of the flagged labels: the row of its head in `tokens`, and itself."""
        if len(tokens) < _MOST_HEADS * len(self):
            sentences = self.sentences_of(tokens)
            firsts = self.sentence_starts[sentences]
            sizes = self.sentence_starts[sentences + 1] - firsts
            rows, others = np.repeat(np.arange(len(tokens)), sizes), ranges(firsts, sizes)
            found, heads = self.heads(others, is_label)
            found = found[heads == tokens[rows[found]]]
            return rows[found], others[found].astype(np.int32)
        others = np.flatnonzero(is_label.take(self._array("deprel"))).astype(np.int32)
        found, heads = self.heads(others, is_label)
        heads, order = sorted_with_order(heads)
        firsts = np.searchsorted(heads, tokens)
        sizes = np.searchsorted(heads, tokens, side="right") - firsts
        return np.repeat(np.arange(len(tokens)), sizes), others[found[order[ranges(firsts, sizes)]]]

    def relations(self, tokens: Ints) -> tuple[Ints, Ints, Ints]:
        """For each grammatical relation of these tokens: its token's row, its label and its other end."""
        starts = self._array("edge_starts")
        firsts = starts.take(tokens)
        sizes = starts.take(tokens + 1) - firsts
        rows, edges = np.repeat(np.arange(len(tokens)), sizes), ranges(firsts, sizes)
        return (
            rows,
            self._array("relation").take(edges),
            tokens[rows] + self._array("edge_offsets").take(edges),
        )

    @cached_property
    def _label_names(self) -> dict[str, list[str]]:
        return {kind: self._arrays[f"{kind}_names"].to_pylist() for kind in ("deprel", "relation")}

    def _array(self, name: str) -> Ints:
        return np.asarray(self._arrays[name].to_numpy())
