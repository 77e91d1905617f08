"""A ranker's arrays as an earlier release saved them, brought to today's format with the same answers."""

import numpy as np

from wordkiln.arrays import Arrays, under

from .network import EXCLUDED

_SHORTLIST_OF_FORMAT_1 = 160
# The synset network of format 2 has inputs for patterns such as "X is a Y": the 7th of 11 sources in each of
# nine blocks of votes, and that source's strength. A saved fit was never given any, so they have no say.
_PATTERN_FEATURES = [*range(7, 100, 11), 139]
_BY_FEATURE = ("synsets:network:centre", "synsets:network:spread", "synsets:network:pair")


def migrated(arrays: Arrays, version: int) -> Arrays:
    arrays = dict(arrays)
    if version == 1:
        networks, relations = len(arrays["network_pair"]), len(arrays["relations"])
        arrays["shortlist"] = np.array(_SHORTLIST_OF_FORMAT_1)
        arrays["shares"] = np.full((networks, relations), 1 / networks, np.float32)
        # Its networks always answer.
        arrays["network_none"] = np.full((networks, relations), EXCLUDED)
    if version == 2 and under(arrays, "synsets:"):
        arrays |= {name: np.delete(arrays[name], _PATTERN_FEATURES, axis=0) for name in _BY_FEATURE}
    return arrays
