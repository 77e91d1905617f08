"""How much memory a model takes to train, known before any is asked for."""

from collections.abc import Callable

import numpy as np

from wordkiln.errors import TrainingError
from wordkiln.lanes import WIDTH
from wordkiln.models.training.corpus import Corpus
from wordkiln.settings import Training

# Under this, finding the limit would take longer than it is worth.
_SURELY_FITS = 500_000_000
# About how many distinct n-grams a word brings in a large vocabulary.
_NGRAMS_A_WORD = 8


def training_bytes(corpus: Corpus, training: Training) -> int:
    words, contexts = (
        int(np.count_nonzero(side.counts >= training.min_count))
        for side in (corpus.words, corpus.contexts or corpus.words)
    )
    places = 2 * (training.window or 0) if training.is_positional else 1
    buckets = min(training.bucket or 0, _NGRAMS_A_WORD * words)
    sums = words + contexts if training.model == "glove" else 0
    # The finished vectors are a copy.
    rows = 2 * words + buckets + contexts * places + sums
    return rows * 4 * -(-training.dim // WIDTH) * WIDTH


def require_memory(name: str, needed: int, free_bytes: Callable[[], int]) -> None:
    if needed > _SURELY_FITS and needed > (free := free_bytes()):
        raise TrainingError(
            f"{name} needs {needed / 1e9:,.1f} GB of memory to train, and {free / 1e9:,.1f} GB is free. "
            "Lower --dim, or raise --min-count."
        )
