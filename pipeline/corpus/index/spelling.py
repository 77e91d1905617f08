"""Writes stretches of an index's tokens out as text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints, ranges, starts_of

from .segment import SPACE_AFTER, Segment


def spelt(segment: Segment, starts: Ints, ends: Ints, attribute: str = "word") -> pa.Array:
    """A string for each span. Words have the spaces of the text between them, and other values one space."""
    tokens = ranges(starts, ends - starts)
    values = segment.strings(attribute).take(segment.values(attribute, tokens)).cast(pa.large_string())
    has_space = (segment.marks.take(tokens) & SPACE_AFTER != 0) | (attribute != "word")
    bounds = starts_of(ends - starts)
    has_space[bounds[1:][ends > starts] - 1] = False
    gaps = pa.array(["", " "], pa.large_string())
    spaced = pc.binary_join_element_wise(values, gaps.take(has_space.astype(np.int8)), gaps[0])
    return pc.binary_join(pa.LargeListArray.from_arrays(bounds, spaced), gaps[0])
