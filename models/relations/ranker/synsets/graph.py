"""A wordnet as the sparse matrices that the synset ranker multiplies."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from wordkiln.arrays import Floats, Ints

from ....vectors import UNKNOWN
from ....wordnet.synsets import EXAMPLE_PLACE, Wordnet, pair_matrix
from .vocabulary import Vocabulary

_RELATED = ("similar", "derivation", "has-part", "is-member", "has-substance")
_EXAMPLE_WEIGHT = 0.4
_GENUS_PLACES = 4
_MOST_USES = 100
# Added to a frequency rank, so that the commonest words count nearly alike.
_COMMON_WORDS = 3000.0


class SynsetGraph:
    def __init__(self, wordnet: Wordnet, vocabulary: Vocabulary) -> None:
        size, candidates = len(wordnet), len(vocabulary.word_of_candidate)
        synsets, words, numbers, counts = wordnet.senses.T
        ranks = _ranks_within(words, numbers)
        self.parts_of_speech, self.lexfiles = wordnet.parts_of_speech, wordnet.lexfiles
        self.is_named = np.bincount(synsets, minlength=size) > 0

        # From a word to its synsets, each with how likely the word is to mean it.
        shares = (1 + np.sqrt(counts)) / (1 + ranks)
        shares /= np.bincount(words, shares)[words]
        self.senses = _weighted(words, synsets, shares, (len(wordnet.words), size))

        self.itself = eye_array(size, dtype=np.float32, format="csr")
        self.parents = wordnet.matrix("hypernym").astype(np.float32)
        self.children = self.parents.T.tocsr()
        self.related = _related(wordnet)
        self.related_shares = scaled_rows(self.related.copy())

        # From a synset to candidates: its own words, those of its gloss, and both together.
        members = vocabulary.candidate_of_word[words]
        self.lemmas = scaled_rows(_weighted(synsets, members, shares, (size, candidates)))
        glossed, mentioned, places = wordnet.gloss_words().T
        rarity = np.log(size / (np.bincount(mentioned)[mentioned] + 20)).clip(0.1)
        weights = rarity * np.where(places == EXAMPLE_PLACE, _EXAMPLE_WEIGHT, 0.7 + 0.6 / (1 + places))
        glosses = _weighted(glossed, vocabulary.candidate_of_word[mentioned], weights, (size, candidates))
        # A word with no vector of its own, such as `oak_tree`, speaks through its parts.
        glosses += _weighted(synsets, words, 6 * shares, (size, len(wordnet.words))) @ vocabulary.parts
        self.glosses = scaled_rows(glosses, power=2)
        self.meanings = scaled_rows(self.lemmas + 0.6 * self.glosses, power=2)
        # From a synset to the words that its definition opens with, one of which commonly names its kind.
        is_early = places < _GENUS_PLACES
        self.genus = _weighted(
            glossed[is_early], mentioned[is_early], 1 / (1 + places[is_early]), (size, len(wordnet.words))
        )

        # From a word to the synsets whose definitions have it, unless they are too many to tell anything.
        uses = np.bincount(mentioned)[mentioned]
        is_telling = (places < EXAMPLE_PLACE) & (uses <= _MOST_USES)
        self.defined = _weighted(
            mentioned[is_telling], glossed[is_telling], uses[is_telling] ** -0.7, (len(wordnet.words), size)
        )

        # By synset: the candidate that says it best, and the candidate whose point stands for it.
        # That is a word which mostly has this sense, comes early in the synset, and is frequent.
        place_in_synset = np.arange(len(synsets)) - np.searchsorted(synsets, synsets)
        fitness = (shares / (1 + place_in_synset) ** 0.5) ** 0.5 / (members + _COMMON_WORDS) ** 0.5
        self.names = _best_of_each(synsets, members, fitness, size)
        stand_ins = _best_of_each(synsets, vocabulary.head_of_word[words], fitness, size)
        self.stand_ins = np.where(self.names == UNKNOWN, stand_ins, self.names).clip(0)

        child_counts = np.diff(self.children.indptr)
        traits = [
            np.log1p(child_counts),
            np.log1p(self.children @ child_counts),
            np.log1p(np.diff(self.related.indptr)),
            np.log1p(np.bincount(synsets, minlength=size)),
            np.log1p(np.bincount(synsets, counts, size)),
            np.bincount(synsets, shares, size).clip(0, 3),
            np.log1p(np.bincount(synsets, ranks == 0, size)),
            self.names != UNKNOWN,
            *(self.parts_of_speech == code for code in range(3)),
        ]
        self.traits: Floats = np.stack(traits, axis=1, dtype=np.float32)


def scaled_rows(matrix: csr_array, power: int = 1) -> csr_array:
    """Scale each row in place, so that its entries to this power add up to 1."""
    rows = row_of_entries(matrix)
    totals = np.bincount(rows, matrix.data**power, matrix.shape[0]) ** (1 / power)
    matrix.data /= totals.clip(1e-20).astype(np.float32)[rows]
    return matrix


def row_of_entries(matrix: csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def _weighted(rows: Ints, columns: Ints, weights: np.ndarray, shape: tuple[int, int]) -> csr_array:
    is_known = columns != UNKNOWN
    places = rows[is_known].astype(np.int32), columns[is_known].astype(np.int32)
    return csr_array((weights[is_known].astype(np.float32), places), shape=shape)


def _related(wordnet: Wordnet) -> csr_array:
    """Links of other kinds than hypernymy, both ways."""
    pairs = [wordnet.links[name] for name in _RELATED if name in wordnet.links]
    pairs += [wordnet.sense_links[name][:, ::2] for name in _RELATED if name in wordnet.sense_links]
    sources, targets = np.concatenate([np.empty((0, 2), np.int32), *pairs]).T
    links = pair_matrix(np.r_[sources, targets], np.r_[targets, sources], len(wordnet), len(wordnet))
    return links.astype(np.float32)


def _ranks_within(groups: Ints, keys: Ints) -> Ints:
    """From 0, so that a hidden sense leaves no hole in its word's numbers."""
    order = np.argsort(groups.astype(np.int64) << 16 | keys, kind="stable")
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _best_of_each(groups: Ints, values: Ints, merits: np.ndarray, size: int) -> Ints:
    """For each group its known value of highest merit, or UNKNOWN."""
    known = np.flatnonzero(values != UNKNOWN)
    highest = np.zeros(size)
    np.maximum.at(highest, groups[known], merits[known])
    best = known[merits[known] == highest[groups[known]]][::-1]
    found = np.full(size, UNKNOWN, np.int32)
    found[groups[best]] = values[best]
    return found
