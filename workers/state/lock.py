"""One driver a run folder.

The operating system's lock ends with its driver, however that ends. But on some shared filesystems it holds
only within a machine, so a driver also touches its lease every few seconds, for other machines to see.
"""

import errno
import fcntl
import fnmatch
import os
import re
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import RunFolderError
from wordkiln.formats import atomic
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import log

# `status` holds the lock for an instant to see whether it is free.
_PATIENCE_SECONDS = 1
_POLL_SECONDS = 0.05
# A lease is a file that shows which driver holds the folder. Earlier releases look for it by this name.
_LEASES = ".permit-*.draft"
_HEARTBEAT_SECONDS = 2
# A driver that has been silent for this long is taken for dead. If it is not, it has lost its lease.
_SILENCE_SECONDS = 20


class _Holder(NamedTuple):
    name: str
    touched_at: float


def process_name() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"


@contextmanager
def driving(folder: RunFolder) -> Iterator[Path]:
    """Hold the folder. It may be written only while the lease, the file that this yields, exists."""
    created = [path for path in (folder.root, *folder.root.parents) if not path.exists()]
    folder.root.mkdir(parents=True, exist_ok=True)
    for link in folder.root.iterdir():
        if link.is_symlink() and not link.exists():
            raise RunFolderError(
                f"{link}: leads to {link.readlink()}, which is gone. Restore that, or remove the link."
            )
    lease = folder.root / _LEASES.replace("*", uuid.uuid4().hex)
    with ExitStack() as stack:
        descriptor = os.open(folder.lock, os.O_RDWR | os.O_CREAT, 0o666)
        stack.callback(os.close, descriptor)
        has_locks = _acquire(descriptor, folder)
        stack.callback(_leave_nothing_if_no_run, folder, created)
        stack.callback(atomic.remove, lease)
        # Written before the others are looked at, so that of two drivers at least one sees the other.
        lease.write_text(process_name(), encoding="utf-8")
        stack.enter_context(_heartbeat(lease))
        _outwait_unseen_drivers(folder, lease, has_locks)
        # Among these is the lease of a killed driver, whose jobs may still be running.
        for draft in set(_drafts(folder.root)) - {lease}:
            atomic.remove(draft)
        stack.callback(atomic.lease.reset, atomic.lease.set(lease))
        yield lease


def is_driven(folder: RunFolder) -> bool:
    """It needs no right to write."""
    has_locks = True
    try:
        with folder.lock.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    except OSError:
        has_locks = False
    holders = _unseen_holders(folder, has_locks).values()
    return any(time.time() - holder.touched_at < _SILENCE_SECONDS for holder in holders)


def is_suspended(folder: RunFolder) -> bool:
    """Whether the folder has a driver that is stopped, as by Ctrl-Z, or has missed several heartbeats."""
    import psutil

    holders = _holders(folder).values()
    if not holders or not is_driven(folder):
        return False
    holder = max(holders, key=lambda each: each.touched_at)
    if here := re.fullmatch(rf"process (\d+) on {re.escape(socket.gethostname())}", holder.name):
        with suppress(psutil.Error):
            if psutil.Process(int(here[1])).status() == psutil.STATUS_STOPPED:
                return True
    return time.time() - holder.touched_at > _SILENCE_SECONDS / 2


def _drafts(root: Path) -> Iterator[Path]:
    """A folder with a lock of its own is an analysis's, which may be at work and clears its own drafts."""
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not RunFolder(Path(parent, name)).lock.exists()]
        yield from (Path(parent, name) for name in fnmatch.filter(folders + files, atomic.DRAFT_PATTERN))


def _acquire(descriptor: int, folder: RunFolder) -> bool:
    """Returns False on a filesystem that has no locks at all."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                holders = sorted(_holders(folder).values(), key=lambda holder: holder.touched_at)
                raise _busy(folder, holders[-1].name if holders else "another process") from None
            time.sleep(_POLL_SECONDS)
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            return False
        else:
            return True


def _outwait_unseen_drivers(folder: RunFolder, lease: Path, has_locks: bool) -> None:
    """Refuse if one shows life. Times are those of files, since two machines' clocks may differ."""
    first_seen = _unseen_holders(folder, has_locks)
    first_seen.pop(lease, None)
    for path, holder in first_seen.items():
        wait = min(_SILENCE_SECONDS - (lease.stat().st_mtime - holder.touched_at), _SILENCE_SECONDS)
        if wait > 0:
            log.info("Waiting up to %d s to see whether %s is still running.", wait + 1, holder.name)
        deadline = time.monotonic() + wait
        while time.monotonic() < deadline and (now := _holders(folder).get(path)):
            if now.touched_at != holder.touched_at:
                raise _busy(folder, holder.name)
            time.sleep(_HEARTBEAT_SECONDS / 4)


def _unseen_holders(folder: RunFolder, has_locks: bool) -> dict[Path, _Holder]:
    """Those whose lock may not show here."""
    here = f" on {socket.gethostname()}"
    holders = _holders(folder).items()
    return {path: holder for path, holder in holders if not (has_locks and holder.name.endswith(here))}


def _holders(folder: RunFolder) -> dict[Path, _Holder]:
    holders = {}
    for lease in folder.root.glob(_LEASES):
        # NFS fetches a file's time anew only when the file is opened.
        with suppress(OSError), lease.open(encoding="utf-8") as file:
            if name := file.read():
                holders[lease] = _Holder(name, os.fstat(file.fileno()).st_mtime)
    return holders


@contextmanager
def _heartbeat(lease: Path) -> Iterator[None]:
    has_ended = threading.Event()

    def beat() -> None:
        while not has_ended.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):
                os.utime(lease)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()


def _leave_nothing_if_no_run(folder: RunFolder, created: list[Path]) -> None:
    if not folder.is_run:
        atomic.remove(folder.lock)
        with suppress(OSError):
            for path in created:
                path.rmdir()


def _busy(folder: RunFolder, holder: str) -> RunFolderError:
    return RunFolderError(f"{folder.root}: {holder} is running it. Wait for that to end, or stop it.")
