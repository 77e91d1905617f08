"""The context of one use of a word: the words around it, and the direction of their vectors' sum."""

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints, row_lengths
from wordkiln.formats.counts import SENTENCE_END

DIM = 64
# A window has the words at distance 1 to the left and to the right, then those at 2, and so on.
SIZE = 20
# Its first words, which tell a copied passage and are shown to the reader.
NEAR = 10
_DISTANCES = np.arange(SIZE) // 2 + 1
_STEPS = _DISTANCES * np.tile([-1, 1], SIZE // 2)
_WEIGHTS = (_DISTANCES**-0.5).astype(np.float32)


def windows_at(ids: Ints, offsets: Ints) -> Ints:
    """A row for each offset, with `SENTENCE_END` where the sentence has no more words."""
    columns = np.empty((SIZE, len(offsets)), np.int32)
    for column, step in enumerate(_STEPS.tolist()):
        # A file ends with a sentence's end, which is thus also what stands at offset -1.
        ids.take(offsets + step, mode="wrap", out=columns[column])
        if column >= 2:
            # `SENTENCE_END` has all its bits set, and a word's id lacks the highest.
            columns[column] |= columns[column - 2] >> 31
    return columns.T


def window_vectors(windows: Ints, context_vectors: Floats) -> Floats:
    """Of length 1, or zeros if no word of the window has a vector. The last context vector must be zeros."""
    contexts = np.minimum(windows.ravel().view(np.uint32), len(context_vectors) - 1).view(np.int32)
    starts = np.arange(0, windows.size + 1, SIZE, dtype=np.int32)
    weights = csr_array(
        (np.tile(_WEIGHTS, len(windows)), contexts, starts), shape=(len(windows), len(context_vectors))
    )
    vectors: Floats = weights @ context_vectors
    vectors /= row_lengths(vectors)[:, None]
    return vectors


def count_contexts(windows: Ints, contexts: int) -> Ints:
    """How often each of the first `contexts` words stands in these windows."""
    return np.bincount(windows[windows != SENTENCE_END], minlength=contexts)[:contexts]
