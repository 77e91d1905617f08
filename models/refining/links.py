"""What a lexicon says of a model's words: for each kind of link, how strongly each pair has it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from wordkiln.arrays import Ints

from ..vectors import UNKNOWN, Vectors
from ..wordnet.matrices import pair_matrix
from ..wordnet.senses import Senses
from .lexicon_files import Entry

# A sense's weight is its share of the word's use to this power, so that a rare sense still counts.
_SHARE_POWER = 0.5
# Weaker links cost time and change nothing.
_WEAKEST_LINK = 0.01
# Siblings, such as `cat` and `dog`, share a hypernym. That says little if it has this many hyponyms.
_LARGEST_FAMILY, _WEAKEST_SIBLINGS = 30, 0.15
_CLOSER_THAN_SIBLINGS = ("synonym", "similar", "hypernym", "hyponym", "derivation", "antonym", "opposite")
# Antonyms that are only translated from English are weaker than this.
_SURE_ANTONYM = 1


@dataclass(frozen=True)
class Links:
    # The model's rows that the lexicon has, in ascending order.
    rows: Ints
    # By kind, a square matrix over `rows`. A link's strength is from 0 to about 1.
    strengths: dict[str, csr_array]
    # Irregular forms' lemmas, both as rows of the model.
    irregular: dict[int, int] = field(default_factory=dict)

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
        left = replace(self, strengths={kind: _without(each, mask) for kind, each in self.strengths.items()})
        had_links, has_links = (each._linked().sum(axis=1) > 0 for each in (self, left))
        return left.without_words(self.rows[had_links & ~has_links])

    def without_words(self, rows: Ints) -> Self:
        """As if the lexicon lacked these rows of the model."""
        kept, removed = np.flatnonzero(~np.isin(self.rows, rows)), set(rows.tolist())
        return replace(
            self,
            rows=self.rows[kept],
            strengths={kind: each[kept][:, kept] for kind, each in self.strengths.items()},
            irregular={form: lemma for form, lemma in self.irregular.items() if lemma not in removed},
        )

    def _linked(self) -> csr_array:
        one_way = sum(self.strengths.values(), csr_array((len(self.rows),) * 2, dtype=np.float32))
        return csr_array(one_way + one_way.T)


def find_rows(vectors: Vectors, words: Sequence[str]) -> Ints:
    """Each word's row as it is written, or else in any case. Unlike a look-up, this takes no 7 for a 0."""
    backwards = range(len(vectors) - 1, -1, -1)
    exact = {vectors.words[row]: row for row in backwards}
    plain = {plain_spelling(vectors, vectors.words[row]): row for row in backwards}
    rows = [
        exact[word] if word in exact else plain.get(plain_spelling(vectors, word), UNKNOWN) for word in words
    ]
    return np.array(rows, np.int64)


def plain_spelling(vectors: Vectors, word: str) -> str:
    return vectors.rule.lower(word).replace(" ", "_")


def wordnet_links(vectors: Vectors, senses: Senses) -> Links:
    """With S as the weights of words' senses, a relation R between synsets links words by S R Sᵀ."""
    count = len(senses.words)
    found = find_rows(vectors, [*senses.words, *senses.irregular, *senses.irregular.values()])
    rows, entries = np.unique(found[:count], return_index=True)
    rows, entries = rows[rows != UNKNOWN], entries[rows != UNKNOWN]
    forms, lemmas = found[count:].reshape(2, -1).tolist()
    irregular = {
        form: lemma for form, lemma in zip(forms, lemmas, strict=True) if UNKNOWN not in (form, lemma)
    }

    matrices = senses.matrices
    weights = matrices["shares"][entries].power(_SHARE_POWER)
    members = csr_array(weights.T)
    similar, opposite = matrices["similar"], matrices["opposite"]
    hypernym = weights @ matrices["hypernym"] @ members
    definition = weights @ matrices["definitions"][:, entries]
    # Only the head of a cluster of adjectives has an antonym: `huge` is opposed to `small` by `large`.
    indirect = weights @ similar @ opposite @ members
    is_small_family = matrices["hypernym"].sum(axis=0) < _LARGEST_FAMILY
    parents = weights @ matrices["hypernym"][:, np.flatnonzero(is_small_family)]
    siblings = parents @ parents.T
    strengths = {
        "synonym": weights @ members,
        "similar": weights @ similar @ members,
        "hypernym": hypernym,
        "hyponym": hypernym.T,
        "sibling": siblings.multiply(siblings > _WEAKEST_SIBLINGS),
        "derivation": weights @ matrices["derivation"] @ members,
        "definition": definition,
        "defined": definition.T,
        "antonym": matrices["antonyms"][entries][:, entries],
        "opposite": weights @ opposite @ members + indirect + indirect.T,
    }
    if "translation" in matrices:
        strengths["translation"] = weights @ matrices["translation"] @ members
    return Links(rows, {kind: _tidied(each) for kind, each in strengths.items()}, irregular)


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
    return Links(rows, strengths)


def joined(lexicons: Sequence[Links]) -> Links:
    """One lexicon with each link at its strongest, and with no links that contradict each other.

    Antonyms are not drawn together, and words are siblings only if they are nothing closer.
    """
    rows = np.unique(np.concatenate([each.rows for each in lexicons]))
    strengths: dict[str, csr_array] = {}
    for each in lexicons:
        places = np.searchsorted(rows, each.rows)
        for kind, own in each.strengths.items():
            cells = own.tocoo()
            moved = pair_matrix(places[cells.row], places[cells.col], (len(rows), len(rows)), cells.data)
            strengths[kind] = moved.maximum(strengths[kind]) if kind in strengths else moved
    if "antonym" in strengths:
        antonyms = csr_array(strengths["antonym"] >= _SURE_ANTONYM)
        for kind in strengths.keys() - {"antonym", "opposite"}:
            strengths[kind] = _without(strengths[kind], antonyms)
    if "sibling" in strengths:
        for kind in _CLOSER_THAN_SIBLINGS:
            strengths["sibling"] = _without(strengths["sibling"], csr_array(strengths[kind] > 0))
    irregular = {form: lemma for each in lexicons for form, lemma in each.irregular.items()}
    return Links(rows, strengths, irregular)


def _tidied(strengths: csr_array) -> csr_array:
    strengths = csr_array(strengths, dtype=np.float32, copy=True)
    strengths.data[strengths.data < _WEAKEST_LINK] = 0
    return _without(strengths, eye_array(strengths.shape[0], dtype=bool, format="csr"))


def _without(strengths: csr_array, mask: csr_array) -> csr_array:
    kept = csr_array(strengths - strengths.multiply(mask), dtype=np.float32)
    kept.eliminate_zeros()
    return kept


def _from_places(firsts: Ints, seconds: Ints, size: int) -> csr_array:
    """True for each pair, both ways."""
    return pair_matrix(np.r_[firsts, seconds], np.r_[seconds, firsts], (size, size))
