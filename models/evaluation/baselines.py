"""Models that score pairs of words but have no vocabulary, and so answer no analogies or relations."""

import numpy as np

from wordkiln.arrays import Doubles
from wordkiln.resources.encoders import is_encoder

from ..encoder import Encoder
from ..vectors import Vectors
from .benchmarks import Benchmark
from .similarity import cosines
from .wordnet_similarity import WordNetModel


class EncoderModel:
    """`hf:NAME`, which embeds a benchmark's words as they are asked for."""

    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name)

    def scores(self, benchmark: Benchmark) -> Doubles:
        """NaN for a pair with a word that the tokenizer cannot spell."""
        words = sorted({*benchmark.firsts, *benchmark.seconds})
        matrix = self._encoder.embed(words, "last")
        rows = np.flatnonzero(matrix.any(axis=1))
        return cosines(Vectors([words[row] for row in rows], matrix[rows]), benchmark)


Baseline = WordNetModel | EncoderModel


def open_baseline(name: str, lang: str, skip_shared_synsets: bool) -> Baseline:
    if is_encoder(name):
        return EncoderModel(name)
    return WordNetModel(name, lang, skip_shared_synsets)
