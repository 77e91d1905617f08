"""A few million tokens of an index. Within it, tokens and sentences are numbered from 0."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints, ranges, sorted_with_order
from wordkiln.formats.mapped import map_arrays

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
        self, number: int, path: Path, tokens: range, sentences: range, lexicons: Mapping[str, Lexicon]
    ) -> None:
        """`tokens` and `sentences` are its own among those of the corpus."""
        self.number, self.first_token, self.first_sentence = number, tokens.start, sentences.start
        self.sentence_count = len(sentences)
        self._path, self._size, self._lexicons = path, len(tokens), lexicons
        self._arrays: dict[str, pa.Array] = {}
        self._numbers: dict[str, Ints] = {}

    def __len__(self) -> int:
        return self._size

    @property
    def types(self) -> Ints:
        return self._array("types")

    @property
    def marks(self) -> Ints:
        return self._array("marks")

    @property
    def sentence_starts(self) -> Ints:
        return self._array("sentence_starts")

    @property
    def flaws(self) -> Ints:
        """For each sentence, how poor an example it is."""
        return self._array("flaws")

    def release(self) -> None:
        """Unmap its file until it is next needed, so that the pages read stop counting as this process's."""
        self._arrays, self._numbers = {}, {}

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
        return self._mapped("deprel_names") if attribute == "deprel" else self._lexicons[attribute].strings

    def label_names(self, kind: str) -> list[str]:
        """Those of `deprel` or `relation`, which each segment numbers in its own way."""
        return self._label_names[kind]

    def counts_of(self, types: Ints) -> Ints:
        starts = self._array("posting_starts")
        return np.asarray(starts[types + 1] - starts[types])

    def tokens_of(self, types: Ints) -> Ints:
        """In ascending order."""
        # The tokens of type i are `postings[starts[i]:starts[i + 1]]`.
        starts, sizes = self._array("posting_starts"), self.counts_of(types)
        if sizes.sum() < _MOST_POSTINGS * len(self):
            return np.sort(self._array("postings").take(ranges(starts[types], sizes)))
        is_wanted = np.zeros(len(starts), np.bool_)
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
        return {kind: self._mapped(f"{kind}_names").to_pylist() for kind in ("deprel", "relation")}

    def _array(self, name: str) -> Ints:
        if (found := self._numbers.get(name)) is None:
            found = self._numbers[name] = self._mapped(name).to_numpy()
        return found

    def _mapped(self, name: str) -> pa.Array:
        arrays = self._arrays = self._arrays or map_arrays(self._path)
        return arrays[name]
