"""One vector for each context word, learned without regard to the groups, so that no space needs aligning."""

from collections.abc import Sequence

import numpy as np

from wordkiln.analysis.compare.texts import WordIds
from wordkiln.analysis.compare.windows import DIM, window_vectors, windows_at
from wordkiln.arrays import Floats, Ints, ceil_div
from wordkiln.formats.counts import SENTENCE_END
from wordkiln.models.training.blend.ppmi import NONE, Uses, ppmi_vectors
from wordkiln.models.whitening import fit_whitening

_WINDOW = 5
# Only the most frequent words get a vector, and they are described by fewer still.
_MOST_WORDS, _MOST_COLUMNS = 30_000, 10_000
_SAMPLED_TOKENS, _TOKENS_PER_PIECE = 14_000_000, 1_000
_WHITENING = 1.0
# A word with this share of the text counts half, and a commoner one less (Arora et al. 2017).
_HALVING_FREQUENCY = 1e-3
# The scale of the shifts is taken from this many words, of those that have this many uses.
_SCALE_WORDS, _SCALE_USES = 1000, 40


def learn_context_vectors(files: Sequence[WordIds], counts: Ints) -> tuple[Floats, float]:
    """A row for each of the first words of a vocabulary that is in order of these `counts`, and one of zeros.

    With them comes the mean squared distance between the average contexts of two different words.
    """
    words = min(len(counts), _MOST_WORDS)
    ids = _even_sample(files)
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
    vectors = np.vstack([units * weights[:, None], np.zeros(DIM)]).astype(np.float32)
    return vectors, _distance_between_words(np.append(ids, np.int32(SENTENCE_END)), vectors)


def _even_sample(files: Sequence[WordIds]) -> Ints:
    id_files = [file.own for file in files]
    step = ceil_div(sum(map(len, id_files)), _SAMPLED_TOKENS)
    pieces = [
        file.joint(ids[first : first + _TOKENS_PER_PIECE])
        for file, ids in zip(files, id_files, strict=True)
        for first in range(0, len(ids), step * _TOKENS_PER_PIECE)
    ]
    return np.concatenate(pieces)


def _distance_between_words(ids: Ints, context_vectors: Floats) -> float:
    counts = np.bincount(ids + 1)[1:]
    frequent = np.flatnonzero(counts >= _SCALE_USES)
    words = frequent[:: max(ceil_div(len(frequent), _SCALE_WORDS), 1)]
    if len(words) < 2:
        return 1.0
    offsets = np.flatnonzero(np.isin(ids, words))
    by_word = np.split(offsets[np.argsort(ids[offsets], kind="stable")], np.cumsum(counts[words])[:-1])
    samples = (own[:: ceil_div(len(own), _SCALE_WORDS)] for own in by_word)
    means = [window_vectors(windows_at(ids, own), context_vectors).mean(axis=0) for own in samples]
    return float(2 * np.var(means, axis=0, dtype=np.float64).sum()) or 1.0
