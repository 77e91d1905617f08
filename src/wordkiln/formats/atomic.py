"""Writing files and folders so that a reader sees all of one or none of it."""

import errno
import json
import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from wordkiln.errors import RunFolderError, encodable

DRAFT_PATTERN = ".*.draft"
# In a driver or its job, a file that lasts as long as that driver is the folder's latest.
lease: ContextVar[Path | None] = ContextVar("lease", default=None)


def require_lease() -> None:
    """Stop a job that has outlived its driver, before it can overwrite the next driver's work."""
    if (path := lease.get()) and not path.exists():
        raise RunFolderError(f"{path.parent}: this run has stopped, or another has taken the folder over.")


def draft_beside(path: Path) -> Path:
    # Unique, because a task of a killed driver may still be writing the same shard.
    # The leading dot hides it from Parquet readers.
    return path.with_name(f".{uuid.uuid4().hex}.draft")


@contextmanager
def published(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a unique name beside `path`. What is written there, file or folder, becomes `path` on success."""
    require_lease()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_beside(path)
    try:
        yield draft
        for written in [*(draft.iterdir() if draft.is_dir() else ()), draft] if durable else ():
            _sync(written)
        require_lease()
        draft.replace(path)
        if durable:
            _sync(path.parent)
    finally:
        remove(draft)


def remove(path: Path) -> None:
    """Delete a file or a folder. Of a link, only the link goes, since it may lead to others' files too."""
    if path.is_symlink() and path.is_dir():
        message = "%s: this link is removed. What the run left in %s is no longer needed."
        logging.getLogger("wordkiln").info(message, path, path.resolve())
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def move(source: Path, target: Path) -> Path:
    """Rename a file or a folder, also if a link puts `target` on another disk. Returns `target`."""
    if source.is_symlink():
        # A relative link would lead elsewhere from its new place.
        target.symlink_to(source.resolve())
        source.unlink()
        return target
    try:
        return source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    with published(target) as draft:
        (shutil.copytree if source.is_dir() else shutil.copy2)(source, draft)
    # Renamed first, so that no half-deleted folder is left under its name.
    remove(source.rename(draft_beside(source)))
    return target


def write_text(path: Path, text: str) -> None:
    with published(path) as draft:
        draft.write_text(encodable(text), encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
