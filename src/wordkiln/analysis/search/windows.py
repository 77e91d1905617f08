"""The tokens around a query's hits."""

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.pipeline.corpus.index.segment import Segment
from wordkiln.pipeline.corpus.query.matching import END, START, Matches


def window_tokens(segment: Segment, matches: Matches, size: int) -> tuple[Ints, Ints, Ints]:
    """For each token near a match in its sentence: the match's row, 0 before it or 1 after, and itself."""
    found = []
    for side, (edges, step) in enumerate([(matches[START], -1), (matches[END], 1)]):
        rows: Ints = np.arange(len(matches))
        for distance in range(size):
            rows = rows[~segment.is_boundary(edges[rows] + step * distance)]
            found.append((rows, np.full(len(rows), side), edges[rows] + step * distance - (step < 0)))
    rows, sides, others = map(np.concatenate, zip(*found, strict=True))
    return rows, sides, others
