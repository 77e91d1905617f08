"""The program's entry. It imports next to nothing first, so that it can be stopped cleanly from the start."""

import atexit
import errno
import gc
import io
import logging
import sys

from wordkiln.cli.stopping import stoppable
from wordkiln.compute.garbage import collect_seldom
from wordkiln.errors import WordkilnError, require_supported_platform, summary_of


def main() -> None:
    # Collecting the libraries' objects as Python exits takes up to a second, and frees nothing that matters.
    atexit.register(gc.freeze)
    collect_seldom()
    # A library that gives the root logger a handler must not take the command's messages over.
    logging.getLogger("wordkiln").propagate = False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        require_supported_platform()
        with stoppable(lambda: sys.argv[1:]):
            from wordkiln.cli.app import app

            app(prog_name="wordkiln")
    except WordkilnError as error:
        sys.exit(f"error: {error}")
    except (OSError, MemoryError, ImportError, RuntimeError, SystemError) as error:
        if message := _explained(error):
            sys.exit(f"error: {message}")
        raise


def _explained(error: Exception) -> str | None:
    """What to tell of an error that comes from the system, and not from a fault in wordkiln."""
    from wordkiln.compute.machine import memory_ulimits

    if isinstance(error, OSError) and error.errno not in (None, errno.ENOMEM, errno.EAGAIN):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    # Under such a limit, a library fails to load or a thread to start, each with an error of its own.
    if limits := " ".join(f"{flag} {limit}" for flag, limit in memory_ulimits().items()):
        return f"{summary_of(error)}\n`ulimit {limits}` probably leaves too little memory. Raise it."
    if isinstance(error, MemoryError):
        return f"{summary_of(error)}\nThere is too little memory. Free some, or use a larger machine."
    return str(error) if isinstance(error, OSError) else None
