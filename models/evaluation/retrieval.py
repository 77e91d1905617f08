"""Levy and Goldberg's (2014) test: does a model rank similar pairs above merely related ones?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Doubles

from .benchmarks import Benchmark

HALVES = ("wordsim353-sim", "wordsim353-rel")


@dataclass(frozen=True)
class Curve:
    model: str
    # The pairs of each kind that every model knows.
    similar: int
    related: int
    average_precision: float
    recall: list[float]
    precision: list[float]
    # What the model was refined with, if it was.
    refined: str | None = None


def precision_recall(halves: list[Benchmark], by_model: Mapping[str, list[Doubles]]) -> list[Curve]:
    """The unrelated pairs, which are in both halves, are left out."""
    pairs = [list(zip(half.firsts, half.seconds, strict=True)) for half in halves]
    in_both = set(pairs[0]) & set(pairs[1])
    scores = {model: np.concatenate(each) for model, each in by_model.items()}
    scores = {model: each for model, each in scores.items() if not np.isnan(each).all()}
    chosen = np.array([pair not in in_both for pair in pairs[0] + pairs[1]])
    chosen &= ~np.isnan(list(scores.values())).any(axis=0)
    is_similar = (np.arange(len(chosen)) < len(pairs[0]))[chosen]
    similar, related = int(is_similar.sum()), int((~is_similar).sum())
    if not (similar and related):
        return []
    curves = []
    for model, each in scores.items():
        # Equal scores are one step, since their order means nothing.
        _, step = np.unique(-each[chosen], return_inverse=True)
        found = np.cumsum(np.bincount(step, is_similar))
        recall, precision = found / similar, found / np.cumsum(np.bincount(step))
        area = float(np.diff(recall, prepend=0) @ precision)
        curves.append(
            Curve(
                model,
                similar,
                related,
                average_precision=area,
                recall=recall.tolist(),
                precision=precision.tolist(),
            )
        )
    return curves
