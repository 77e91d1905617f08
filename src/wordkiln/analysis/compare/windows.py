"""The context of one use of a word: the words around it, and the direction of their vectors' sum."""

import numpy as np

from wordkiln.analysis.compare.context_vectors import DIM
from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import WIDTH, load, multiply_add, splat, store, total
from wordkiln.formats.counts import SENTENCE_END

# A window has the words at distance 1 to the left and to the right, then those at 2, and so on.
_SIZE = 20
# Its first words, which tell a copied passage and are shown to the reader.
NEAR = 10
_WEIGHTS = ((np.arange(_SIZE) // 2 + 1) ** -0.5).astype(np.float32)


@exact_kernel
def windows_at(ids: Ints, offsets: Ints) -> Ints:
    """A row for each offset, with `SENTENCE_END` where the sentence has no more words."""
    windows = np.full((len(offsets), _SIZE), SENTENCE_END, np.int32)
    for use in range(len(offsets)):
        for side in range(2):
            for step in range(_SIZE // 2):
                # A file ends with a sentence's end, which is thus also what stands at offset -1.
                word = ids[offsets[use] + (2 * side - 1) * (step + 1)]
                if word == SENTENCE_END:
                    break
                windows[use, 2 * step + side] = word
    return windows


@exact_kernel
def window_vectors(windows: Ints, context_vectors: Floats) -> Floats:
    """Of length 1, or zeros if no word of the window has a vector."""
    vectors = np.empty((len(windows), DIM), np.float32)
    starts, weights = np.empty(_SIZE, np.int64), np.empty(_SIZE, np.float32)
    for use in range(len(windows)):
        size = 0
        for column in range(_SIZE):
            word = windows[use, column]
            starts[size], weights[size] = word * DIM, _WEIGHTS[column]
            size += (word >= 0) & (word < len(context_vectors))
        squares = splat(np.float32(0))
        for lane in range(0, DIM, WIDTH):
            summed = splat(np.float32(0))
            for at in range(size):
                summed = multiply_add(splat(weights[at]), load(context_vectors, starts[at] + lane), summed)
            store(vectors, use * DIM + lane, summed)
            squares = multiply_add(summed, summed, squares)
        scale = splat(np.float32(1 / max(np.sqrt(total(squares)), 1e-9)))
        for lane in range(0, DIM, WIDTH):
            store(vectors, use * DIM + lane, load(vectors, use * DIM + lane) * scale)
    return vectors
