"""How each group writes in general, measured at evenly spread places in its units."""

from collections.abc import Sequence

import numpy as np

from wordkiln.analysis.compare.texts import GroupedText
from wordkiln.analysis.compare.windows import DIM, count_contexts, window_vectors
from wordkiln.arrays import Floats
from wordkiln.pipeline.corpus.groups import NO_GROUP

# All units of at least this many tokens count the same.
_FULL_UNIT = 200
# The groups share this many places, but each gets at least the second number.
_PLACES, _LEAST_PLACES = 80_000, 10_000


def measure_styles(texts: Sequence[GroupedText], groups: int, vectors: Floats) -> tuple[Floats, Floats]:
    """By group, the average context of any word, and the share of the text that each context word has."""
    sizes = np.concatenate([np.diff(text.starts) for text in texts])
    starts = np.concatenate([text.starts[:-1] for text in texts])
    files = np.repeat(np.arange(len(texts)), [len(text.units) for text in texts])
    group_of_passage = np.concatenate([text.groups for text in texts])
    units = np.where(group_of_passage == NO_GROUP, 0, np.concatenate([text.units for text in texts]))
    unit_sizes = np.bincount(units, sizes * (group_of_passage != NO_GROUP))
    weights = sizes / np.maximum(unit_sizes, _FULL_UNIT)[units]
    count = max(_PLACES // groups, _LEAST_PLACES)
    styles, frequencies = np.zeros((groups, DIM), np.float32), np.zeros((groups, len(vectors)), np.float32)
    for group in range(groups):
        own = np.flatnonzero((group_of_passage == group) & (sizes > 0))
        if not len(own):
            continue
        bounds = np.append(0, np.cumsum(weights[own]))
        places = np.interp((np.arange(count) + 0.5) / count * bounds[-1], bounds, np.arange(len(bounds)))
        passages = own[places.astype(np.int64)]
        offsets = starts[passages] + (places % 1 * sizes[passages]).astype(np.int64)
        parts = []
        for file in np.unique(files[passages]).tolist():
            ids, there = texts[file].ids, offsets[files[passages] == file]
            parts.append(ids.windows(there[ids.own[there] >= 0]))
        windows = np.concatenate(parts)
        styles[group] = window_vectors(windows, vectors).sum(axis=0) / max(len(windows), 1)
        counts = count_contexts(windows, len(vectors))
        frequencies[group] = counts / max(counts.sum(), 1)
    return styles, frequencies
