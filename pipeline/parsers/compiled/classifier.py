"""The tagger, the morphologizer and the trainable lemmatizer: each a product with the encoder's output."""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel
from wordkiln.compute.simd import WIDTH, first_equal, highest, load, maximum, padded_matrix, splat, store

from .matmul import ROWS, Panels, columns_of, multiply, padded

NONE = -1
# The bias of a class that may not be chosen, or that only fills the last vector.
FORBIDDEN = np.float32(-1e30)


class Classifier(NamedTuple):
    panels: Panels
    # One row, of a whole number of vectors.
    bias: Floats


def padded_biases(rows: Floats) -> Floats:
    return padded(np.pad(rows, [(0, 0), (0, -rows.shape[1] % WIDTH)], constant_values=FORBIDDEN))


@exact_kernel
def classify(encoded: Floats, panels: Panels, bias: Floats, out: Ints) -> None:
    """The best class for each of the first rows of `encoded`, which is prepared and has `ROWS` more."""
    scores = padded_matrix(ROWS, columns_of(panels))
    for first in range(0, len(out), ROWS):
        multiply(encoded[first : first + ROWS], panels, scores)
        for row in range(min(ROWS, len(out) - first)):
            out[first + row] = max(best_class(scores, row, bias, 0), 0)


@exact_inlined
def best_class(scores: Floats, row: int, biases: Floats, bias_row: int) -> int:
    """The first of the highest, once the biases are added to the row. `NONE` if they are not numbers."""
    classes, start, best = biases.shape[1], row * scores.shape[1], splat(FORBIDDEN)
    for first in range(0, classes, WIDTH):
        biased = load(scores, start + first) + load(biases, bias_row * classes + first)
        store(scores, start + first, biased)
        best = maximum(biased, best)
    top, chosen = highest(best), NONE
    for first in range(classes - WIDTH, -1, -WIDTH):
        lane = first_equal(load(scores, start + first), splat(top))
        chosen = first + lane if lane < WIDTH else chosen
    return chosen if top > FORBIDDEN else NONE
