"""One vector for each context word, learned without regard to the groups, so that no space needs aligning."""

from collections.abc import Sequence

import numpy as np

from wordkiln.arrays import Floats, Ints, ceil_div
from wordkiln.models.training.blend.ppmi import NONE, Uses, ppmi_vectors
from wordkiln.models.whitening import fit_whitening

DIM = 64
_WINDOW = 5
# Only the most frequent words get a vector, and they are described by fewer still.
_MOST_WORDS, _MOST_COLUMNS = 30_000, 10_000
_SAMPLED_TOKENS, _TOKENS_PER_PIECE = 14_000_000, 1_000
_WHITENING = 1.0
# A word with this share of the text counts half, and a commoner one less (Arora et al. 2017).
_HALVING_FREQUENCY = 1e-3


def learn_context_vectors(id_files: Sequence[Ints], counts: Ints) -> Floats:
    """A row for each of the first words of a vocabulary that is in order of these `counts`."""
    words = min(len(counts), _MOST_WORDS)
    ids = _even_sample(id_files)
    offsets = np.array([offset for offset in range(-_WINDOW, _WINDOW + 1) if offset])
    uses = Uses(
        rows=np.where(ids < words, ids, NONE),
        contexts=np.where(ids < _MOST_COLUMNS, ids, NONE),
        offsets=offsets,
        weights=((_WINDOW + 1 - np.abs(offsets)) / _WINDOW).astype(np.float32),
    )
    importance = np.sqrt(counts[:words]).astype(np.float32)
    factors = ppmi_vectors(uses, importance, rank=DIM, seed=0, threads=1)
    units = fit_whitening(factors, importance, _WHITENING, DIM, threads=1).apply(factors, threads=1)
    frequencies = counts[:words] / counts.sum()
    weights = _HALVING_FREQUENCY / (_HALVING_FREQUENCY + frequencies)
    vectors: Floats = (units * weights[:, None]).astype(np.float32)
    return vectors


def _even_sample(id_files: Sequence[Ints]) -> Ints:
    step = ceil_div(sum(map(len, id_files)), _SAMPLED_TOKENS)
    pieces = [
        ids[first : first + _TOKENS_PER_PIECE]
        for ids in id_files
        for first in range(0, len(ids), step * _TOKENS_PER_PIECE)
    ]
    return np.concatenate(pieces)
