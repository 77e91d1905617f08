"""Turns networks' scores into probabilities that hold on words which the networks have not learned from."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from wordkiln.arrays import Flags, Floats

from ..candidates import best_first

# Only the head of a list is ever read, so the fit is spent on that.
_PLACES = 12
_CALIBRATION_SHARE = 1 / 6
_FLOOR = 1e-4
# How firmly the coefficients are held to where they start.
_REGULARIZATION = 2.0


def calibration_split(count: int, generator: np.random.Generator) -> Flags:
    """Which of so many words are set aside for calibration, so that nothing else learns from them."""
    return generator.random(count) < _CALIBRATION_SHARE


def calibrated(coefficients: Floats, scores: Floats) -> Floats:
    """`scores` are probabilities by question, place and network. The result is by question and place."""
    return np.asarray(expit(_terms(scores) @ coefficients[1:] + coefficients[0]), np.float32)


def fit_calibration(scores: Floats, is_right: Flags) -> Floats:
    """Beta calibration (Kull et al. 2017), with a term for the best score of each list.

    With few right answers to go by, it stays near the networks' own probabilities.
    """
    networks = scores.shape[2]
    # The coefficients are an intercept, and then each of the three terms for each network.
    start = np.concatenate([[0], np.full(2 * networks, 1 / networks), np.zeros(networks)])
    places = best_first(scores.sum(axis=2), _PLACES)
    terms = np.take_along_axis(_terms(scores), places[..., None], axis=1).reshape(places.size, len(start) - 1)
    terms = np.column_stack([np.ones(len(terms)), terms])
    labels = np.take_along_axis(is_right, places, axis=1).ravel()

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits, drift = terms @ coefficients, coefficients - start
        value = np.logaddexp(0, logits).sum() - logits[labels].sum() + _REGULARIZATION / 2 * drift @ drift
        return value, (expit(logits) - labels) @ terms + _REGULARIZATION * drift

    # A higher score must never give a lower probability.
    free, positive = (None, None), (0.01, None)
    bounds = [free, *[positive] * (2 * networks), *[free] * networks]
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x, np.float32)


def _terms(scores: Floats) -> Floats:
    """For each network: log p, -log(1 - p), and the list's highest log p."""
    logs = np.log(scores + _FLOOR)
    best = np.broadcast_to(logs.max(axis=1, keepdims=True), logs.shape)
    return np.concatenate([logs, -np.log((1 - scores).clip(_FLOOR)), best], axis=2)
