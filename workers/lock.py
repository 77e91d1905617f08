"""One driver a run folder. The operating system releases the lock however the driver ends."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from wordkiln.errors import RunFolderError
from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.ledger import Ledger

# `status` holds the lock for an instant to see whether it is free.
_PATIENCE_SECONDS = 1


@contextmanager
def driving(folder: RunFolder) -> Iterator[None]:
    folder.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.lock)
    try:
        lock.acquire(_PATIENCE_SECONDS)
    except Timeout:
        driver = None
        if folder.ledger.exists():
            with Ledger(folder.ledger) as ledger:
                driver = ledger.facts().get("driver")
        raise RunFolderError(
            f"{folder.root}: {driver or 'another process'} is running it. Wait for that to end, or stop it."
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_driven(folder: RunFolder) -> bool:
    try:
        with FileLock(folder.lock, timeout=0.1):
            return False
    except Timeout:
        return True


def this_driver() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"
