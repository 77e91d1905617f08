"""The run's clock. It has a thread of its own, so that it goes on while the driver trains or evaluates."""

import contextvars
import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple
from functools import partial

from wordkiln.progress import Advance, RunMeter, RunProgress, run_meter

from ..cluster.connection import Cluster
from ..state.catalog import Catalog
from ..state.ledger import Ledger, StageProgress
from ..state.progress_file import Pulse, read_pulse, write_pulse
from .costs import REPORT, REPORT_COST, Cost, Scale, costs_of, guessed_scale
from .forecast import Forecast, Pace
from .live_page import Ending, LivePage

_SECONDS_BETWEEN_BEATS = 1.0
# A longer silence of the clock's thread means that the process was suspended, which is no part of the run.
_LONGEST_BEAT = 4.0
# An earlier attempt may have had another machine, so its paces soon give way to this one's.
_SECONDS_OF_EARLIER_PACES = 5.0
_SECONDS_TO_END = 3.0


class Watch:
    """The driver's thread calls the public methods. Only the clock's thread touches the forecast."""

    def __init__(self, catalog: Catalog, ledger: Ledger, cluster: Cluster) -> None:
        self._catalog, self._ledger, self._cluster = catalog, ledger, cluster
        self.page = LivePage(catalog, ledger, cluster)
        self._created = self._now = time.monotonic()
        self._scale = guessed_scale(catalog.manifest, cluster.cores, cluster.options.local_threads)
        self._guessed_tokens = self._scale.tokens
        self._forecast = Forecast(self._scale)
        # When each change to the forecast was made. None ends the clock.
        self._changes: queue.SimpleQueue[tuple[float, Callable[[], None]] | None] = queue.SimpleQueue()
        self._clock: threading.Thread | None = None
        self._display = ExitStack()

    def start(self, is_same_plan: bool) -> None:
        """Call it before the ledger notes the new attempt."""
        stages = [stage.name for stage in self._catalog.planned_stages]
        earlier = read_pulse(self._catalog.folder)
        goes_on = is_same_plan and self._ledger.facts().get("state") != "complete"
        elapsed = earlier.elapsed if earlier else self._ledger.seconds()
        paces = _faded(earlier.paces) if earlier and goes_on else {}
        forecast = self._forecast = Forecast(self._scale, elapsed, paces)
        costs = self._costs_left(stages)
        forecast.scale = self._measured_scale()
        forecast.begin("", costs, self._shares_done(costs))
        forecast.share = earlier.share if earlier and goes_on else elapsed / (elapsed + forecast.seconds_left)
        self._now = time.monotonic()
        forecast.elapsed += self._now - self._created
        meter = self._display.enter_context(run_meter())
        self._publish(meter)
        # The context has the lease to write, and the run's log.
        run_clock = partial(contextvars.copy_context().run, self._run_clock, meter)
        self._clock = threading.Thread(target=run_clock, name="wordkiln clock", daemon=True)
        self._clock.start()

    def begin(self, stage: str) -> None:
        """What is left is looked at anew, since a stage may have made later ones stale."""
        stages = [each.name for each in self._catalog.planned_stages]
        costs = self._costs_left(stages[stages.index(stage) :] if stage in stages else [])
        self._change(partial(self._forecast.begin, stage, costs, self._shares_done(costs)))
        self._rescale(self._measured_scale())

    def hear(
        self, stage: str, progress: StageProgress, advances: Mapping[str, Advance], tokens: int, rate: str
    ) -> None:
        """`advances` has the stage's own, and its long jobs'. The `tokens` are its finished jobs'."""
        scale = self._scale
        if stage == "split":
            # The shards that are left are like those that are done, and one more that is like the guess.
            done, total = progress.done, max(progress.total, 1)
            in_all = tokens + (total - done) * (tokens + self._guessed_tokens / total) / (done + 1)
            scale = scale._replace(tokens=in_all, shards=total)
        self._rescale(scale)
        self._change(partial(self._forecast.hear, advances))
        self.page.hear(stage, progress, advances, rate)

    def end(self, ending: Ending) -> None:
        """Say how the run ended, while the page still has a server. A second call does nothing."""
        clock, self._clock = self._clock, None
        if clock is None:
            return
        self._changes.put(None)
        clock.join(_SECONDS_TO_END)
        self._display.close()
        share = 1.0 if ending.state == "complete" else self._forecast.share
        progress = RunProgress(share, self._forecast.elapsed, None)
        write_pulse(self._catalog.folder, self._pulse(progress, None))
        self.page.end(progress, ending, _SECONDS_TO_END)

    def _costs_left(self, stages: Sequence[str]) -> dict[str, dict[str, Cost]]:
        manifest, is_remote = self._catalog.manifest, bool(self._cluster.options.scheduler)
        products = {stage: self._catalog.to_make(stage) for stage in stages}
        costs = {
            stage: costs_of(stage, left, manifest, is_remote) for stage, left in products.items() if left
        }
        return costs | {REPORT: {REPORT: REPORT_COST}}

    def _shares_done(self, costs: Mapping[str, Mapping[str, Cost]]) -> dict[str, float]:
        """Of the stages that an earlier attempt left halfway. A model's is known once it goes on."""
        reached = {stage: self._ledger.progress(stage) for stage in costs}
        return {stage: at.done / at.total for stage, at in reached.items() if at.total and not at.complete}

    def _measured_scale(self) -> Scale:
        if split := self._catalog.current(self._catalog.manifest.text_stage) or self._catalog.current(
            "split"
        ):
            tokens = sum(job.counts.get("tokens", 0) for job in split.jobs)
            return self._scale._replace(tokens=tokens or self._scale.tokens)
        return self._scale

    def _rescale(self, scale: Scale) -> None:
        self._scale = scale._replace(workers=self._cluster.cores)
        self._change(partial(setattr, self._forecast, "scale", self._scale))

    def _change(self, change: Callable[[], None]) -> None:
        self._changes.put((time.monotonic(), change))

    def _run_clock(self, meter: RunMeter) -> None:
        next_beat = time.monotonic() + _SECONDS_BETWEEN_BEATS
        while True:
            with suppress(queue.Empty):
                dated = self._changes.get(timeout=max(next_beat - time.monotonic(), 0))
                if dated is None:
                    self._wind_to(time.monotonic())
                    return
                self._wind_to(dated[0])
                dated[1]()
            if time.monotonic() >= next_beat:
                if self._changes.empty():
                    self._wind_to(time.monotonic())
                self._publish(meter)
                next_beat = time.monotonic() + _SECONDS_BETWEEN_BEATS

    def _wind_to(self, moment: float) -> None:
        if (seconds := moment - self._now) > 0:
            self._forecast.pass_time(seconds if seconds < _LONGEST_BEAT else _SECONDS_BETWEEN_BEATS)
            self._now = moment

    def _publish(self, meter: RunMeter) -> None:
        progress, stage = self._forecast.progress, self._forecast.stage or None
        write_pulse(self._catalog.folder, self._pulse(progress, stage))
        self.page.show(progress, stage)
        meter.update(progress, stage)

    def _pulse(self, progress: RunProgress, stage: str | None) -> Pulse:
        paces = {name: astuple(pace) for name, pace in dict(self._forecast.paces).items()}
        return Pulse(**progress._asdict(), stage=stage, paces=paces)


def _faded(paces: Mapping[str, tuple[float, float, bool]]) -> dict[str, Pace]:
    faded = {}
    for stage, (seconds, expected, is_typical) in paces.items():
        kept = _SECONDS_OF_EARLIER_PACES / max(seconds, _SECONDS_OF_EARLIER_PACES)
        faded[stage] = Pace(kept * seconds, kept * expected, is_typical)
    return faded
