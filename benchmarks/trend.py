"""Measures by simulation whether `trend` keeps its promises.

    python benchmarks/trend.py [TRIALS]

For each kind of corpus it prints how often the 95% intervals hold the truth, and how often a slope or a
change is claimed where there is none.
"""

import sys
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.trend.changes import LEVEL, change_of, slope_of
from wordkiln.analysis.trend.dispersion import dispersion_of, intervals
from wordkiln.analysis.trend.series import Series
from wordkiln.arrays import Doubles


class Setting(NamedTuple):
    periods: int = 50
    documents: int = 1
    # How many periods a unit lasts, as a president does. With 1, each document is a unit.
    term: int = 1
    # The hits of a period of middling size, and how many times larger the last period is than the first.
    hits: float = 20
    growth: float = 1
    # The standard deviations, on a log scale, of a unit's habit and of the level that wanders.
    habit: float = 0.3
    wandering: float = 0
    autocorrelation: float = 0
    is_rate: bool = True


SETTINGS = {
    "a speech a year": Setting(),
    "a rare word, in a corpus that grows": Setting(hits=2, growth=20),
    "presidents": Setting(periods=80, term=6),
    "many documents a year": Setting(periods=25, documents=60, hits=100, growth=10, habit=0.8),
    "autocorrelation 0.5": Setting(documents=10, hits=200, wandering=0.2, autocorrelation=0.5),
    "autocorrelation 0.8": Setting(documents=10, hits=200, wandering=0.2, autocorrelation=0.8),
    "ten periods": Setting(periods=10, documents=30, hits=200, wandering=0.1, autocorrelation=0.5),
    "an axis": Setting(documents=3, is_rate=False),
    "an axis, presidents": Setting(periods=80, term=6, is_rate=False),
}
_TOKENS, _MEAN_BURST = 10_000, 1.5


def simulate(setting: Setting, shape: Doubles, random: np.random.Generator) -> tuple[Series, Doubles]:
    """A series whose expected values are in proportion to `shape`, and each period's own true value."""
    places = np.repeat(np.arange(setting.periods), setting.documents)
    units = np.arange(len(places))
    if setting.term > 1:
        units = (places + random.integers(setting.term)) // setting.term
    level = random.normal(size=setting.periods)
    for at in range(1, setting.periods):
        level[at] = (
            setting.autocorrelation * level[at - 1] + np.sqrt(1 - setting.autocorrelation**2) * level[at]
        )
    sizes = random.lognormal(-0.125, 0.5, len(places)) * setting.growth ** (places / setting.periods - 0.5)
    sizes, times = sizes / setting.documents, np.arange(setting.periods, dtype=np.float64)
    habits = setting.habit * random.normal(size=units.max() + 1)[units]
    if not setting.is_rate:
        truth, uses = shape + setting.wandering * level, 1.0 + random.poisson(sizes * setting.hits)
        totals = uses * (truth[places] + habits) + np.sqrt(uses) * random.normal(size=len(places))
        return Series.of(times, places, units, totals, uses, is_rate=False), truth
    truth = setting.hits * shape * np.exp(setting.wandering * level - setting.wandering**2 / 2)
    bursts = random.poisson(truth[places] * sizes * np.exp(habits - setting.habit**2 / 2) / _MEAN_BURST)
    hits = bursts + random.poisson(bursts * (_MEAN_BURST - 1))
    return Series.of(times, places, units, hits * 1.0, sizes * _TOKENS, is_rate=True), truth / _TOKENS


def trial(setting: Setting, random: np.random.Generator) -> dict[str, float]:
    """One flat series, one that doubles steadily, and one with a step. What does not apply is NaN."""
    times, outcome = np.arange(setting.periods), {}
    first = int(random.integers(setting.periods // 5, setting.periods - setting.periods // 5))
    shapes = {
        "flat": np.ones(setting.periods),
        "line": 1 + times / setting.periods,
        "step": 1.0 + (times >= first),
    }
    for name, shape in shapes.items():
        series, truth = simulate(setting, shape, random)
        dispersion = dispersion_of(series)
        assert dispersion
        change = change_of(series, dispersion)
        is_claimed = bool(change and change.has_time)
        if name == "flat":
            outcome["false slope"] = slope_of(series, dispersion).p_value < LEVEL
            outcome["false change"] = is_claimed
        elif name == "line":
            (low, high), slope = intervals(series, dispersion), slope_of(series, dispersion)
            true_slope = (setting.hits / _TOKENS if setting.is_rate else 1) / setting.periods
            outcome["points held"] = np.mean((low <= truth) & (truth <= high))
            outcome["slope held"] = slope.low <= true_slope <= slope.high
            outcome["line as change"] = is_claimed
        else:
            outcome["step found"] = is_claimed
            outcome["time held"] = change.low <= first <= change.high if change and is_claimed else np.nan
    return outcome


def measure(setting: Setting, trials: int, seed: int = 0) -> dict[str, float]:
    random = np.random.default_rng(seed)
    outcomes = [trial(setting, random) for _ in range(trials)]
    return {name: float(np.nanmean([each[name] for each in outcomes])) for name in outcomes[0]}


if __name__ == "__main__":
    for label, each in SETTINGS.items():
        shares = measure(each, int(sys.argv[1]) if sys.argv[1:] else 1000)
        print(f"{label:36}", "  ".join(f"{name} {share:.1%}" for name, share in shares.items()), flush=True)
