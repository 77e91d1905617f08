"""Messages and progress on standard error: bars on a terminal, plain lines elsewhere."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_LOSSES = 10, 5
_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _ConsoleHandler(logging.Handler):
    """Prints through rich, which keeps a message clear of a live bar."""

    def emit(self, record: logging.LogRecord) -> None:
        _console.print(record.getMessage())


class _LogFile(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the write that it stops, and not for each line."""


class Advance(NamedTuple):
    """How far a long job is."""

    share: float
    # The share that earlier attempts did, and the tokens or pairs that this one has.
    resumed_at: float
    units: int
    losses: Sequence[float | None] = ()


Listener = Callable[[Advance], None]

log = logging.getLogger("wordkiln")
log.addHandler(_ConsoleHandler(logging.INFO))
log.propagate = False
if log.level == logging.NOTSET:
    log.setLevel(logging.DEBUG)


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    handler = _LogFile(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        with suppress(OSError):
            handler.close()


class Meter:
    """Follows one piece of work: its steps give the time left, and the units done give the rate."""

    def __init__(self, label: str, total: int, unit: str, done: int, bar: Progress) -> None:
        self._label, self._unit, self._bar = label, unit, bar
        self._done_before = done
        self._units = 0
        self._started = self._last_line = time.monotonic()
        self._task = bar.add_task(label, total=total, completed=done, pace="")
        self.pace = ""

    def update(self, done: float, total: int, more_units: int, resumed: float = 0) -> None:
        """`resumed` is the part of `done` that came from checkpoints, and so says nothing of the pace."""
        self._units += more_units
        now = time.monotonic()
        if (worked := done - self._done_before - resumed) > 0:
            left = (now - self._started) * max(total - done, 0) / worked
            self.pace = f"{self._rate()}{timedelta(seconds=round(left))} left"
        self._bar.update(self._task, total=max(total, done, 1), completed=done, pace=self.pace)
        if now - self._last_line >= _SECONDS_BETWEEN_LINES and done < total and self.pace:
            self._last_line = now
            level = logging.INFO if self._bar.disable else logging.DEBUG
            log.log(level, "%s: %d%%, %s", self._label, 100 * done // total, self.pace)

    def summary(self) -> str:
        return f"{self._label}: done, {self._rate()}{time.monotonic() - self._started:.1f} s"

    def _rate(self) -> str:
        rate = self._units / max(time.monotonic() - self._started, 1e-9)
        scale, prefix = (1e6, "M") if rate >= 1e6 else (1e3, "k") if rate >= 1e3 else (1, "")
        return f"{rate / scale:.1f}{prefix} {self._unit}/s, " if self._units else ""


class LossLog:
    """Logs each epoch's mean loss. Quick epochs share a line."""

    def __init__(self) -> None:
        self._shown: dict[str, int] = {}
        self._last_line = time.monotonic()

    def update(self, model: str, advance: Advance) -> None:
        first, last = self._shown.get(model, 0) + 1, len(advance.losses)
        if first <= last and (
            advance.share == 1 or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LOSSES
        ):
            losses = " ".join("-" if loss is None else f"{loss:.4g}" for loss in advance.losses[first - 1 :])
            log.info(
                "%s: loss in %s: %s",
                model,
                f"epochs {first} to {last}" if first < last else f"epoch {last}",
                losses,
            )
            self._shown[model], self._last_line = last, time.monotonic()


@contextmanager
def meter(label: str, total: int, done: int = 0, unit: str = "tokens") -> Iterator[Meter]:
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[pace]}", markup=False),
        console=_console,
        transient=True,
        refresh_per_second=4,
        disable=not (_console.is_terminal and log.isEnabledFor(logging.INFO)),
    )
    progress = Meter(label, total, unit, done, bar)
    with bar:
        yield progress
    log.info(progress.summary())
