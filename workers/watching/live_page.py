"""The driver's side of the live page: it sums the run up, and posts that to the scheduler."""

import queue
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, NamedTuple

from wordkiln.errors import encodable
from wordkiln.progress import Advance, RunProgress, log
from wordkiln.settings.base import listed

from ..cluster import page_server
from ..cluster.connection import Cluster, resume_command
from ..state.catalog import Catalog
from ..state.ledger import Ledger, StageProgress
from ..state.recommended import current_models, recommendation_of
from ..state.text_counts import kept_total

_SHOWN_SENTENCES = 20


class Ending(NamedTuple):
    state: str
    error: str | None = None


class LivePage:
    """It posts from a thread of its own, so a scheduler that is slow or gone holds nothing up."""

    def __init__(self, catalog: Catalog, ledger: Ledger, cluster: Cluster) -> None:
        self._catalog, self._ledger, self._cluster = catalog, ledger, cluster
        self._stages = [stage.name for stage in catalog.planned_stages if stage.is_listed]
        self._started = time.time()
        # By model, each epoch's loss, and the epochs of those that this attempt trains.
        self.losses: dict[str, Sequence[float | None]] = {}
        self._epochs: dict[str, int] = {}
        # What the ledger lacks of the current stage.
        self._live: dict[str, dict[str, Any]] = {}
        # When the current stage last said anything, and when it last got further.
        self._heard_at = self._advanced_at = time.monotonic()
        self._latest: dict[str, Any] = {}
        self._calls: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._poster: threading.Thread | None = None

    def open(self, client: Any) -> bool:
        """Says whether the scheduler serves the page. Dask has no public hook for one, so that may fail."""
        try:
            # How far the scheduler's clock is ahead of the driver's.
            clock_offset = client.run_on_scheduler(page_server.serve) - time.time()
        except Exception as error:
            log.warning(
                "There is no live page, since Dask did not take it (%r). Use `wordkiln status`.", error
            )
            return False
        # The page is whole by the time its address is printed.
        self._post(client, clock_offset, self._latest)
        self._poster = threading.Thread(target=self._keep_posting, args=[client, clock_offset], daemon=True)
        self._poster.start()
        return True

    def show(self, progress: RunProgress, stage: str | None, seconds: dict[str, float]) -> None:
        """`seconds` is from `stage_seconds`, so that `status` can be given the same."""
        standstill = time.monotonic() - self._advanced_at
        latest = {"state": "running", "stage": stage, "stage_seconds": seconds, "standstill": standstill}
        self._publish(latest | progress._asdict())

    def stage_seconds(self) -> dict[str, float]:
        """The time of the stage in hand. A job that runs in the driver may say nothing until it ends."""
        silence = time.monotonic() - self._heard_at
        return {stage: live["seconds"] + silence for stage, live in self._live.items()}

    def hear(self, stage: str, progress: StageProgress, advances: Mapping[str, Advance], rate: str) -> None:
        self._epochs |= {name: advance.epochs for name, advance in advances.items()}
        self.losses |= {name: advance.losses for name, advance in advances.items() if advance.losses}
        self._heard_at, share = time.monotonic(), advances[stage].share
        if self._live.get(stage, {}).get("share") != share:
            self._advanced_at = self._heard_at
        self._live = {stage: {**asdict(progress), "share": share, "rate": rate}}

    def end(self, progress: RunProgress, seconds: dict[str, float], ending: Ending, patience: float) -> None:
        if self._poster is None:
            return
        self._publish(
            {
                "state": ending.state,
                "error": encodable(ending.error or ""),
                "paths": self._paths(),
                "stage": None,
                "stage_seconds": seconds,
                **progress._asdict(),
            }
        )
        self._poster.join(patience)

    def _paths(self) -> list[tuple[str, str, str]]:
        """Of each thing that the run has made: what it is, where, and what it is recommended for."""
        catalog, folder = self._catalog, self._catalog.folder
        models, recommendation = current_models(catalog), recommendation_of(catalog)
        paths = [("Run", str(folder.root), "")]
        for name in models:
            uses = [each.use for each in recommendation.by_model.get(name, []) if len(models) > 1]
            remarks = ["Recommended."] if name == recommendation.model else []
            remarks += [f"Use it for {listed(uses)}."] if uses else []
            paths.append(("Model", str(folder.models / name), " ".join(remarks)))
        if catalog.current("evaluate") and folder.report.exists():
            paths.append(("Report", str(folder.report), ""))
        return paths

    def _publish(self, latest: dict[str, Any]) -> None:
        self._latest = latest
        if self._calls.empty():
            self._calls.put(None)

    def _keep_posting(self, client: Any, clock_offset: float) -> None:
        while True:
            self._calls.get()
            self._post(client, clock_offset, latest := self._latest)
            if latest["state"] != "running":
                return

    def _post(self, client: Any, clock_offset: float, latest: dict[str, Any]) -> None:
        # A lost scheduler or ledger is reported by the work that needs it.
        with suppress(Exception):
            summary = (
                latest
                | self._summary(latest["stage_seconds"])
                | {"client": client.id, "posted": time.time() + clock_offset}
            )
            client.set_metadata([page_server.PAGE, str(self._catalog.folder.root)], summary)
            if latest["state"] != "running":
                # A local scheduler closes right after this.
                client.run_on_scheduler(page_server.tell_readers)

    def _summary(self, seconds: dict[str, float]) -> dict[str, Any]:
        """The whole run, earlier attempts included."""
        ledger, retries = self._ledger, self._ledger.retries()
        losses = {
            name: {"epochs": self._epochs.get(name) or len(each), "losses": list(each)}
            for name, each in dict(self.losses).items()
        }
        return {
            "started": self._started,
            "until": self._catalog.manifest.settings.until,
            "is_local": not self._cluster.options.scheduler,
            "resume": resume_command(self._catalog.folder.root, self._cluster.options.resume_flags),
            "stages": [self._row(name, seconds) | {"retries": retries.get(name, 0)} for name in self._stages],
            "sentences": kept_total(ledger, "sentences"),
            "tokens": kept_total(ledger, "tokens"),
            "parsed": ledger.total("parse", "sentences"),
            "quarantined": ledger.quarantine_size(),
            "quarantine": [asdict(entry) for entry in ledger.quarantine(_SHOWN_SENTENCES)],
            "losses": losses,
        }

    def _row(self, stage: str, seconds: dict[str, float]) -> dict[str, Any]:
        noted = self._ledger.progress(stage)
        share = 1 if noted.complete else noted.done / (noted.total or 1)
        row = {"name": stage, **asdict(noted), "share": share, "rate": ""}
        if (live := self._live.get(stage)) and not noted.complete:
            row |= live | {"seconds": max(seconds.get(stage, 0), noted.seconds)}
        return row
