"""Compares models on a similarity benchmark: correlations, coverage, and whether a lead is real."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Doubles, Flags, to_unit_length

from ..vectors import Vectors
from .benchmarks import Benchmark
from .correlation import can_correlate, correlations, interval, spearman_estimate
from .paired import Estimate, PairedTest, adjusted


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
    # Against the best, adjusted for the number of pairs of models.
    p_value: float | None
    # What the model was refined with, if it was.
    refined: str | None = None


def cosines(vectors: Vectors, benchmark: Benchmark) -> Doubles:
    """NaN for a pair with an unknown word."""
    firsts, has_first = vectors.look_up(benchmark.firsts)
    seconds, has_second = vectors.look_up(benchmark.seconds)
    products = np.einsum("ij,ij->i", to_unit_length(firsts), to_unit_length(seconds))
    return np.where(has_first & has_second, products.astype(np.float64), np.nan)


def compare_similarity(benchmark: Benchmark, by_model: Mapping[str, Doubles]) -> list[SimilarityScore]:
    """`by_model` has each model's score for each pair."""
    human = np.array(benchmark.scores)
    known = {model: ~np.isnan(scores) for model, scores in by_model.items()}

    covered = {model: (by_model[model][has], human[has]) for model, has in known.items()}
    pearsons = {model: correlations(*sides, by_rank=False) for model, sides in covered.items()}
    spearmans = {model: correlations(*sides, by_rank=True) for model, sides in covered.items()}
    shared, ranked = on_shared_pairs(benchmark, by_model)
    shared_pearsons = {model: _plain_pearson(by_model[model][shared], human[shared]) for model in ranked}
    best = max(ranked, key=lambda model: ranked[model].value, default=None)
    p_values = {}
    if best and (test := PairedTest(word_pairs(benchmark, shared))).is_possible:
        rivals = [model for model in ranked if model != best]
        p_values = {each: adjusted(test.p_value(ranked[best], ranked[each]), len(ranked)) for each in rivals}
    return [
        SimilarityScore(
            model=model,
            benchmark=benchmark.name,
            pairs=len(human),
            covered=int(known[model].sum()),
            pearson=_point(pearsons[model]),
            spearman=_point(spearmans[model]),
            pearson_interval=_interval(pearsons[model]),
            spearman_interval=_interval(spearmans[model]),
            pearson_all=_plain_pearson(np.nan_to_num(by_model[model]), human),
            shared=int(shared.sum()),
            pearson_shared=shared_pearsons.get(model),
            spearman_shared=ranked[model].value if model in ranked else None,
            is_best=model == best,
            p_value=p_values.get(model),
        )
        for model in by_model
    ]


def on_shared_pairs(
    benchmark: Benchmark, by_model: Mapping[str, Doubles]
) -> tuple[Flags, dict[str, Estimate]]:
    """The pairs that are known to all the models that know enough, and each such model's Spearman on them."""
    human = np.array(benchmark.scores)
    known = {model: ~np.isnan(scores) for model, scores in by_model.items()}
    scored = [model for model, has in known.items() if can_correlate(by_model[model][has], human[has])]
    shared = np.full(len(human), bool(scored))
    for model in scored:
        shared &= known[model]
    estimates = {model: spearman_estimate(by_model[model][shared], human[shared]) for model in scored}
    return shared, {model: estimate for model, estimate in estimates.items() if estimate}


def word_pairs(benchmark: Benchmark, chosen: Flags) -> list[tuple[str, str]]:
    return [(benchmark.firsts[at].lower(), benchmark.seconds[at].lower()) for at in np.flatnonzero(chosen)]


def _point(resampled: Doubles | None) -> float | None:
    return None if resampled is None else float(resampled[0])


def _interval(resampled: Doubles | None) -> tuple[float, float] | None:
    return None if resampled is None else interval(resampled)


def _plain_pearson(ours: Doubles, human: Doubles) -> float | None:
    return _point(correlations(ours, human, by_rank=False, resamples=0))
