"""The program's entry. It imports next to nothing first, so that it can be stopped cleanly from the start."""

import io
import shlex
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from wordkiln.errors import WordkilnError


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from wordkiln.cli.commands import app

        app(prog_name="wordkiln")
    except KeyboardInterrupt:
        exit_interrupted(sys.argv[1:])
    except WordkilnError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {f'{error.filename}: {error.strerror}.' if error.filename else error}")


def exit_interrupted(arguments: Sequence[str]) -> NoReturn:
    print(f"Interrupted. To go on: {shlex.join(['wordkiln', *arguments])}", file=sys.stderr)
    sys.exit(130)
