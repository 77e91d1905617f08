"""Builds and scales the sparse matrices that hold links between words and synsets."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from wordkiln.arrays import Ints


def pair_matrix(rows: Ints, columns: Ints, shape: tuple[int, int], weights: ArrayLike = True) -> csr_array:
    """True at each pair of a row and a column, or else the sum of its weights. A pair with -1 is left out."""
    is_known = (rows >= 0) & (columns >= 0)
    values = np.broadcast_to(weights, rows.shape)[is_known]
    places = rows[is_known].astype(np.int32), columns[is_known].astype(np.int32)
    return csr_array((values, places), shape=shape, dtype=np.bool_ if weights is True else np.float32)


def scaled_rows(matrix: csr_array, power: int = 1, plus: float = 0) -> csr_array:
    """Each row's entries to this power add up to 1. With `plus` added to the sums, a weak row stays weak."""
    scaled = csr_array(matrix, dtype=np.float32, copy=True)
    rows = row_of_entries(scaled)
    totals = (np.bincount(rows, scaled.data**power, scaled.shape[0]) + plus) ** (1 / power)
    scaled.data /= totals.clip(1e-20).astype(np.float32)[rows]
    return scaled


def row_of_entries(matrix: csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
