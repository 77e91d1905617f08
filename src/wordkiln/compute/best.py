"""How a kernel keeps the best few of the candidates that it scores."""

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_kernel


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
