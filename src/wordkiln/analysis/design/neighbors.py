"""Takes neighbouring rows or stretches together, as far as their words show that they depend on each other.

If neighbours are independent, the variance of a word's count grows in step with the number that are summed.
So blocks of text are doubled in length for as long as that variance goes on growing faster.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from wordkiln.analysis.design.spans import NO_UNIT, Spans
from wordkiln.arrays import Doubles, Flags, Ints
from wordkiln.pipeline.corpus.index.reader import Index

# The words that are watched: an even sample of the commonest, with a limit on their uses to keep it quick.
_COMMONEST, _WORDS, _MOST_USES, _LEAST_USES = 3000, 400, 1_000_000, 10
# Longer blocks must raise the variance by more than this factor, beyond so many standard errors.
_TOLERATED, _STANDARD_ERRORS = 1.05, 2
# A group that lies in fewer separate places is never joined into just those, but keeps so many blocks.
_LEAST_RUNS, _LEAST_BLOCKS = 3, 5


class Blocks(NamedTuple):
    # For each piece.
    of_piece: Ints
    # Whether longer blocks, had there been text for them, would seem to be needed.
    still_depend: bool


def watched_counts(index: Index, pieces: Spans) -> sparse.csr_array:
    """A row for each of the units of `pieces`, and a column for each watched word."""
    frequencies = index.lexicons["headword"].frequencies
    frequent = np.flatnonzero(frequencies >= _LEAST_USES)
    commonest = frequent[np.argsort(-frequencies[frequent], kind="stable")[:_COMMONEST]]
    words = commonest[:: -max(len(commonest) // _WORDS, 1)]
    words = words[frequencies[words].cumsum() <= _MOST_USES]
    column_of_word = np.full(len(frequencies), -1, np.int16)
    column_of_word[words] = np.arange(len(words))
    rows: list[Ints] = []
    columns: list[Ints] = []
    for segment in index.scan("find units"):
        column_of_type = column_of_word.take(segment.of_types("headword"))
        tokens = segment.tokens_of(np.flatnonzero(column_of_type >= 0))
        units = pieces.units_of_tokens(segment, tokens)
        rows.append(units[units != NO_UNIT])
        columns.append(column_of_type[segment.types[tokens[units != NO_UNIT]]])
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(places[0])), places), shape=(pieces.units.max() + 1, len(words)))


def join_neighbors(counts: sparse.csr_array, sizes: Ints, groups: Ints, files: Ints) -> Blocks:
    """Each has a row for each piece of text, in order. `files` has a stretch's document, and else -1."""
    runs = _Runs(sizes, groups, files)
    levels: list[Ints] = [np.arange(len(sizes))]
    length = 2 * max(float(np.median(sizes)), 1)
    while length < 4 * sizes.sum():
        blocks = runs.blocks(length)
        if blocks[-1] < levels[-1][-1]:
            levels.append(blocks)
        length *= 2
    level = first_sufficient(counts, sizes, groups, levels)
    return Blocks(levels[level], still_depend=0 < level == len(levels) - 1 and runs.is_limited)


def first_sufficient(counts: sparse.csr_array, sizes: Ints, groups: Ints, choices: list[Ints]) -> int:
    """Of several ways to join the pieces, the first under which words vary as much as under any later one."""
    variances = [_variances(counts, sizes, groups, blocks) for blocks in choices]
    return next(
        at
        for at, own in enumerate(variances)
        if not any(_is_larger(later, own) for later in variances[at + 1 :])
    )


class _Runs:
    """A run is the pieces from one change of group to the next, or those of a file that was cut."""

    def __init__(self, sizes: Ints, groups: Ints, files: Ints) -> None:
        opens = (np.diff(groups, prepend=-1) != 0) | (np.diff(files, prepend=-2) != 0)
        self._of_piece = opens.cumsum() - 1
        self._sizes = np.bincount(self._of_piece, sizes)
        before = (self._sizes.cumsum() - self._sizes)[self._of_piece]
        # Where the middle of each piece lies in its run, from 0 to 1.
        self._places = (sizes.cumsum() - sizes / 2 - before) / self._sizes[self._of_piece]
        own = groups[opens]
        may_be_whole: Flags = np.bincount(own)[own] >= np.where(files[opens] >= 0, 2, _LEAST_RUNS)
        shares = self._sizes / np.bincount(own, self._sizes)[own]
        self._least_blocks = np.where(may_be_whole, 1, np.ceil(_LEAST_BLOCKS * shares))
        self.is_limited = not may_be_whole.all()

    def blocks(self, length: float) -> Ints:
        """For each piece, its block. A run is divided equally into blocks of up to about this length."""
        numbers = np.maximum(np.ceil(self._sizes / length), self._least_blocks)
        within = (self._places * numbers[self._of_piece]).astype(np.int64)
        opens = (np.diff(within, prepend=-1) != 0) | (np.diff(self._of_piece, prepend=-1) != 0)
        return np.asarray(opens.cumsum() - 1)


def _variances(counts: sparse.csr_array, sizes: Ints, groups: Ints, blocks: Ints) -> Doubles:
    """For each word, the variance of its total, as the blocks estimate it if they are independent."""
    sums = _summing(blocks, np.ones(len(blocks))) @ counts
    block_sizes = np.bincount(blocks, sizes)
    block_groups = np.empty(len(block_sizes), np.int64)
    block_groups[blocks] = groups
    shares = block_sizes / np.bincount(block_groups, block_sizes)[block_groups]
    # These have a row for each group.
    evenness = np.bincount(block_groups, shares**2)
    members = _summing(block_groups, np.ones(len(shares)))
    totals, squares = (members @ sums).toarray(), (members @ sums.power(2)).toarray()
    weighted = (_summing(block_groups, shares) @ sums).toarray()
    deviations = squares - 2 * totals * weighted + totals**2 * evenness[:, None]
    has_spread = np.bincount(block_groups) > 1
    return np.asarray(1 / (1 - evenness[has_spread]) @ deviations[has_spread])


def _summing(rows: Ints, weights: Doubles) -> sparse.csr_array:
    """The matrix that adds each row of another, times its weight, to the row that `rows` names."""
    return sparse.csr_array((weights, (rows, np.arange(len(rows)))))


def _is_larger(variances: Doubles, others: Doubles) -> bool:
    varies = others > 1e-6
    ratios = variances[varies] / others[varies]
    if len(ratios) < 2:
        return False
    margin = _STANDARD_ERRORS / np.sqrt(len(ratios))
    # These are lower bounds. The mean shows a few words that vary much more. The median shows that most
    # vary more, which the mean hides if others come at regular intervals, as a formula's words do.
    mean = ratios.mean() - margin * ratios.std()
    median = np.quantile(ratios, max(0.5 - margin / 2, 0))
    return bool(max(mean, median) > _TOLERATED)
