"""Turns the fields of `--control` into columns with a row for each unit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wordkiln.analysis.design.regression import overlap_weights, spline
from wordkiln.arrays import Doubles, Ints
from wordkiln.errors import SettingsError
from wordkiln.pipeline.corpus.documents import distinct_rows
from wordkiln.pipeline.corpus.fields import Field

MOST_STRATA = 500
# A curve over a numeric control has a degree of freedom for so many units, up to a limit.
_UNITS_PER_COLUMN, _MOST_COLUMNS = 5, 10
# Shares of a comparison's information that its controls leave. Below the first, a curve is made stiffer.
_AMPLE_OVERLAP, _LEAST_OVERLAP = 0.2, 1e-3


class Control(NamedTuple):
    field: Field
    # A row for each unit, with the share of its text that has each of the field's values.
    shares: sparse.csr_array

    def columns(self, flexibility: int) -> Doubles:
        if not self.field.is_ordered:
            return np.asarray(self.shares[:, np.unique(self.shares.indices)[1:]].toarray())
        numbers = self.field.numbers
        return np.asarray(self.shares @ spline(numbers, numbers[self.shares.indices], flexibility))


def control_columns(controls: Sequence[Control], names: list[str], groups: Ints, sizes: Ints) -> Doubles:
    """Strata for a field of text, and a smooth curve for one of numbers or dates. There is no constant."""
    if not controls:
        return np.zeros((len(groups), 0))
    for control in controls:
        _check(control, names, groups)
    curves = max(sum(control.field.is_ordered for control in controls), 1)
    most = int(np.clip(len(groups) // (_UNITS_PER_COLUMN * curves), 1, _MOST_COLUMNS))
    for flexibility in range(most if any(each.field.is_ordered for each in controls) else 1, 0, -1):
        columns = np.hstack([control.columns(flexibility) for control in controls])
        overlaps = [_overlap(groups, group, columns, sizes) for group in range(len(names))]
        if min(overlaps) >= _AMPLE_OVERLAP:
            break
    if min(overlaps) < _LEAST_OVERLAP:
        raise _confounded(", ".join(each.field.name for each in controls), names[int(np.argmin(overlaps))])
    return columns


def strata_of(controls: Sequence[Control], units: int) -> Ints | None:
    """Each unit's stratum, or None unless the controls are all strata that hold whole units."""
    if any(control.field.is_ordered or control.shares.nnz > units for control in controls):
        return None
    return distinct_rows([np.zeros(units, np.int64), *(control.shares.indices for control in controls)])[1]


def _check(control: Control, names: list[str], groups: Ints) -> None:
    field, (units, values) = control.field, control.shares.nonzero()
    if not field.is_ordered and len(np.unique(values)) > MOST_STRATA:
        raise SettingsError(
            f"--control {field.name}: has {len(np.unique(values)):,} values, and at most {MOST_STRATA} can "
            "be strata. Give a coarser field."
        )
    for group, name in enumerate(names if len(names) > 1 else []):
        own, others = values[groups[units] == group], values[groups[units] != group]
        is_alike = (others >= own.min()) & (others <= own.max()) if field.is_ordered else np.isin(others, own)
        if not is_alike.any():
            raise _confounded(field.name, name)


def _overlap(groups: Ints, group: int, columns: Doubles, sizes: Ints) -> float:
    is_focus = groups == group
    if is_focus.all():
        return 1
    share = sizes[is_focus].sum() / sizes.sum()
    weights = overlap_weights(is_focus, columns, sizes.astype(np.float64))
    return float(weights @ sizes / sizes.sum() / (2 * share * (1 - share)))


def _confounded(control: str, group: str) -> SettingsError:
    return SettingsError(
        f"--control {control}: no other text is like the group {group!r} in that, so the effects of the two "
        "cannot be told apart. Leave the control out, or compare groups that overlap in it."
    )
