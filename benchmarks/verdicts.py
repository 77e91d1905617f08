"""The verdicts' false alarms and power in a sweep, simulated with noisy copies of one real model."""

import argparse
import math

import numpy as np

import wordkiln
from wordkiln.models.evaluation.measures import SIGNIFICANCE
from wordkiln.models.evaluation.paired import PairedTest
from wordkiln.models.evaluation.similarity import on_shared_pairs, word_pairs
from wordkiln.models.evaluation.step_down import Contest, against_leaders
from wordkiln.models.evaluation.suite import Suite

MODELS = 40
# Each copy's noise, as a share of a vector's length.
SWEEPS = {"equal": np.full(MODELS, 0.5), "graded": np.linspace(0.2, 1.5, MODELS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--benchmark", action="append", required=True, help="of word pairs; one verdict each")
    parser.add_argument("--trials", type=int, default=100)
    given = parser.parse_args()
    suite, generator = Suite(""), np.random.default_rng(0)
    suite.add_benchmarks(given.benchmark, must_fetch=True)
    words = sorted({word for each in suite.similarity for word in each.firsts + each.seconds})
    matrix, is_known = wordkiln.load_vectors(given.model).look_up(words)
    matrix[~is_known] = np.nan
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)

    for name, noises in SWEEPS.items():
        beaten = np.array([trial(suite, words, matrix, noises, generator) for _ in range(given.trials)])
        for test, counts in zip(("step-down", "Bonferroni", "no adjustment"), beaten.T, strict=True):
            each = counts.mean() / len(suite.similarity)
            print(
                f"{name}, {test}: some lead is clear in {counts.astype(bool).mean():.0%}; {each:.1f} beaten"
            )


def trial(suite, words, matrix, noises, generator) -> tuple[int, int, int]:
    """How many models the leaders beat, over all the benchmarks, by each of three tests."""
    copies = []
    for noise in noises:
        copy = matrix + float(noise / math.sqrt(matrix.shape[1])) * generator.standard_normal(
            matrix.shape, np.float32
        )
        copies.append(copy / np.linalg.norm(copy, axis=1, keepdims=True))
    contests = []
    for benchmark in suite.similarity:
        firsts, seconds = (np.searchsorted(words, side) for side in (benchmark.firsts, benchmark.seconds))
        cosines = {
            str(n): np.einsum("ij,ij->i", each[firsts], each[seconds]) for n, each in enumerate(copies)
        }
        shared, scores = on_shared_pairs(benchmark, cosines)
        ranked = sorted(scores.values(), key=lambda score: -score.value)
        contests.append(Contest(PairedTest(word_pairs(benchmark, shared)), ranked))
    adjusted = np.array([[each.p_value for each in found] for found in against_leaders(contests)])
    plain = np.array(
        [[c.test.difference(each, c.scores[0]).p_value for each in c.scores[1:]] for c in contests]
    )
    bounds = plain * math.comb(MODELS, 2) * len(contests)
    return tuple(int((each < SIGNIFICANCE).sum()) for each in (adjusted, bounds, plain))


if __name__ == "__main__":
    main()
