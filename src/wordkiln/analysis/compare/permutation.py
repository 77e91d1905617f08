"""The test of one word: how often do its groups differ as much when its documents are permuted?

Only the documents that use the word are permuted, and each group gets as many as it had. So a word that is
merely more frequent in one group does not differ.
"""

import numpy as np

from wordkiln.analysis.compare.context_vectors import DIM
from wordkiln.analysis.compare.document_vectors import DocumentVectors
from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel
from wordkiln.compute.simd import WIDTH, load, multiply_add, padded_matrix, splat, store, total
from wordkiln.models.training.sampling import State, below, random_bits

# Once this many permutations differ as much, the p-value is known well enough (Besag and Clifford 1991).
ENOUGH_AS_LARGE = 20
# A row has a document's weighted vector, and after it that vector's weight and its squared length.
_WEIGHT, _SQUARE, _ROW = DIM, DIM + 1, DIM + WIDTH
# The same permutation must count as a tie, though its sums are rounded in another order.
_TIE = 1e-4
_TINY = np.float32(1e-12)


def permute(documents: DocumentVectors, most: int, seed: int, as_large: int = 0) -> tuple[int, int]:
    """Returns the permutations made, and those that differed as much, counting on from `as_large`."""
    sizes = np.bincount(documents.groups)
    if np.count_nonzero(sizes) < 2:
        return 0, as_large
    # The largest group comes last, since it gets what the others leave, at no cost.
    order = np.lexsort((documents.groups, sizes[documents.groups]))
    weights = documents.weights[order]
    vectors = documents.vectors[order]
    vectors -= weights @ vectors / weights.sum()
    vectors *= weights[:, None]
    rows = padded_matrix(len(order), _ROW)
    rows[:, :DIM], rows[:, _WEIGHT], rows[:, _SQUARE] = (
        vectors,
        weights,
        np.einsum("ij,ij->i", vectors, vectors),
    )
    state = np.array([seed], np.uint64)
    return _permute(rows, rows.sum(axis=0), np.sort(sizes[sizes > 0]), most, as_large, state)


@exact_kernel
def _permute(
    rows: Floats, whole: Floats, sizes: Ints, most: int, as_large: int, state: State
) -> tuple[int, int]:
    order = np.arange(len(rows))
    sums, pooled = np.zeros((len(sizes), _ROW), np.float32), np.zeros(DIM, np.float32)
    observed, moved = 0.0, len(rows) - sizes[-1]
    # Permutation 0 is the real one.
    for number in range(most + 1):
        _sum_groups(rows, whole, order, sizes, sums)
        difference = _difference(sums, pooled)
        if number == 0:
            observed = difference - _TIE * max(difference, 1.0)
        elif difference >= observed:
            as_large += 1
            if as_large == ENOUGH_AS_LARGE:
                return number, as_large
        for place in range(moved):
            other = np.uint64(place + below(random_bits(state), len(rows) - place))
            order[place], order[other] = order[other], order[place]
    return most, as_large


@exact_inlined
def _sum_groups(rows: Floats, whole: Floats, order: Ints, sizes: Ints, sums: Floats) -> None:
    last, first = (len(sizes) - 1) * _ROW, 0
    for lane in range(0, _ROW, WIDTH):
        store(sums, last + lane, load(whole, lane))
    for group in range(len(sizes) - 1):
        for lane in range(0, _ROW, WIDTH):
            summed = splat(np.float32(0))
            for place in range(first, first + sizes[group]):
                summed = summed + load(rows, order[np.uint64(place)] * _ROW + lane)
            store(sums, group * _ROW + lane, summed)
            store(sums, last + lane, load(sums, last + lane) - summed)
        first += sizes[group]


@exact_inlined
def _difference(sums: Floats, pooled: Floats) -> float:
    """The squared distances of the groups' averages from their common one, each over its own variance.

    That is Welch's way, under which a group of short, noisy documents is no evidence of a difference.
    """
    squares, precisions = 0.0, 0.0
    for lane in range(0, DIM, WIDTH):
        store(pooled, lane, splat(np.float32(0)))
    for group in range(len(sums)):
        weight, square = sums[group, _WEIGHT], max(sums[group, _SQUARE], _TINY)
        precisions += weight * weight / square
        for lane in range(0, DIM, WIDTH):
            summed = load(sums, group * _ROW + lane)
            squares += total(summed * summed) / square
            store(pooled, lane, multiply_add(splat(weight / square), summed, load(pooled, lane)))
    for lane in range(0, DIM, WIDTH):
        squares -= total(load(pooled, lane) * load(pooled, lane)) / precisions
    return squares
