"""What a lexicon says of a model's words: for each kind of link, how strongly each pair has it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints

from ..senses.candidates import find_rows
from ..vectors import UNKNOWN, Vectors
from ..wordnet.matrices import pair_matrix
from .lexicon_files import Entry

_CLOSER_THAN_SIBLINGS = ("synonym", "similar", "hypernym", "hyponym", "derivation", "antonym", "opposite")
# Antonyms that are only translated from English are mostly weaker than this.
_SURE_ANTONYM = 0.5


@dataclass(frozen=True)
class Links:
    # The model's rows that the lexicon has, in ascending order.
    rows: Ints
    # By kind, a square matrix over `rows`. A link's strength is from 0 to about 1.
    strengths: dict[str, csr_array]
    # For each of `rows`, how far it may move: from 0, if the corpus uses it in another sense, to 1.
    trust: Floats
    # Pairs of the model's rows: a form and a lemma that it may have. The likeliest come first.
    inflections: Ints
    # Orthonormal columns: directions along which no word may move.
    kept_axes: Floats | None = None

    @property
    def pairs(self) -> int:
        """How many pairs of words have a link of any kind."""
        return int(self._linked().nnz // 2)

    def places(self, rows: Ints) -> Ints:
        """Where each of the model's rows is in `rows`, or UNKNOWN."""
        places = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        return np.where(self.rows[places] == rows, places, UNKNOWN)

    def without_pairs(self, pairs: Ints) -> Self:
        """With no link of any kind, either way, between these pairs of rows, nor a word that had no other."""
        firsts, seconds = self.places(pairs).T
        mask = _from_places(firsts, seconds, len(self.rows))
        left = replace(self, strengths={kind: without(each, mask) for kind, each in self.strengths.items()})
        had_links, has_links = (each._linked().sum(axis=1) > 0 for each in (self, left))
        return left.without_words(self.rows[had_links & ~has_links])

    def without_words(self, rows: Ints) -> Self:
        """As if the lexicon lacked these rows of the model."""
        kept = np.flatnonzero(~np.isin(self.rows, rows))
        return replace(
            self,
            rows=self.rows[kept],
            strengths={kind: each[kept][:, kept] for kind, each in self.strengths.items()},
            trust=self.trust[kept],
            inflections=self.inflections[~np.isin(self.inflections[:, 1], rows)],
        )

    def _linked(self) -> csr_array:
        one_way = sum(self.strengths.values(), csr_array((len(self.rows),) * 2, dtype=np.float32))
        return csr_array(one_way + one_way.T)


def file_links(vectors: Vectors, entries: Sequence[Entry]) -> Links:
    pairs = find_rows(vectors, [word for entry in entries for word in (entry.word, entry.other)]).reshape(
        -1, 2
    )
    is_usable = (pairs != UNKNOWN).all(axis=1) & (pairs[:, 0] != pairs[:, 1])
    relations = np.array([entry.relation for entry in entries])
    rows = np.unique(pairs[is_usable])
    strengths = {}
    for relation in np.unique(relations[is_usable]).tolist():
        firsts, seconds = np.searchsorted(rows, pairs[is_usable & (relations == relation)]).T
        strengths[relation] = _from_places(firsts, seconds, len(rows)).astype(np.float32)
    return Links(rows, strengths, np.ones(len(rows), np.float32), np.empty((0, 2), np.int64))


def joined(lexicons: Sequence[Links]) -> Links:
    """One lexicon with each link at its strongest, and with no links that contradict each other.

    Antonyms are not drawn together, and words are siblings only if they are nothing closer.
    """
    rows = np.unique(np.concatenate([each.rows for each in lexicons]))
    strengths: dict[str, csr_array] = {}
    trust = np.zeros(len(rows), np.float32)
    for each in lexicons:
        places = np.searchsorted(rows, each.rows)
        trust[places] = np.maximum(trust[places], each.trust)
        for kind, own in each.strengths.items():
            cells = own.tocoo()
            moved = pair_matrix(places[cells.row], places[cells.col], (len(rows), len(rows)), cells.data)
            strengths[kind] = moved.maximum(strengths[kind]) if kind in strengths else moved
    if "antonym" in strengths:
        antonyms = csr_array(strengths["antonym"] >= _SURE_ANTONYM)
        for kind in strengths.keys() - {"antonym", "opposite"}:
            strengths[kind] = without(strengths[kind], antonyms)
    if "sibling" in strengths:
        for kind in _CLOSER_THAN_SIBLINGS:
            strengths["sibling"] = without(strengths["sibling"], csr_array(strengths[kind] > 0))
    kept_axes = next((each.kept_axes for each in lexicons if each.kept_axes is not None), None)
    return Links(rows, strengths, trust, np.concatenate([each.inflections for each in lexicons]), kept_axes)


def without(strengths: csr_array, mask: csr_array) -> csr_array:
    kept = csr_array(strengths - strengths.multiply(mask), dtype=np.float32)
    kept.eliminate_zeros()
    return kept


def _from_places(firsts: Ints, seconds: Ints, size: int) -> csr_array:
    """True for each pair, both ways."""
    return pair_matrix(np.r_[firsts, seconds], np.r_[seconds, firsts], (size, size))
