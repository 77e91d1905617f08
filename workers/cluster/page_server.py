"""The scheduler's side of the live page: it renders what the drivers have posted, and sends it to readers."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from jinja2 import ChoiceLoader, Environment, PackageLoader
from tornado.ioloop import PeriodicCallback
from tornado.web import RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from wordkiln.progress import clock_time

PAGE = "wordkiln"
_SHOWN_RUNS = 10
_SECONDS_BETWEEN_SENDS = 1
# A driver posts every second.
_SILENCE_SECONDS = 6

_readers: WeakKeyDictionary[Any, set["_Reader"]] = WeakKeyDictionary()


class LossChart(NamedTuple):
    low: float
    high: float
    last: float
    # For each epoch, how far it is across the chart and down it, from 0 to 100.
    points: list[tuple[float, float]]


def loss_chart(losses: Sequence[float | None], epochs: int) -> LossChart | None:
    """The chart is as wide as the whole training. An epoch that had no examples has no loss."""
    known = {epoch: loss for epoch, loss in enumerate(losses) if loss is not None}
    if not known:
        return None
    low, high = min(known.values()), max(known.values())
    points = {
        round(100 * epoch / max(epochs - 1, 1), 1): round(100 * (high - loss) / ((high - low) or 1), 1)
        for epoch, loss in known.items()
    }
    return LossChart(low, high, known[max(known)], list(points.items()))


# The second has the stylesheet of all pages.
_loaders = [PackageLoader("wordkiln.workers.cluster", "."), PackageLoader("wordkiln.reporting", "templates")]
_templates = Environment(loader=ChoiceLoader(_loaders), autoescape=True)
_templates.filters |= {"clock_time": clock_time, "thousands": "{:,}".format}
_templates.globals["loss_chart"] = loss_chart


def serve(dask_scheduler: Any) -> float:
    """Add the page to Dask's dashboard, unless it is there. Returns the time by the scheduler's clock."""
    if dask_scheduler not in _readers:
        # A name that Dask has changed fails here, where the driver hears of it.
        _render("dashboard.html", dask_scheduler)
        given = {"scheduler": dask_scheduler}
        routes = [(f".*/{PAGE}", _Page, given), (f".*/{PAGE}/news", _Reader, given)]
        dask_scheduler.http_application.add_handlers(".*", routes)
        _readers[dask_scheduler] = set()
        _add_to_menu(dask_scheduler)
    return time.time()


def _add_to_menu(scheduler: Any) -> None:
    # Without a place in Dask's menu, the page still has its address.
    for application in getattr(scheduler.http_application, "applications", ()):
        with suppress(Exception):
            status_page = application.applications["/status"].application.handlers[0]
            status_page._func.args[1]["pages"].insert(0, PAGE)


async def tell_readers(dask_scheduler: Any) -> None:
    """Send the latest at once. A reader that has stopped listening is not waited for long."""
    if sends := [asyncio.create_task(reader.send()) for reader in _readers[dask_scheduler]]:
        await asyncio.wait(sends, timeout=_SECONDS_BETWEEN_SENDS)


def _render(template: str, scheduler: Any) -> str:
    connected, now, runs = set(scheduler.clients), time.time(), []
    for path, run in scheduler.get_metadata([PAGE], default={}).items():
        state, silence = run["state"], now - run["posted"]
        if state == "running" and run["client"] not in connected:
            state = "interrupted"
        elif state == "running" and silence > _SILENCE_SECONDS:
            state = "suspended"
        runs.append(run | {"path": path, "state": state, "silence": silence})
    runs.sort(key=lambda run: (run["state"] not in ("running", "suspended"), -run["started"]))
    return _templates.get_template(template).render(runs=runs[:_SHOWN_RUNS])


class _Page(RequestHandler):
    def initialize(self, scheduler: Any) -> None:
        self._scheduler = scheduler

    def get(self) -> None:
        self.write(_render("dashboard.html", self._scheduler))


class _Reader(WebSocketHandler):
    """An open page. It is sent the news, since it could not ask in time for the last of it."""

    def initialize(self, scheduler: Any) -> None:
        self._scheduler = scheduler
        self._timer = PeriodicCallback(self.send, 1000 * _SECONDS_BETWEEN_SENDS)

    def open(self, *_: str, **__: str) -> None:
        _readers[self._scheduler].add(self)
        self._timer.start()

    def on_message(self, message: str | bytes) -> None:
        """The page sends nothing."""

    def on_close(self) -> None:
        self._timer.stop()
        _readers[self._scheduler].discard(self)

    async def send(self) -> None:
        with suppress(WebSocketClosedError):
            await self.write_message(_render("dashboard_runs.html", self._scheduler))
