"""Messages and progress on standard error: bars on a terminal, plain lines elsewhere."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, NamedTuple, cast

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from wordkiln.terminal import LosableStderr

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_LOSSES = 10, 5
_LINES_PER_MINUTE = 200
# The logger's level until a program sets one. It lets every line through to a run's log.
_NO_LEVEL_CHOSEN = 1
_console = Console(
    file=cast(IO[str], LosableStderr()), markup=False, highlight=False, emoji=False, soft_wrap=True
)


class _ConsoleHandler(logging.Handler):
    """Prints through rich, which keeps a message clear of a live bar."""

    def emit(self, record: logging.LogRecord) -> None:
        if not _program_has_handlers():
            _console.print(record.getMessage())


def _program_has_handlers() -> bool:
    """Whether the caller's program takes wordkiln's messages, which are then its own to show."""
    handlers = [*log.handlers, *(logging.root.handlers if log.propagate else ())]
    return any(not isinstance(handler, _ConsoleHandler | logging.NullHandler) for handler in handlers)


class _LogFile(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the write that it stops, and not for each line."""


class FloodGate(logging.Filter):
    """Lets each place in the code log only so many lines a minute, and marks the last of them."""

    def __init__(self, lines_per_minute: int) -> None:
        super().__init__()
        self._most = lines_per_minute
        # By place, when its minute began, and its lines since.
        self._minutes: dict[tuple[str, int], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place, now = (record.pathname, record.lineno), time.monotonic()
        began, lines = self._minutes.get(place, (now, 0))
        if now - began > 60:
            began, lines = now, 0
        self._minutes[place] = began, lines + 1
        if lines + 1 == self._most:
            record.msg = f"{record.msg} (Further lines like this are left out for a minute.)"
        return lines < self._most


class Advance(NamedTuple):
    """How far a long job is."""

    share: float
    # The share that earlier attempts did, and the tokens or pairs that this one has.
    resumed_at: float
    units: int
    # Of the epochs that are done, and how many there will be.
    losses: Sequence[float | None] = ()
    epochs: int = 0


Listener = Callable[[Advance], None]


class RunProgress(NamedTuple):
    """How far a whole run is. The times are in seconds, and only a run that is at work has time `left`."""

    share: float
    elapsed: float
    left: float | None

    def __str__(self) -> str:
        left = "" if self.left is None else f", about {clock_time(self.left)} left"
        return f"{int(100 * self.share)}% done, {clock_time(self.elapsed)} elapsed{left}"


def clock_time(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}"


# Runs on two threads each have their own.
_log_file: ContextVar[tuple[logging.Handler, FloodGate] | None] = ContextVar("log_file", default=None)
_run_meter: "ContextVar[RunMeter | None]" = ContextVar("run_meter", default=None)
_watcher: ContextVar[Callable[[str, float], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching_meters(watcher: Callable[[str, float], None]) -> Iterator[None]:
    """Tell a function of each step that a meter takes in this context: its label, and the share done."""
    outer = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(outer)


def _file_and_pass_on(record: logging.LogRecord) -> bool:
    """Write a line to the run's log, and say whether it is also at a level that the program wants."""
    if current := _log_file.get():
        file, gate = current
        if not gate.filter(record):
            return False
        file.handle(record)
    if log.level != _NO_LEVEL_CHOSEN:
        return True
    follows_root = log.propagate and logging.root.handlers and _program_has_handlers()
    return record.levelno >= (logging.root.level if follows_root else logging.INFO)


log = logging.getLogger("wordkiln")
log.addHandler(_ConsoleHandler(logging.INFO))
log.addFilter(_file_and_pass_on)
log.setLevel(log.level or _NO_LEVEL_CHOSEN)


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    """Keep this context's lines in a file, and keep any one of them from flooding it or the terminal."""
    file = _LogFile(path, encoding="utf-8", errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    outer = _log_file.set((file, FloodGate(_LINES_PER_MINUTE)))
    try:
        yield
    finally:
        _log_file.reset(outer)
        with suppress(OSError):
            file.close()


class Meter:
    """Follows one piece of work: its steps give the time left, and the units done give the rate."""

    def __init__(self, label: str, total: int, unit: str, done: int, bar: Progress, in_run: bool) -> None:
        """Work that is `in_run` leaves the time left and the lines to the run's own meter."""
        self._label, self._unit, self._bar, self._in_run = label, unit, bar, in_run
        self._done_before = done
        self._units = 0
        self._started = self._last_line = time.monotonic()
        self.task = bar.add_task(label, total=total, completed=done, pace="")
        self.pace, self.line = "", label

    def update(self, done: float, total: int, more_units: int, resumed: float = 0) -> None:
        """`resumed` is the part of `done` that came from checkpoints, and so says nothing of the pace."""
        self._units += more_units
        if watcher := _watcher.get():
            watcher(self._label, done / max(total, done, 1))
        now = time.monotonic()
        if self._in_run:
            self.pace = self._rate()
        elif (worked := done - self._done_before - resumed) > 0:
            left = (now - self._started) * max(total - done, 0) / worked
            self.pace = _joined(self._rate(), f"{clock_time(left)} left")
        self._bar.update(self.task, total=max(total, done, 1), completed=done, pace=self.pace)
        self.line = _joined(f"{self._label}: {int(100 * done / max(total, done, 1))}%", self.pace)
        is_due = now - self._last_line >= _SECONDS_BETWEEN_LINES
        if is_due and done < total and self.pace and not self._in_run:
            self._last_line = now
            _log_beside(self._bar, self.line)

    def summary(self) -> str:
        return _joined(f"{self._label}: done", self._rate(), f"{time.monotonic() - self._started:.1f} s")

    def _rate(self) -> str:
        rate = self._units / max(time.monotonic() - self._started, 1e-9)
        scale, prefix = (1e6, "M") if rate >= 1e6 else (1e3, "k") if rate >= 1e3 else (1, "")
        return f"{rate / scale:.1f}{prefix} {self._unit}/s" if self._units else ""


class RunMeter:
    """Shows a whole run, above the meters of the work in hand."""

    def __init__(self, bar: Progress) -> None:
        self.bar = bar
        self.meters: list[Meter] = []
        self._task = bar.add_task("whole run", total=100, pace="")
        self._last_line: float | None = None

    def update(self, progress: RunProgress, stage: str | None) -> None:
        times = str(progress).partition(", ")[2]
        self.bar.update(self._task, completed=int(100 * progress.share), pace=times)
        if self._last_line is None and (progress.left or 0) < 1:
            # A run that has nothing to do needs no forecast.
            self._last_line = time.monotonic()
        if self._last_line is None or time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            work = "; ".join(each.line for each in self.meters) or stage
            _log_beside(self.bar, f"whole run: {progress}{f' ({work})' if work else ''}")


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _log_beside(bar: Progress, line: str) -> None:
    """A terminal has the bar instead, and the line goes only to the log file."""
    log.log(logging.INFO if bar.disable else logging.DEBUG, "%s", line)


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
    run = _run_meter.get()
    bar = run.bar if run else _new_bar()
    progress = Meter(label, total, unit, done, bar, in_run=run is not None)
    with ExitStack() as stack:
        if run:
            stack.callback(bar.remove_task, progress.task)
            run.meters.append(progress)
            stack.callback(run.meters.remove, progress)
        else:
            stack.enter_context(bar)
        yield progress
    log.info(progress.summary())


@contextmanager
def run_meter() -> Iterator[RunMeter]:
    """The meters that are opened within it share its display."""
    run = RunMeter(_new_bar())
    outer = _run_meter.set(run)
    try:
        with run.bar:
            yield run
    finally:
        _run_meter.reset(outer)


def _new_bar() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TextColumn("{task.fields[pace]}", markup=False),
        console=_console,
        transient=True,
        # rich would put its own object in place of `sys.stderr`, which the console itself writes to.
        redirect_stderr=False,
        refresh_per_second=4,
        disable=not (_console.is_terminal and log.isEnabledFor(logging.INFO)) or _program_has_handlers(),
    )
