"""Child processes that cannot outlive the worker that started them."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# Leads a process group, and ends it when its input closes: on request, or because the worker has died.
_GUARD = "import os; os.read(0, 1); os.killpg(0, 9)"


@contextmanager
def guarded(arguments: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Start a program. It ends, with all that it has started, when the block does."""
    guard_command = [sys.executable, "-I", "-S", "-c", _GUARD]
    with (
        subprocess.Popen(guard_command, stdin=subprocess.PIPE, process_group=0) as guard,
        subprocess.Popen(arguments, process_group=guard.pid, **options) as process,
    ):
        try:
            yield process
        finally:
            os.killpg(guard.pid, signal.SIGKILL)
            process.kill()


def describe_exit(status: int) -> str:
    return f"exit status {status}" if status >= 0 else f"crashed ({signal.strsignal(-status)})"
