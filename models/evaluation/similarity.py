"""Correlation between cosines and human similarity scores, with coverage."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkiln.models.evaluation.benchmarks import Benchmark
from wordkiln.models.vectors import Vectors, to_unit_length


@dataclass(frozen=True)
class SimilarityScore:
    """A correlation is None where it is undefined: under three pairs, or no variation."""

    model: str
    benchmark: str
    pairs: int
    # The pairs with both words known, which `pearson` and `spearman` are taken over.
    covered: int
    pearson: float | None
    spearman: float | None
    # Over all pairs, an unknown one scoring 0, as in Berlitz et al. (2019).
    pearson_all: float | None


def score_similarity(model: str, vectors: Vectors, benchmark: Benchmark) -> SimilarityScore:
    (firsts, has_first), (seconds, has_second) = map(vectors.look_up, (benchmark.firsts, benchmark.seconds))
    known = has_first & has_second
    human = np.array(benchmark.scores)
    cosines = np.zeros(len(human))
    cosines[known] = np.einsum("ij,ij->i", to_unit_length(firsts[known]), to_unit_length(seconds[known]))
    return SimilarityScore(
        model,
        benchmark.name,
        len(human),
        int(known.sum()),
        _pearson(cosines[known], human[known]),
        _pearson(_ranks(cosines[known]), _ranks(human[known])),
        _pearson(cosines, human),
    )


def _pearson(left: NDArray[np.float64], right: NDArray[np.float64]) -> float | None:
    if len(left) < 3 or not np.ptp(left) or not np.ptp(right):
        return None
    return float(np.corrcoef(left, right)[0, 1])


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ties share their mean rank. Importing SciPy's version takes longer than a whole evaluation."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(np.cumsum(sizes) - (sizes - 1) / 2)[group]
