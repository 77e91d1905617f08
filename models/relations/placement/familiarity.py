"""Whether a corpus speaks of the things that a synset's definition names.

A field borrows words such as `mining` and `forest`, and their neighbours with them. It seldom borrows the
words of their definitions, such as `ore` and `wooded`.
"""

import numpy as np

from wordkiln.arrays import Floats

from ...vectors import UNKNOWN, Vectors
from ...wordnet.matrices import pair_matrix, scaled_rows
from ...wordnet.synsets import EXAMPLE_PLACE, Wordnet

# Added to a frequency rank, so that the commonest words count nearly alike.
_COMMON_WORDS = 100
# Limits on the log of a word's rank in the definitions over its rank in the corpus.
_LEAST_KEYNESS, _MOST_KEYNESS = -2.5, 1.0
# Any definition has some words that a corpus lacks, so this much counts for nothing.
_USUAL_STRANGENESS = 0.4


def strangeness(wordnet: Wordnet, vectors: Vectors) -> Floats:
    """By synset: from 0, if the corpus has the words that define it and its hypernyms, to about 2."""
    rows = wordnet.gloss_words()
    synsets, words, _ = rows[rows[:, 2] < EXAMPLE_PLACE].T
    uses = np.bincount(words, minlength=len(wordnet.words))
    beyond, found = 2 * len(vectors), vectors.rows(wordnet.words)
    expected = np.argsort(np.argsort(-uses, kind="stable")).clip(max=beyond)
    ranks = np.where(found == UNKNOWN, beyond, found)
    keyness = np.log((expected + _COMMON_WORDS) / (ranks + _COMMON_WORDS)).clip(_LEAST_KEYNESS, _MOST_KEYNESS)

    rarity = np.log(len(wordnet) / (uses[words] + 20))
    own = scaled_rows(pair_matrix(synsets, words, (len(wordnet), len(uses)), rarity), plus=3) @ keyness
    with_hypernyms = (2 * own + scaled_rows(wordnet.matrix("hypernym")) @ own) / 3
    return np.asarray((-with_hypernyms - _USUAL_STRANGENESS).clip(0), np.float32)
