"""Ctrl-C and SIGTERM: stop within seconds, and print the command that goes on."""

import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from wordkiln.terminal import unless_lost

_EXIT_STATUS = 130
_SECONDS_TO_TIDY_UP = 8
_SECONDS_BETWEEN_REMINDERS = 0.05


@contextmanager
def stoppable(
    arguments: Callable[[], Sequence[str]], seconds_to_tidy_up: float = _SECONDS_TO_TIDY_UP
) -> Iterator[None]:
    """An interrupt that a library swallows is raised again, and an error that it makes of one is not shown.

    If stopping is slow, the process just ends. Work survives that.
    """
    is_interrupted, is_over = False, threading.Event()

    def say() -> None:
        with unless_lost(sys.stderr):
            print(f"Interrupted. To go on: {shlex.join(['wordkiln', *arguments()])}", file=sys.stderr)

    def end() -> None:
        say()
        os._exit(_EXIT_STATUS)

    def remind() -> None:
        while not is_over.wait(_SECONDS_BETWEEN_REMINDERS):
            os.kill(os.getpid(), signal.SIGTERM)

    def interrupt(number: int, _: object) -> None:
        nonlocal is_interrupted
        if not is_interrupted:
            is_interrupted = True
            _in_background(seconds_to_tidy_up, end)
            _in_background(0, remind)
        elif number == signal.SIGTERM and (sys.exception() or is_over.is_set()):
            # The interrupt is on its way out, and a reminder must not break the tidying up.
            return
        raise KeyboardInterrupt

    def hide_interrupt(ignored: "sys.UnraisableHookArgs") -> None:
        """Python drops an interrupt that lands in a finalizer, and would print its traceback."""
        if not isinstance(ignored.exc_value, KeyboardInterrupt):
            sys.__unraisablehook__(ignored)

    sys.unraisablehook = hide_interrupt
    signal.signal(signal.SIGTERM, interrupt)
    # A shell's background jobs are meant to be deaf to Ctrl-C.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except (KeyboardInterrupt, Exception) as error:
        if not (is_interrupted or isinstance(error, KeyboardInterrupt)):
            raise
        say()
        sys.exit(_EXIT_STATUS)
    finally:
        is_over.set()


def _in_background(delay: float, action: Callable[[], None]) -> None:
    timer = threading.Timer(delay, action)
    timer.daemon = True
    timer.start()


def outlast_the_terminal() -> None:
    """Ignore the signal that a closing terminal sends. Workers and parsers inherit that."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
