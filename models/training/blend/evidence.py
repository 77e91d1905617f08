"""What one source says of the words, whitened, and kept on disk if it is large."""

import threading
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, to_unit_length
from wordkiln.compute.threads import in_order

from ...whitening import fit_whitening, row_slabs
from .lemmas import Lemmas
from .sparse import product

# Axes are fitted to the most frequent words. Rarer ones would add little but noise.
FITTED_ROWS = slice(0, 30_000)
# A word with this count has half the say of a frequent one in which axes are kept.
_HALF_WEIGHT_COUNT = 500
_WHITENING = 0.8
_MOST_BYTES_IN_MEMORY = 40_000_000


class StoredRows:
    """A matrix of 16-bit floats that is read by ranges of rows. A large one lies in a file with no name."""

    def __init__(self, matrix: Floats, folder: Path | None) -> None:
        self._rows, self.width = matrix.shape
        place = str(folder) if folder else None
        self._file = SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY, dir=place)  # noqa: SIM115
        self._lock = threading.Lock()
        for rows in row_slabs(len(matrix)):
            self._file.write(matrix[rows].astype(np.float16).tobytes())

    def __getitem__(self, rows: slice) -> Floats:
        first, end, _ = rows.indices(self._rows)
        row_bytes = self.width * np.float16().itemsize
        with self._lock:
            self._file.seek(first * row_bytes)
            content = self._file.read((end - first) * row_bytes)
        return np.frombuffer(content, np.float16).reshape(end - first, self.width).astype(np.float32)

    def __del__(self) -> None:
        self._file.close()


class Evidence(NamedTuple):
    """Rows of length 1. A row of zeros stands for no evidence."""

    # Its share in a cosine.
    weight: float
    by_lemma: StoredRows
    # Where the source also tells a lemma's forms apart.
    by_word: StoredRows | None = None
    # For a source that knows grammar, what each column was divided by to whiten it.
    strengths: Floats | None = None


def trust(counts: Floats, half_count: float = _HALF_WEIGHT_COUNT) -> Floats:
    """A weight that rises with the count towards 1, and is one half at `half_count`."""
    return (counts / (counts + half_count)).astype(np.float32)


def whitened(matrix: Floats, counts: Floats, threads: int) -> tuple[Floats, Floats]:
    """The rows without their mean, and with their strongest axes weakened, so that no source drowns another.

    With them comes what each axis was divided by.
    """
    fitted, width = to_unit_length(matrix[FITTED_ROWS]), matrix.shape[1]
    whitening = fit_whitening(fitted, trust(counts[FITTED_ROWS]), _WHITENING, width, threads)
    result = np.empty(matrix.shape, np.float32)

    def fill(rows: slice) -> None:
        result[rows] = whitening.apply(to_unit_length(matrix[rows]), threads=1)

    list(in_order(fill, row_slabs(len(matrix)), threads))
    stretches = np.linalg.norm(whitening.basis, axis=0)
    return result, np.divide(1, stretches, out=np.zeros_like(stretches), where=stretches > 0)


def pooled(by_word: Floats, lemmas: Lemmas, threads: int) -> Floats:
    """The mean of each lemma's forms, at length 1."""
    by_lemma = product(lemmas.pooling, by_word, threads)
    for rows in row_slabs(len(by_lemma)):
        by_lemma[rows] = to_unit_length(by_lemma[rows])
    return by_lemma
