"""Turns a word's fit to its senses into the probability that none fits, for this very model.

A *decoy* is a word that is scored against the senses of another word, of like frequency and part of speech.
Decoys show what fit comes by chance, whatever the model's kind, dimensions and language.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from wordkiln.arrays import Doubles, Ints

# Of a corpus's frequent words, the share that is rare in SemCor: at most the first in general text, and the
# second or more in a field's. Then the odds in each that a word's main use is one that the wordnet lacks.
_SPECIAL_SHARES, _PRIOR_ODDS = (0.11, 0.18), (0.06, 1.0)
# A model's frequent words beat their decoys by at least this many standard deviations. If they do not, its
# vectors are too poor to overrule a wordnet, and the probability shrinks to 0.
_RELIABLE_LEAD = 2
_FEWEST_WORDS = 100
# Words that rank before this count as equally frequent.
_FREQUENT_WORDS = 1000
# Not the very next word in frequency, which is often of the same topic.
_DECOY_DISTANCE = 17
_NEWTON_STEPS, _PENALTY = 12, 1.0


def decoys_for(parts_of_speech: Ints) -> Ints:
    """For each of some words in order of frequency, the place of another with its part of speech."""
    decoys = np.arange(len(parts_of_speech))
    for part in np.unique(parts_of_speech):
        places = np.flatnonzero(parts_of_speech == part)
        decoys[places] = np.roll(places, min(_DECOY_DISTANCE, len(places) // 2))
    return decoys


class Calibration(NamedTuple):
    # Of a logistic regression that tells words from decoys, by their fit and their rank.
    coefficients: Doubles
    reliability: float
    generality: float

    @classmethod
    def fitted(cls, fits: Doubles, decoy_fits: Doubles, ranks: Ints, special_share: float) -> Self:
        """From the fits of some words in order of frequency, and those of their decoys.

        `special_share` is that of the frequent words which are rare in everyday text.
        """
        generality = float(np.interp(special_share, _SPECIAL_SHARES, (1, 0)))
        coefficients = np.zeros(3)
        if len(fits) < _FEWEST_WORDS:
            return cls(coefficients, 0, generality)
        features = _features(np.r_[fits, decoy_fits], np.r_[ranks, ranks])
        is_real = np.arange(len(features)) < len(fits)
        for _ in range(_NEWTON_STEPS):
            predicted = expit(features @ coefficients)
            gradient = features.T @ (is_real - predicted) - _PENALTY * coefficients
            curvature = (features.T * predicted * (1 - predicted)) @ features + _PENALTY * np.eye(3)
            coefficients += np.linalg.solve(curvature, gradient)
        frequent = slice(len(fits) // 2)
        lead = (fits[frequent].mean() - decoy_fits[frequent].mean()) / max(decoy_fits[frequent].std(), 1e-6)
        return cls(coefficients, float(np.clip(lead / _RELIABLE_LEAD, 0, 1) ** 2), generality)

    def none_fits(self, fits: Doubles, ranks: Ints) -> Doubles:
        prior = np.interp(1 - self.generality, (0, 1), np.log(_PRIOR_ODDS))
        return np.asarray(self.reliability * expit(prior - _features(fits, ranks) @ self.coefficients))


def _features(fits: Doubles, ranks: Ints) -> Doubles:
    return np.column_stack([fits, np.log1p(ranks / _FREQUENT_WORDS), np.ones(len(fits))])
