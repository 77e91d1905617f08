"""How far a word's average context moves from one group to another, and how sure that figure is."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr

from wordkiln.analysis.compare.unit_vectors import UnitVectors
from wordkiln.analysis.compare.windows import DIM
from wordkiln.arrays import Doubles, Floats

# The share of the intervals that may miss the true shift.
MISSED = 0.05
# Contexts have length 1, so no two averages are further apart.
_LONGEST_DISTANCE = 2.0
_BISECTIONS = 20
# The share of the noise that is taken off a difference to find its direction. All of it would be erratic.
_UNDONE = 0.5
_TINY = 1e-12


class Averages(NamedTuple):
    """Each group's average vector, with like compared to like."""

    means: Floats
    # By group and unit, what the unit's vector is multiplied by in the group's mean.
    shares: Floats
    # By unit, how far it lies from what its group and controls would give, enlarged for what those took.
    residuals: Floats
    # The degrees of freedom that are left, for each unit.
    freedom: Floats

    @classmethod
    def of(cls, units: UnitVectors, groups: int) -> Self:
        members = (units.groups == np.arange(groups)[:, None]).astype(np.float32)
        shares = members * units.weights
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        own, squares = shares.sum(axis=0), np.square(shares).sum(axis=1)
        freedom = 1 - 2 * own + squares[units.groups]
        if not units.controls:
            means = shares @ units.vectors
            residuals = units.vectors - means[units.groups]
        else:
            # Weighted least squares, with an effect for each group and each control.
            design = units.centred(members.T)
            weighted = design.T * units.weights
            effects = np.linalg.pinv(weighted @ design, rcond=1e-5, hermitian=True) @ weighted
            residuals = units.centred(units.vectors) - design @ (effects @ units.vectors)
            shares = effects + units.weights / units.weights.sum()
            means = shares @ units.vectors
            left = len(own) - int(np.count_nonzero(squares))
            freedom *= max(left - units.controls, 0) / max(left, 1)
        return cls(means, shares, residuals / np.sqrt(np.maximum(freedom, 1e-6))[:, None], freedom)

    def squared_distances(self) -> Doubles:
        """Between any two groups. What chance adds is taken off, or rare words would seem to shift most."""
        noise = (self.shares * np.einsum("ij,ij->i", self.residuals, self.residuals)) @ self.shares.T
        products = self.means.astype(np.float64) @ self.means.T - noise
        return np.asarray(products.diagonal() + products.diagonal()[:, None] - 2 * products)

    def moments(self, first: int, second: int) -> tuple[float, float, float, float, float]:
        """The fields of `Moments` for two groups."""
        factors = self.shares[second] - self.shares[first]
        used = np.flatnonzero(factors)
        errors = self.residuals[used] * factors[used, None]
        squares = np.einsum("ij,ij->i", errors, errors).astype(np.float64)
        difference, freedom = self.means[second] - self.means[first], self.freedom[used]
        length, noise = float(difference @ difference), squares.sum()
        if freedom.min(initial=1) < 1e-4:
            return length - noise, 0, 0, 0, 0
        products = errors.T @ errors
        # Satterthwaite's, by which a small and noisy group leaves few.
        degrees = noise**2 / max(squares @ (squares / freedom), _TINY**2) + 1
        # Each error times itself, and what centring adds to the other products, are left out.
        crossed = max(np.vdot(products, products) - squares @ (squares / freedom), 0) / freedom.mean() ** 2
        # It is never less than for noise that is the same in all directions.
        crossed = max(crossed, noise**2 / DIM / freedom.mean())
        across = crossed / max(noise, _TINY)
        # The noise in the difference leans to the directions that vary most, which would widen intervals.
        lean = float(difference @ products @ difference) - length * across
        along = max(across + lean / max(length - _UNDONE * noise, (1 - _UNDONE) * noise, _TINY), noise / DIM)
        return length - noise, 2 * crossed, along, across, degrees


class Moments(NamedTuple):
    """What is known of the estimate of a squared distance, which is about a noncentral chi-square."""

    estimate: Doubles
    # Its variance if the true distance is 0.
    variance: Doubles
    # The variance of the groups' difference along itself, and along a typical direction of the noise.
    along: Doubles
    across: Doubles
    # It is 0 where a group has one unit, so that chance cannot be measured.
    degrees: Doubles

    @property
    def distances(self) -> Doubles:
        return np.sqrt(np.maximum(self.estimate, 0))

    def intervals(self, missed: Doubles | float = MISSED) -> tuple[Doubles, Doubles]:
        """The true distances at which an estimate as far off as this one is not unlikely.

        Near 0 the test becomes one-sided, so that no interval is empty (Feldman and Cousins 1998).
        """
        bounds = []
        for limit in (0.0, _LONGEST_DISTANCE):
            inside, outside = self.distances, np.full_like(self.estimate, limit)
            is_open = (self._p_values(outside) > missed) | (self.degrees == 0)
            for _ in range(_BISECTIONS):
                middle = (inside + outside) / 2
                fits = self._p_values(middle) > missed
                inside, outside = np.where(fits, middle, inside), np.where(fits, outside, middle)
            bounds.append(np.where(is_open, limit, inside))
        return bounds[0], bounds[1]

    def _p_values(self, true: Doubles) -> Doubles:
        square, estimate = np.maximum(true**2, _TINY), self.estimate
        # The estimates on either side that speak as much against this distance as the real one does.
        error = np.sqrt(np.where(estimate < 0, square * (square - 2 * estimate), (estimate - square) ** 2))
        below = np.where(error <= square, square - error, (square**2 - error**2) / (2 * square))
        return self._share_below(below, true) + 1 - self._share_below(square + error, true)

    def _share_below(self, estimate: Doubles, true: Doubles) -> Doubles:
        """Wilson and Hilferty's cube root takes the skew off, and Student's t allows for few units."""
        variance = np.maximum(self.variance + 4 * true**2 * self.along, _TINY**2)
        skew = (4 * self.variance * self.across + 24 * (true * self.along) ** 2) / variance**1.5
        skew = np.clip(skew, 1e-3, 2)
        standard = (estimate - true**2) / np.sqrt(variance)
        normal = 6 / skew * (np.cbrt(1 + skew * standard / 2) - 1) + skew / 6
        return np.asarray(stdtr(np.maximum(self.degrees, 1), normal))
