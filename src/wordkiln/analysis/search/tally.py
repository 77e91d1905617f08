"""Counts hits by a key, with the number of documents that each key has."""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.pipeline.corpus.documents import distinct_rows
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.index.segment import Segment

_ROWS_PER_SUM = 100_000


class Totals(NamedTuple):
    """A key is a row of numbers, none of them negative."""

    keys: Ints
    counts: Ints
    documents: Ints


class Tally:
    """Its memory grows with the keys, since it forgets a document once the last of it has gone by."""

    def __init__(self, index: Index, width: int = 1) -> None:
        self._index = index
        # Rows of a key's numbers, a document and a count. In the finished ones, the documents are counted.
        self._open: list[Ints] = [np.zeros((0, width + 2), np.int64)]
        self._finished: list[Ints] = []

    def add(self, segment: Segment, keys: list[Ints], documents: Ints) -> None:
        """The hits of a segment, which comes after all that were added before."""
        self._open.append(np.column_stack([*keys, documents, np.ones(len(documents), np.int64)]))
        if sum(map(len, self._open)) > _ROWS_PER_SUM:
            rows = summed(np.concatenate(self._open), values=1)
            goes_on = self._index.goes_on_after(segment, rows[:, -2])
            self._open = [rows[goes_on]]
            self._finish(rows[~goes_on])

    def totals(self) -> Totals:
        self._finish(summed(np.concatenate(self._open), values=1))
        rows = summed(np.concatenate(self._finished), values=2)
        return Totals(rows[:, :-2], rows[:, -1], rows[:, -2])

    def _finish(self, rows: Ints) -> None:
        rows[:, -2] = 1
        self._finished.append(summed(rows, values=2))


def summed(rows: Ints, values: int) -> Ints:
    """One of each set of rows that differ only in their last few `values`, with the sums of those."""
    firsts, sets = distinct_rows(list(rows[:, :-values].T))
    merged = rows[firsts]
    for column in range(-values, 0):
        merged[:, column] = np.bincount(sets, rows[:, column], len(firsts))
    return merged
