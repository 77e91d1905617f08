"""How often the 95% interval of a shift covers the true one, for made-up units with a known difference."""

import numpy as np

from wordkiln.analysis.compare.shifts import Averages, Moments
from wordkiln.analysis.compare.unit_vectors import Controls, UnitVectors
from wordkiln.analysis.compare.uses import DrawnUses
from wordkiln.analysis.compare.windows import DIM

TRIALS = 1000
# Some directions vary more than others, as in real contexts.
SPREAD = 0.32 / np.sqrt(np.arange(1, DIM + 1))


def coverage(sizes: tuple[int, int], distance: float, control: str, generator: np.random.Generator) -> float:
    groups, moments = np.repeat([0, 1], sizes), []
    for _ in range(TRIALS):
        periods = generator.binomial(3, 0.35 + 0.3 * groups) if control != "none" else 0 * groups
        columns = periods[:, None].astype(np.float32)
        controls = Controls(0 * periods, columns) if control == "curve" else Controls(periods, columns[:, :0])
        direction, drift = generator.normal(size=(2, DIM)) * SPREAD
        vectors = generator.normal(size=(len(groups), DIM)) * SPREAD / 2 + columns * drift
        vectors += distance * groups[:, None] * direction / np.linalg.norm(direction)
        units = np.repeat(np.arange(len(groups)), generator.integers(1, 17, len(groups)))
        vectors = (vectors[units] + generator.normal(size=(len(units), DIM)) * SPREAD).astype(np.float32)
        uses, styles = DrawnUses(units, groups[units], units, units), np.zeros((2, DIM), np.float32)
        found = UnitVectors.of(uses, vectors, controls, np.array([2, 2]), styles)
        moments.append(Averages.of(found, 2).moments(0, 1))
    low, high = Moments(*np.array(moments).T).intervals()
    return float(((low <= distance) & (distance <= high)).mean())


if __name__ == "__main__":
    cases = [((size, size), "none") for size in (3, 5, 11, 100)] + [((10, 100), "none")]
    for sizes, control in [*cases, ((40, 40), "strata"), ((40, 40), "curve")]:
        shares = (coverage(sizes, each, control, np.random.default_rng(301)) for each in (0, 0.1, 0.25, 0.6))
        print(sizes, f"control: {control}", *(f"{share:.1%}" for share in shares))
