"""How the first hypernyms fare on WordNet's own words, when those are held out."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordkiln.arrays import Flags, Floats

from ..ranker.calibration import calibrated, fit_calibration

_BANDS = (0.0, 0.1, 0.3, 0.5, 0.7, 1.0)
# A band holds if it has this many words, and their mean probability is this near the share that are right.
_FEWEST_WORDS, _TOLERANCE = 30, 0.1
_FOLDS = 5


@dataclass(frozen=True)
class Check:
    """A test on words of one kind, which WordNet has and the corpus uses, and which were held out.

    Attributes:
        kind: `noun`, `verb` or `term`.
        count: How many were held out.
        right: How many got exactly their hypernym as the first guess.
        right_by_head: How many would have got it as WordNet's first sense of their head.
        right_by_neighbor: And how many as the hypernym of their nearest word.
        reliable: The ranges of probability in which the first guess was right as often as it claimed.
    """

    kind: str
    count: int
    right: int
    right_by_head: int
    right_by_neighbor: int
    reliable: tuple[tuple[float, float], ...]

    def vouches_for(self, probability: float) -> bool:
        return any(low < probability <= high for low, high in self.reliable)


def reliable_bands(scores: Floats, is_right: Flags) -> tuple[tuple[float, float], ...]:
    """Both are by word and place. Each word's probability comes from a calibration that has not seen it."""
    folds, stated = np.arange(len(scores)) % _FOLDS, np.zeros(len(scores))
    for fold in np.unique(folds):
        coefficients = fit_calibration(scores[folds != fold, :, None], is_right[folds != fold])
        stated[folds == fold] = calibrated(coefficients, scores[folds == fold, :, None]).max(axis=1)
    is_right = is_right[np.arange(len(scores)), scores.argmax(axis=1)]
    bands = []
    for low, high in pairwise(_BANDS):
        inside = (low < stated) & (stated <= high)
        if (
            inside.sum() >= _FEWEST_WORDS
            and abs(stated[inside].mean() - is_right[inside].mean()) <= _TOLERANCE
        ):
            bands.append((low, high))
    return tuple(bands)
