"""One driver a run folder. The operating system releases the lock however the driver ends."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from wordkiln.errors import RunFolderError
from wordkiln.formats.atomic import write_text
from wordkiln.formats.run_folder import RunFolder

# `status` holds the lock for an instant to see whether it is free.
_PATIENCE_SECONDS = 1


@contextmanager
def driving(folder: RunFolder) -> Iterator[None]:
    folder.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.lock)
    try:
        lock.acquire(_PATIENCE_SECONDS)
    except Timeout:
        driver = folder.driver.read_text(encoding="utf-8") if folder.driver.exists() else "another process"
        raise RunFolderError(
            f"{folder.root}: {driver} is running it. Wait for that to end, or stop it."
        ) from None
    try:
        write_text(folder.driver, f"process {os.getpid()} on {socket.gethostname()}")
        yield
    finally:
        lock.release()


def is_driven(folder: RunFolder) -> bool:
    try:
        with FileLock(folder.lock, timeout=0.1):
            return False
    except Timeout:
        return True
