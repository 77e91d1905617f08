"""Scores how well a sense suits a word's use in a corpus.

As in McCarthy et al. (2004), a sense suits a word if the word's neighbours are those that a wordnet puts near
the sense. Here that is a cosine with the sum of the sense's signature, which needs no search for neighbours.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints, batches, to_unit_length

from ..vectors import UNKNOWN, Vectors
from ..whitening import fit_whitening
from ..wordnet.matrices import pair_matrix, row_of_entries, scaled_rows
from ..wordnet.synsets import LEXFILES, Wordnet
from .candidates import Candidates, find_rows, plain_spelling, possible_entries, sense_priors
from .signatures import Signatures, build_signatures
from .usage import WordUsage

# The log-odds that one standard deviation of a cosine adds, for a sense's relatives and for its glosses.
# These and the next two were fitted to tell words' own senses from those of other words.
_SIGNATURE_WEIGHTS = 1.05, 0.9
# The share of a word's sentences in that cosine, beside its vector.
_CONTEXT_SHARE = 0.3
# The weight of how likely the word's vector makes the sense's lexicographer file, such as noun.animal.
_CLASS_WEIGHT = 0.37
_RAREST_CLASS = 0.02
# Added to a signature's squared length, so that a few doubtful words prove little.
_WEAKEST_SIGNATURE = 0.3
_WHITENING_POWER = 0.75
# Words that begin alike are no evidence for each other: in any field, `tokenize` is near `token`.
_STEM_LETTERS = 4
# The words before this rank have the surest vectors, and tell least of a sentence's topic.
_COMMON_WORDS = 300
_CANDIDATES_PER_BATCH = 10_000


class Uses(NamedTuple):
    """How a corpus uses some words. Each array has a row for each."""

    # In the whitened space of the signatures.
    directions: Floats
    # For each lexicographer file, the log of how much likelier it is than for any word.
    class_scores: Floats


class _Classes(NamedTuple):
    shares: Floats
    from_vector: Floats


class Evidence:
    """A model's words as a wordnet describes them. `estimate_senses` explains the arguments."""

    def __init__(
        self,
        vectors: Vectors,
        wordnet: Wordnet,
        usage: WordUsage | None,
        unlinked: Sequence[tuple[str, str]],
        unheard: Sequence[str],
    ) -> None:
        self._vectors, self._wordnet, self._usage = vectors, wordnet, usage
        self._entry_rows = find_rows(vectors, wordnet.words)
        self._entry_rows[np.isin(self._entry_rows, find_rows(vectors, unheard))] = UNKNOWN
        signatures = build_signatures(wordnet, self._entry_rows, len(vectors))
        weights = signatures.relatives.sum(axis=0) + signatures.glosses.sum(axis=0)
        # From here on a column is one of the rows that some signature has, or the first, lest there be none.
        self._rows = np.union1d(np.flatnonzero(weights), [0])
        self._signatures = Signatures(*(csr_array(each[:, self._rows]) for each in signatures))

        units = vectors.unit(self._rows)
        self._whitening = fit_whitening(units, np.sqrt(weights[self._rows]), _WHITENING_POWER, None, 1)
        self._units = self._whitening.apply(units, 1)
        # The standard deviation of the cosines of unrelated words.
        self._chance = max(float(np.linalg.norm(self._units.T @ self._units)) / max(len(units), 1), 1e-6)
        self._classes = self._fit_classes()

        stems = [word[:_STEM_LETTERS] for word in wordnet.words]
        stems += [plain_spelling(vectors, vectors.words[row])[:_STEM_LETTERS] for row in self._rows.tolist()]
        self._entry_stems, self._stems = np.split(
            np.unique(stems, return_inverse=True)[1], [len(wordnet.words)]
        )
        self._unlinked = self._entries_by_columns(unlinked)

    def uses_of(self, words: Sequence[str]) -> Uses:
        matrix, _ = self._vectors.look_up(words)
        units = self._whitening.apply(to_unit_length(matrix), 1)
        classes = np.maximum(units @ self._classes.from_vector + self._classes.shares, 0)
        class_scores = np.log((classes + _RAREST_CLASS) / (self._classes.shares + _RAREST_CLASS))
        if self._usage is None:
            return Uses(units, class_scores)
        contexts = self._contexts(np.array(list(map(self._vectors.finder.answering_row, words)), np.int64))
        shares = np.float32(_CONTEXT_SHARE) * contexts.any(axis=1, keepdims=True)
        return Uses((1 - shares) * units + shares * contexts, class_scores)

    def scores(self, uses: Uses, candidates: Candidates) -> Floats:
        """For each candidate, the log-odds that its word's use adds to it, but for a constant."""
        lexfiles = self._wordnet.lexfiles[candidates.synsets]
        scores = _CLASS_WEIGHT * uses.class_scores[candidates.words, lexfiles]
        for batch in batches(len(scores), _CANDIDATES_PER_BATCH):
            directions = uses.directions[candidates.words[batch]]
            for weight, signatures in zip(_SIGNATURE_WEIGHTS, self._signatures, strict=True):
                sums = (
                    self._independent(signatures[candidates.synsets[batch]], candidates.entries[batch])
                    @ self._units
                )
                lengths = np.sqrt(np.einsum("ij,ij->i", sums, sums) + _WEAKEST_SIGNATURE)
                scores[batch] += weight * np.einsum("ij,ij->i", directions, sums) / lengths / self._chance
        return np.asarray(scores, np.float32)

    def _independent(self, signatures: csr_array, entries: Ints) -> csr_array:
        """Each signature without its entry's own family, and without the words that it is unlinked from."""
        signatures.data *= (
            self._stems[signatures.indices] != self._entry_stems[entries][row_of_entries(signatures)]
        )
        return (
            csr_array(signatures - signatures.multiply(self._unlinked[entries]))
            if self._unlinked.nnz
            else signatures
        )

    def _entries_by_columns(self, pairs: Sequence[tuple[str, str]]) -> csr_array:
        """True both ways between the words of each pair, and between their lemmas."""
        vectors, wordnet = self._vectors, self._wordnet
        numbers = {word: number for number, word in enumerate(wordnet.words)} if pairs else {}

        def entries_of(word: str) -> list[int]:
            return [
                numbers[each] for each, _, _ in possible_entries(vectors, wordnet, word) if each in numbers
            ]

        found = [
            (one, other)
            for first, second in pairs
            for one in entries_of(first)
            for other in entries_of(second)
        ]
        ones, others = np.array(found, np.int64).reshape(-1, 2).T
        rows = self._entry_rows[np.r_[others, ones]]
        return csr_array(
            pair_matrix(np.r_[ones, others], rows, (len(wordnet.words), len(vectors)))[:, self._rows]
        )

    def _fit_classes(self) -> _Classes:
        """A ridge regression from a word's vector to its senses' classes, led by the frequent words."""
        wordnet = self._wordnet
        rows, lexfiles = self._entry_rows[wordnet.senses[:, 1]], wordnet.lexfiles[wordnet.senses[:, 0]]
        counts = pair_matrix(rows, lexfiles, (len(self._vectors), LEXFILES), sense_priors(wordnet))
        classes = scaled_rows(counts[self._rows]).toarray()
        weights = np.sqrt(_COMMON_WORDS / (self._rows + _COMMON_WORDS), dtype=np.float32)
        shares = weights @ classes / max(weights.sum(), 1)
        weighted = self._units.T * weights
        gram = weighted @ self._units + np.eye(len(weighted), dtype=np.float32)
        return _Classes(shares, np.linalg.solve(gram, weighted @ (classes - shares)))

    def _contexts(self, rows: Ints) -> Floats:
        """The direction of the other words of each row's sentences, or zeros if it has none."""
        assert self._usage
        sentences = self._usage.sentences
        words = self._units * (self._rows / (self._rows + _COMMON_WORDS)).astype(np.float32)[:, None]
        topics = sentences[:, self._rows] @ words
        topics -= topics.sum(axis=0) / max(len(topics), 1)
        uses = csr_array(sentences.T)[rows]
        itself = pair_matrix(np.arange(len(rows)), rows, (len(rows), len(self._vectors)), uses.sum(axis=1))
        contexts = uses @ topics - itself[:, self._rows] @ words
        return to_unit_length(contexts * (rows != UNKNOWN)[:, None])
