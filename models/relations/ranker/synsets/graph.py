"""A wordnet as the sparse matrices that the synset ranker multiplies."""

import numpy as np
from scipy.sparse import eye_array

from wordkiln.arrays import Floats, Ints

from ....vectors import UNKNOWN
from ....wordnet.matrices import pair_matrix, scaled_rows
from ....wordnet.synsets import EXAMPLE_PLACE, Wordnet
from .vocabulary import Vocabulary

# Links of other kinds than hypernymy, which are followed both ways.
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
        self.senses = wordnet.word_senses(shares)

        self.itself = eye_array(size, dtype=np.float32, format="csr")
        self.parents = wordnet.matrix("hypernym").astype(np.float32)
        self.children = self.parents.T.tocsr()
        related = wordnet.matrix(*_RELATED)
        self.related = (related + related.T).astype(np.float32)
        self.related_shares = scaled_rows(self.related)

        # From a synset to candidates: its own words, those of its gloss, and both together.
        members = vocabulary.candidate_of_word[words]
        self.lemmas = scaled_rows(wordnet.members(vocabulary.candidate_of_word, candidates, shares))
        glossed, mentioned, places = wordnet.gloss_words().T
        rarity = np.log(size / (np.bincount(mentioned)[mentioned] + 20)).clip(0.1)
        weights = rarity * np.where(places == EXAMPLE_PLACE, _EXAMPLE_WEIGHT, 0.7 + 0.6 / (1 + places))
        glosses = pair_matrix(glossed, vocabulary.candidate_of_word[mentioned], (size, candidates), weights)
        # A word with no vector of its own, such as `oak_tree`, speaks through its parts.
        glosses += wordnet.word_senses(6 * shares).T.tocsr() @ vocabulary.parts
        self.glosses = scaled_rows(glosses, power=2)
        self.meanings = scaled_rows(self.lemmas + 0.6 * self.glosses, power=2)
        # From a synset to the words that its definition opens with, one of which commonly names its kind.
        is_early = places < _GENUS_PLACES
        self.genus = pair_matrix(
            glossed[is_early], mentioned[is_early], (size, len(wordnet.words)), 1 / (1 + places[is_early])
        )

        # From a word to the synsets whose definitions have it, unless they are too many to tell anything.
        uses = np.bincount(mentioned)[mentioned]
        is_telling = (places < EXAMPLE_PLACE) & (uses <= _MOST_USES)
        self.defined = pair_matrix(
            mentioned[is_telling], glossed[is_telling], (len(wordnet.words), size), uses[is_telling] ** -0.7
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
