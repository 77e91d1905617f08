"""The time that a run has left: the costs of what remains, at the pace that this run has shown.

It reads no clock and no file, so a recorded run can be played through it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from wordkiln.progress import Advance, RunProgress

from .costs import Cost, Scale

# After this long, a stage's own pace counts as much as that of the stages before it.
_SECONDS_TO_TRUST = 2.0
# A measurement counts half after this long, or after a third of the stage so far if that is longer.
_HALF_LIFE = 30.0
# In the reference machine's seconds: the weight of the guess that this one is as fast, the most weight that
# one stage has, and the weight from which a stage that disagrees with the others is taken for an odd one.
_WEIGHT_OF_THE_GUESS, _MOST_WEIGHT, _WEIGHT_TO_DOUBT = 0.2, 30.0, 5.0
_MOST_DISAGREEMENT = math.log(2)
# How sharply the share slows down when it is ahead of the estimate.
_BRAKING = 2


@dataclass
class Pace:
    """How long some of a stage's work took here, and how long it takes the reference machine."""

    seconds: float = 0.0
    expected: float = 0.0
    is_typical: bool = True

    @property
    def log_slowness(self) -> float | None:
        return math.log(self.seconds / self.expected) if self.seconds > 0 and self.expected > 0 else None


class Forecast:
    def __init__(self, scale: Scale, elapsed: float = 0.0, paces: Mapping[str, Pace] | None = None) -> None:
        """`elapsed` and `paces` are those of earlier attempts."""
        self.scale, self.elapsed, self.paces = scale, elapsed, dict(paces or {})
        self.share, self.stage = 0.0, ""
        # By stage, the parts that are left, and the latest word from each.
        self._costs: Mapping[str, Mapping[str, Cost]] = {}
        self._advances: dict[str, Advance] = {}
        self._stage_seconds = 0.0
        self._is_under_way = False

    @property
    def progress(self) -> RunProgress:
        return RunProgress(self.share, self.elapsed, self.seconds_left)

    @property
    def seconds_left(self) -> float:
        machine = self._machine_log_slowness()
        return sum(self._seconds_left_in(stage, machine) for stage in self._costs)

    def begin(self, stage: str, costs: Mapping[str, Mapping[str, Cost]], done: Mapping[str, float]) -> None:
        """`costs` has this stage and the later ones. `done` has the shares that earlier attempts did."""
        if self.stage in self._costs:
            self._gain(self._seconds_left_in(self.stage, self._machine_log_slowness()), self.seconds_left)
        self._close_stage()
        self.stage, self._costs, self._stage_seconds, self._is_under_way = stage, costs, 0.0, False
        self._advances = {name: Advance(share, share, 0) for name, share in done.items()}
        is_typical = all(cost.is_typical for cost in costs.get(stage, {}).values())
        self.paces.setdefault(stage, Pace(is_typical=is_typical))

    def pass_time(self, seconds: float) -> None:
        self.elapsed += seconds
        self._stage_seconds += seconds
        if self._is_under_way:
            pace = self.paces[self.stage]
            remembered = 0.5 ** (seconds / max(_HALF_LIFE, self._stage_seconds / 3))
            pace.seconds = remembered * pace.seconds + seconds
            pace.expected *= remembered

    def hear(self, advances: Mapping[str, Advance]) -> None:
        """Take news of the current stage's parts. What came from a checkpoint says nothing of the pace."""
        costs, expected = self._costs.get(self.stage, {}), 0.0
        for name, cost in costs.items():
            if advance := advances.get(name):
                expected += (_worked(advance) - _worked(self._advances.get(name))) * cost.seconds(self.scale)
                self._advances[name] = advance
        if self._is_under_way:
            self.paces[self.stage].expected += expected
        if expected <= 0:
            return
        if not self._is_under_way:
            # The pace is measured from the first progress on, so that loading and compiling are left out.
            self._is_under_way = True
            expected += sum(cost.startup for cost in costs.values())
        seconds = expected * math.exp(self._log_slowness(self.stage, self._machine_log_slowness()))
        self._gain(seconds, seconds + self.seconds_left)

    def _gain(self, seconds: float, left: float) -> None:
        """Only finished work moves the share: these `seconds` of it, of those that were `left`.

        The share never falls when the estimate grows. It slows down, and still ends with the run.
        """
        after = max(left - seconds, 1)
        odds_shown, odds_by_the_clock = self.share / max(1 - self.share, 1e-9), self.elapsed / after
        brake = (odds_by_the_clock / odds_shown) ** _BRAKING if odds_shown > odds_by_the_clock else 1
        self.share += brake * (1 - self.share) * seconds / (seconds + after)

    def _close_stage(self) -> None:
        """A short stage has hardly been measured, so it counts as a whole."""
        pace, costs = self.paces.get(self.stage), self._costs.get(self.stage, {})
        if pace and self._is_under_way and pace.expected < 1:
            pace.seconds = self._stage_seconds
            pace.expected = sum(
                cost.startup + _worked(self._advances.get(name)) * cost.seconds(self.scale)
                for name, cost in costs.items()
            )

    def _seconds_left_in(self, stage: str, machine: float) -> float:
        costs = self._costs[stage]
        shares = {name: advance.share for name, advance in self._advances.items()}
        expected = sum((1 - shares.get(name, 0)) * cost.seconds(self.scale) for name, cost in costs.items())
        startup = math.exp(machine) * sum(cost.startup for cost in costs.values())
        if stage == self.stage:
            startup = 0 if self._is_under_way else max(startup - self._stage_seconds, 0)
        return startup + math.exp(self._log_slowness(stage, machine)) * expected

    def _log_slowness(self, stage: str, machine: float) -> float:
        pace = self.paces.get(stage)
        if pace is None or (own := pace.log_slowness) is None:
            return machine
        trust = pace.seconds**2 / (pace.seconds**2 + _SECONDS_TO_TRUST**2)
        return trust * own + (1 - trust) * machine

    def _machine_log_slowness(self) -> float:
        """A mean over the stages so far, in which an odd one, such as a slow parser, has only so much say."""
        mean, weights = 0.0, _WEIGHT_OF_THE_GUESS
        startup = sum(cost.startup for cost in self._costs.get(self.stage, {}).values())
        if not self._is_under_way and self._stage_seconds > startup >= 1:
            # Before anything is measured, a late start is the only sign of a slow machine.
            mean = math.log(self._stage_seconds / startup)
        for pace in self.paces.values():
            if pace.is_typical and (own := pace.log_slowness) is not None:
                difference = own - mean
                if weights >= _WEIGHT_TO_DOUBT:
                    difference = max(-_MOST_DISAGREEMENT, min(difference, _MOST_DISAGREEMENT))
                weight = min(pace.expected, _MOST_WEIGHT)
                weights += weight
                mean += difference * weight / weights
        return mean


def _worked(advance: Advance | None) -> float:
    return advance.share - advance.resumed_at if advance else 0.0
