"""The candidates as points, and what geometry alone says of a word: its neighbours and its traits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Floats, Ints

from ...nearest import highest
from ...whitening import principal_axes
from ..candidates import Candidates

# Under any real cosine.
EXCLUDED_COSINE = -2
_NEIGHBORS = 250
_MOST_AXES = 300
_HUB_SAMPLE = 5000
_HUB_NEIGHBORS = 5
_WORDS_PER_BATCH = 2000


@dataclass(frozen=True)
class Neighborhoods:
    # By word: its point, its cosine to each candidate, and the nearest of those in order.
    points: Floats
    cosines: Floats
    nearest: Ints


def whitening_axes(units: Floats) -> Floats:
    """The principal axes, with their spreads half evened out so that the first few do not decide nearness."""
    centred = units - units.mean(axis=0)
    variances, axes = principal_axes(centred.T @ centred / len(units), keep_all=True)
    variances = np.maximum(variances, variances[0] * 1e-3 + 1e-12)
    return np.ascontiguousarray((axes * variances**-0.25)[:, :_MOST_AXES], np.float32)


class Space:
    def __init__(
        self, candidates: Candidates, axes: Floats | None = None, traits: Floats | None = None
    ) -> None:
        """A saved fit gives the `axes`, and also the candidates' `traits` if it has them."""
        self.candidates = candidates
        self.axes = whitening_axes(candidates.units) if axes is None else axes
        self._centre = candidates.units.mean(axis=0)
        self.points = self._projected(candidates.units)
        self._sample = self.points[:: math.ceil(len(candidates) / _HUB_SAMPLE)].copy()
        if traits is None:
            batches = np.array_split(candidates.rows, math.ceil(len(candidates) / _WORDS_PER_BATCH))
            traits = np.concatenate([self.traits_at(rows) for rows in batches])
        self.traits = traits

    def points_at(self, rows: Ints) -> Floats:
        """Of the words at these rows of the vectors, which need not be candidates."""
        return self._projected(self.candidates.vectors.unit(rows))

    def around(self, points: Floats, excluded: Sequence[Sequence[int]]) -> Neighborhoods:
        """The candidates that are `excluded` for a point get `EXCLUDED_COSINE`."""
        cosines = points @ self.points.T
        for row, numbers in zip(cosines, excluded, strict=True):
            row[list(numbers)] = EXCLUDED_COSINE
        count = max(min(_NEIGHBORS, len(self.points) - 1), 1)
        return Neighborhoods(points, cosines, highest(cosines, count).rows)

    def traits_at(self, rows: Ints) -> Floats:
        """Frequency rank, vector length, word length, centrality, and hubness."""
        vectors = self.candidates.vectors
        cosines = self.points_at(rows) @ self._sample.T
        # A word that is in the sample is not its own neighbour.
        cosines[cosines > 0.9999] = 0
        traits = [
            np.log(rows + 10),
            np.log(np.linalg.norm(np.asarray(vectors.matrix[rows], np.float32), axis=1) + 1e-3),
            np.log1p([len(vectors.words[row]) for row in rows]),
            vectors.unit(rows) @ self._centre,
            highest(cosines, _HUB_NEIGHBORS).cosines.mean(axis=1),
        ]
        return np.stack(traits, axis=1, dtype=np.float32)

    def _projected(self, units: Floats) -> Floats:
        points = (units - self._centre) @ self.axes
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-9), np.float32)
