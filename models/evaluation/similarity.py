"""Compares models on a similarity benchmark: correlations, coverage, and whether a lead is real."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Doubles, Flags, to_unit_length

from ..vectors import Vectors
from .benchmarks import Benchmark
from .correlation import pearson_estimate, spearman_estimate
from .paired import NO_DIFFERENCE, Estimate, PairedTest, on_shared_questions
from .step_down import against_best


@dataclass(frozen=True)
class SimilarityScore:
    """A correlation is None where it is undefined: under three pairs, or no variation."""

    model: str
    benchmark: str
    pairs: int
    # The pairs with both words known, which the next four are taken over.
    covered: int
    pearson: float | None
    spearman: float | None
    pearson_interval: tuple[float, float] | None
    spearman_interval: tuple[float, float] | None
    # Over all pairs, an unknown one scoring 0, as in Berlitz et al. (2019).
    pearson_all: float | None
    # The pairs that every model knows. The best model is the one with the highest Spearman over them.
    shared: int
    pearson_shared: float | None
    spearman_shared: float | None
    is_best: bool
    # Against the best, adjusted for the number of models.
    p_value: float | None
    # What the model was refined with, if it was.
    refined: str | None = None
    # Its `spearman_shared` less the best model's.
    difference: float | None = None
    difference_interval: tuple[float, float] | None = None
    # Whether the model's settings were chosen with this benchmark.
    tuned: bool = False


def cosines(vectors: Vectors, benchmark: Benchmark) -> Doubles:
    """NaN for a pair with an unknown word."""
    firsts, has_first = vectors.look_up(benchmark.firsts)
    seconds, has_second = vectors.look_up(benchmark.seconds)
    products = np.einsum("ij,ij->i", to_unit_length(firsts), to_unit_length(seconds))
    return np.where(has_first & has_second, products.astype(np.float64), np.nan)


def compare_similarity(benchmark: Benchmark, by_model: Mapping[str, Doubles]) -> list[SimilarityScore]:
    """`by_model` has each model's score for each pair."""
    human = np.array(benchmark.scores)
    shared, ranked = on_shared_pairs(benchmark, by_model)
    differences = against_best(PairedTest(word_pairs(benchmark, shared)), ranked)
    rows = []
    for model, scores in by_model.items():
        known = ~np.isnan(scores)
        test, difference = PairedTest(word_pairs(benchmark, known)), differences.get(model, NO_DIFFERENCE)
        pearson = pearson_estimate(scores[known], human[known])
        spearman = spearman_estimate(scores[known], human[known])
        row = SimilarityScore(
            model=model,
            benchmark=benchmark.name,
            pairs=len(human),
            covered=int(known.sum()),
            pearson=_value(pearson),
            spearman=_value(spearman),
            pearson_interval=test.interval(pearson) if pearson else None,
            spearman_interval=test.interval(spearman) if spearman else None,
            pearson_all=_value(pearson_estimate(np.nan_to_num(scores), human)),
            shared=int(shared.sum()),
            pearson_shared=_value(pearson_estimate(scores[shared], human[shared]))
            if model in ranked
            else None,
            spearman_shared=_value(ranked.get(model)),
            is_best=model in ranked and model not in differences,
            p_value=difference.p_value,
            difference=difference.value,
            difference_interval=difference.interval,
        )
        rows.append(row)
    return rows


def on_shared_pairs(
    benchmark: Benchmark, by_model: Mapping[str, Doubles]
) -> tuple[Flags, dict[str, Estimate]]:
    human = np.array(benchmark.scores)
    return on_shared_questions(by_model, lambda ours, chosen: spearman_estimate(ours[chosen], human[chosen]))


def word_pairs(benchmark: Benchmark, chosen: Flags) -> list[tuple[str, str]]:
    return [(benchmark.firsts[at].lower(), benchmark.seconds[at].lower()) for at in np.flatnonzero(chosen)]


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None
