"""Kernels that find the best few of many candidates."""

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_kernel, kernel


@exact_kernel
def keep_best(best: Ints, scores: Floats, candidate: int, score: float) -> None:
    """Put the candidate in its place in a list that is in falling order, if it has one."""
    place = len(best)
    while place > 0 and score > scores[place - 1]:
        place -= 1
        if place + 1 < len(best):
            best[place + 1], scores[place + 1] = best[place], scores[place]
    if place < len(best):
        best[place], scores[place] = candidate, score


@kernel
def find_highest(scores: Floats, highest: Ints) -> None:
    """Fill each row of `highest` with the columns of that row's best scores, in order."""
    count = highest.shape[1]
    # Of the maxima of many slices, the `count`th is a floor that few other scores reach.
    maxima = np.empty(min(max(4 * count, 64), scores.shape[1]), np.float32)
    kept = np.empty(scores.shape[1], np.int64)
    for at, row in enumerate(scores):
        maxima[:] = row[: len(maxima)]
        for start in range(len(maxima), len(row) - len(maxima) + 1, len(maxima)):
            piece = row[start : start + len(maxima)]
            for place in range(len(maxima)):
                maxima[place] = max(maxima[place], piece[place])
        size, floor = 0, np.partition(maxima, len(maxima) - count)[len(maxima) - count]
        for column in range(len(row)):
            if row[column] >= floor:
                kept[size] = column
                size += 1
        best = np.argsort(-row[kept[:size]], kind="mergesort")[:count]
        highest[at] = 0
        highest[at, : len(best)] = kept[best]
