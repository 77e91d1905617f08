"""A word's unit vectors: one average context vector for each unit that uses it."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from wordkiln.analysis.compare.uses import DrawnUses
from wordkiln.arrays import Flags, Floats, Ints

# A unit weighs as the cube root of its uses, up to this many.
_MOST_WEIGHED_USES = 16
_NEGLIGIBLE = 1e-5


class Controls(NamedTuple):
    """Each has a row for every unit. Either the strata are all 0, or there are no columns."""

    strata: Ints
    columns: Floats


class UnitVectors(NamedTuple):
    """Each has a row for each unit."""

    vectors: Floats
    weights: Floats
    groups: Ints
    # Only units of one stratum are compared. The strata are numbered from 0.
    strata: Ints
    # Columns that span the controls which are not strata. They are centred and orthonormal, by the weights.
    basis: Floats

    @classmethod
    def of(
        cls, uses: DrawnUses, use_vectors: Floats, controls: Controls, least: Ints, styles: Floats
    ) -> Self:
        """Those of the groups that have their `least` number of units.

        `styles` has each group's average context of any word.
        """
        firsts = np.flatnonzero(np.diff(uses.units, prepend=-1))
        counts = np.diff(firsts, append=len(use_vectors)).astype(np.float32)
        numbers, groups = uses.units[firsts], uses.groups[firsts]
        vectors, strata = _sums(use_vectors, firsts) / counts[:, None], controls.strata[numbers]
        is_kept = _has_a_rival(groups, strata) if strata.any() else np.ones(len(groups), np.bool_)
        is_kept &= (np.bincount(groups[is_kept], minlength=len(least)) >= least)[groups]
        if not is_kept.all():
            vectors, counts = vectors[is_kept], counts[is_kept]
            numbers, groups, strata = numbers[is_kept], groups[is_kept], strata[is_kept]
        if strata.any():
            strata = np.unique(strata, return_inverse=True)[1]
        weights = np.cbrt(np.minimum(counts, _MOST_WEIGHED_USES))
        units = cls(vectors, weights, groups, strata, _basis(controls.columns[numbers], weights))
        return units._without_styles(styles) if len(groups) else units

    @property
    def controls(self) -> int:
        """The degrees of freedom that the controls take."""
        return int(self.strata.max()) + int(self.basis.shape[1])

    def centred(self, values: Floats) -> Floats:
        """Values with a row for each unit, less what the controls, or else the mean, account for."""
        if self.strata.any():
            order = np.argsort(self.strata, kind="stable")
            firsts = np.flatnonzero(np.diff(self.strata[order], prepend=-1))
            weights = self.weights[order, None]
            return values - (_sums(values[order] * weights, firsts) / _sums(weights, firsts))[self.strata]
        left: Floats = values - self.weights @ values / self.weights.sum()
        if self.basis.size:
            left -= self.basis @ (self.basis.T * self.weights @ left)
        return left

    def _without_styles(self, styles: Floats) -> Self:
        """Take off as much of the groups' general difference as this word shows, and no more.

        Taking off all of it would make a word whose use is just the same seem to differ.
        """
        offsets = self.centred(styles[self.groups])
        weighted = offsets * self.weights[:, None]
        shown, whole = np.vdot(weighted, self.vectors), np.vdot(weighted, offsets)
        if shown > 0 and whole > 0:
            return self._replace(vectors=self.vectors - offsets * min(shown / whole, np.float32(1)))
        return self


def _basis(columns: Floats, weights: Floats) -> Floats:
    if not columns.size:
        return columns
    roots = np.sqrt(weights)[:, None]
    centred = (columns - weights @ columns / weights.sum()) * roots
    directions, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    return np.asarray(directions[:, lengths > _NEGLIGIBLE * np.linalg.norm(columns * roots)] / roots)


def _sums(rows: Floats, firsts: Ints) -> Floats:
    """The sum of each run of rows. For runs as short as these, `np.add.reduceat` is slower."""
    runs = (np.ones(len(rows), np.float32), np.arange(len(rows)), np.append(firsts, len(rows)))
    sums: Floats = csr_array(runs, shape=(len(firsts), len(rows))) @ rows
    return sums


def _has_a_rival(groups: Ints, strata: Ints) -> Flags:
    """Whether each unit's stratum has a unit of another group."""
    any_group = np.zeros(strata.max() + 1, groups.dtype)
    any_group[strata] = groups
    return np.asarray(np.bincount(strata, groups != any_group[strata])[strata] > 0)
