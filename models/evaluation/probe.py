"""A linear probe: ridge regression from vectors to labels or ratings."""

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Doubles, Floats, Ints

# In units of an axis's mean variance, so that they mean the same for any number of dimensions.
_PENALTIES = np.logspace(-3, 1, 9)


def predicted_ratings(known: Floats, ratings: Doubles, asked: Floats) -> Doubles:
    return _ridge(known, csr_array(ratings[:, None]), asked)[:, 0]


def predicted_classes(known: Floats, classes: Ints, asked: Floats) -> Ints:
    """Classes are numbered from 0. Each has a regression of its own, and the highest prediction wins."""
    indicators = csr_array((np.ones(len(classes)), (np.arange(len(classes)), classes)))
    return np.asarray(_ridge(known, indicators, asked).argmax(axis=1))


def _ridge(known: Floats, targets: csr_array, asked: Floats) -> Doubles:
    """Its penalty is chosen by generalised cross-validation on the `known` rows alone."""
    centre, means = known.mean(axis=0), targets.sum(axis=0) / len(known)
    centred = known - centre
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    variances = np.maximum(variances, 0)
    if not variances.any():
        return np.tile(means, (len(asked), 1))
    covariances = axes.T @ (targets.T.astype(np.float32) @ centred).T
    strengths = (covariances**2).sum(axis=1)
    total = (targets.data**2).sum() - len(known) * (means**2).sum()

    def expected_error(penalty: float) -> float:
        kept = variances / (variances + penalty)
        residual = total - (strengths * (2 - kept) / (variances + penalty)).sum()
        return float(residual / (len(known) - 1 - kept.sum()) ** 2)

    penalty = min(_PENALTIES * variances.mean(), key=expected_error)
    weights = axes @ (covariances / (variances + penalty)[:, None])
    return np.asarray((asked - centre) @ weights + means)
