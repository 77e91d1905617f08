"""Groups a model's words by their lemmas, so that inflections share their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Flags, Floats, Ints

# Each word also counts as its own lemma, but too little to outweigh one that the parser gave it.
_USES_AS_OWN_LEMMA = 0.01


@dataclass(frozen=True)
class LemmaCounts:
    """How often the parser gave each word each lemma. Words are ids in the run's vocabulary."""

    word_ids: Ints
    lemmas: Sequence[str]
    counts: Ints


@dataclass(frozen=True)
class Lemmas:
    """The lemmas that are some word's usual one, most frequent first."""

    names: list[str]
    exact_counts: Ints
    # Each word's usual lemma.
    of_word: Ints
    # For each word, the share of its uses that each lemma has: `left` is partly `leave`.
    shares: csr_array
    # The words themselves, most frequent first.
    words: list[str]
    word_counts: Floats

    @classmethod
    def of(cls, words: list[str], counts: Ints, row_of_id: Ints, parsed: LemmaCounts | None) -> Self:
        """A word that the parser never saw whole, such as a phrase, is its own lemma."""
        numbers = dict(zip(words, range(len(words)), strict=True))
        rows, columns = np.arange(len(words)), np.arange(len(words))
        uses = np.full(len(words), _USES_AS_OWN_LEMMA)
        if parsed is not None:
            lemmas = np.array([numbers.setdefault(name, len(numbers)) for name in parsed.lemmas], np.int64)
            is_kept = row_of_id[parsed.word_ids] >= 0
            rows = np.concatenate([rows, row_of_id[parsed.word_ids][is_kept]])
            columns = np.concatenate([columns, lemmas[is_kept]])
            uses = np.concatenate([uses, parsed.counts[is_kept]])
        table = csr_array((uses, (rows, columns)), shape=(len(words), len(numbers)))
        entries = table.tocoo()
        # Sorted by word and then by falling count, each word's first entry is its usual lemma.
        lemmas_in_order = entries.col[np.lexsort((-entries.data, entries.row))]
        usual = lemmas_in_order[table.indptr[:-1]]

        totals = np.bincount(usual, counts, minlength=len(numbers))
        order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        ranks = np.zeros(len(numbers), np.int32)
        ranks[order] = np.arange(len(order))
        shares = table[:, order]
        shares.data /= np.repeat(shares.sum(axis=1), np.diff(shares.indptr))
        names = list(numbers)
        return cls(
            [names[at] for at in order],
            totals[order].astype(np.int64),
            ranks[usual],
            shares.astype(np.float32),
            words,
            counts.astype(np.float32),
        )

    @property
    def counts(self) -> Floats:
        return self.exact_counts.astype(np.float32)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def pooling(self) -> csr_array:
        """It sums the rows of each lemma's words. Frequent ones count more, but not in proportion."""
        return csr_array(self.shares.T.multiply(np.sqrt(self.word_counts)[None, :]))

    @cached_property
    def base_of_word(self) -> Ints:
        """Each word's base form: the word that is spelt as its lemma, or else the lemma's commonest form."""
        _, bases = np.unique(self.of_word, return_index=True)
        lemmas = (self.names[lemma] for lemma in self.of_word.tolist())
        spelt_alike = np.flatnonzero([word == lemma for word, lemma in zip(self.words, lemmas, strict=True)])
        bases[self.of_word[spelt_alike]] = spelt_alike
        return bases[self.of_word]

    @cached_property
    def is_inflected(self) -> Flags:
        return np.asarray(self.base_of_word != np.arange(len(self.words)))
