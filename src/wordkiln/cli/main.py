"""The program's entry. It imports next to nothing first, so that it can be stopped cleanly from the start."""

import atexit
import gc
import io
import logging
import sys

from wordkiln.cli.stopping import stoppable
from wordkiln.compute.garbage import collect_seldom
from wordkiln.errors import WordkilnError, require_supported_platform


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
    except OSError as error:
        sys.exit(f"error: {f'{error.filename}: {error.strerror}.' if error.filename else error}")
