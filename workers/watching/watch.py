"""The run's clock. It has a thread of its own, so that it goes on while the driver trains or evaluates."""

import contextvars
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import astuple
from functools import partial

from wordkiln.progress import Advance, RunMeter, RunProgress, run_meter

from ..cluster.connection import Cluster
from ..graph.products import Product
from ..state.catalog import Catalog
from ..state.ledger import Ledger, StageProgress
from ..state.progress_file import ProgressFile, read_progress, write_progress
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
    """The driver's thread calls the public methods. It shares the forecast with the clock's thread."""

    def __init__(self, catalog: Catalog, ledger: Ledger, cluster: Cluster) -> None:
        self._catalog, self._ledger, self._cluster = catalog, ledger, cluster
        self.page = LivePage(catalog, ledger, cluster)
        self._now = time.monotonic()
        self._forecast = Forecast(
            guessed_scale(catalog.manifest, cluster.cores, cluster.options.local_threads)
        )
        self._guessed_tokens = self._forecast.scale.tokens
        # Reentrant, so that `end` goes through even if Ctrl-C has left it held.
        self._lock = threading.RLock()
        self._has_ended = threading.Event()
        self._clock: threading.Thread | None = None
        self._display = ExitStack()

    def start(self, is_same_plan: bool) -> None:
        """Call it before the ledger notes the new attempt."""
        stages = [stage.name for stage in self._catalog.planned_stages]
        earlier = read_progress(self._catalog.folder)
        goes_on = is_same_plan and self._ledger.facts().get("state") != "complete"
        elapsed = earlier.elapsed if earlier else self._ledger.seconds()
        paces = _faded(earlier.paces) if earlier and goes_on else {}
        forecast = self._forecast = Forecast(self._measured_scale(), elapsed, paces)
        costs = self._costs_left(stages)
        forecast.begin("", costs, self._shares_done(costs))
        forecast.share = earlier.share if earlier and goes_on else self._share_kept(forecast)
        created, self._now = self._now, time.monotonic()
        forecast.elapsed += self._now - created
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
        done, scale = self._shares_done(costs), self._measured_scale()
        with self._up_to_date() as forecast:
            forecast.begin(stage, costs, done)
            forecast.scale = scale

    def hear(
        self, stage: str, progress: StageProgress, advances: Mapping[str, Advance], tokens: int, rate: str
    ) -> None:
        """`advances` has the stage's own, and its long jobs'. The `tokens` are its finished jobs'."""
        scale = self._forecast.scale._replace(workers=self._cluster.cores)
        if stage == "split":
            # The shards that are left are like those that are done, and one more that is like the guess.
            done, total = progress.done, max(progress.total, 1)
            in_all = tokens + (total - done) * (tokens + self._guessed_tokens / total) / (done + 1)
            scale = scale._replace(tokens=in_all, shards=total)
        with self._up_to_date() as forecast:
            forecast.scale = scale
            forecast.hear(advances)
        self.page.hear(stage, progress, advances, rate)

    def end(self, ending: Ending) -> None:
        """Say how the run ended, while the page still has a server. A second call does nothing."""
        clock, self._clock = self._clock, None
        if clock is None:
            return
        self._has_ended.set()
        clock.join(_SECONDS_TO_END)
        self._display.close()
        with self._up_to_date() as forecast:
            share = 1.0 if ending.state == "complete" else forecast.share
            progress = RunProgress(share, forecast.elapsed, None)
        seconds = self.page.stage_seconds()
        write_progress(self._catalog.folder, self._progress_file(progress, None, seconds))
        self.page.end(progress, seconds, ending, _SECONDS_TO_END)

    def _costs_left(self, stages: Sequence[str]) -> dict[str, dict[str, Cost]]:
        return self._costs({stage: self._catalog.to_make(stage) for stage in stages})

    def _costs(self, products: Mapping[str, Sequence[Product]]) -> dict[str, dict[str, Cost]]:
        manifest, is_remote = self._catalog.manifest, bool(self._cluster.options.scheduler)
        tokens = self._measured_scale().tokens
        costs = {
            stage: costs_of(stage, left, manifest, tokens, is_remote)
            for stage, left in products.items()
            if left
        }
        return costs | {REPORT: {REPORT: REPORT_COST}}

    def _share_kept(self, forecast: Forecast) -> float:
        """Of a new plan, the share that the folder has already."""
        stages, whole = [stage.name for stage in self._catalog.planned_stages], Forecast(forecast.scale)
        whole.begin("", self._costs({stage: self._catalog.products_of(stage) for stage in stages}), {})
        return max(1 - forecast.seconds_left / whole.seconds_left, 0)

    def _shares_done(self, costs: Mapping[str, Mapping[str, Cost]]) -> dict[str, float]:
        """Of the stages that an earlier attempt left halfway. A model's is known once it goes on."""
        reached = {stage: self._ledger.progress(stage) for stage in costs}
        return {stage: at.done / at.total for stage, at in reached.items() if at.total and not at.complete}

    def _measured_scale(self) -> Scale:
        catalog, scale = self._catalog, self._forecast.scale
        split = catalog.current(catalog.manifest.text_stage) or catalog.current("split")
        tokens = sum(job.counts.get("tokens", 0) for job in split.jobs) if split else 0
        return scale._replace(tokens=tokens or scale.tokens, workers=self._cluster.cores)

    @contextmanager
    def _up_to_date(self) -> Iterator[Forecast]:
        """Hold the forecast, once it has been told of the time that has passed."""
        with self._lock:
            before, self._now = self._now, time.monotonic()
            seconds = self._now - before
            self._forecast.pass_time(seconds if seconds < _LONGEST_BEAT else _SECONDS_BETWEEN_BEATS)
            yield self._forecast

    def _run_clock(self, meter: RunMeter) -> None:
        while not self._has_ended.wait(_SECONDS_BETWEEN_BEATS):
            self._publish(meter)

    def _publish(self, meter: RunMeter) -> None:
        with self._up_to_date() as forecast:
            progress, stage = forecast.progress, forecast.stage or None
        seconds = self.page.stage_seconds()
        write_progress(self._catalog.folder, self._progress_file(progress, stage, seconds))
        self.page.show(progress, stage, seconds)
        meter.update(progress, stage)

    def _progress_file(
        self, progress: RunProgress, stage: str | None, seconds: dict[str, float]
    ) -> ProgressFile:
        paces = {name: astuple(pace) for name, pace in dict(self._forecast.paces).items()}
        return ProgressFile(**progress._asdict(), stage=stage, stage_seconds=seconds, paces=paces)


def _faded(paces: Mapping[str, tuple[float, float, bool]]) -> dict[str, Pace]:
    faded = {}
    for stage, (seconds, expected, is_typical) in paces.items():
        kept = _SECONDS_OF_EARLIER_PACES / max(seconds, _SECONDS_OF_EARLIER_PACES)
        faded[stage] = Pace(kept * seconds, kept * expected, is_typical)
    return faded
