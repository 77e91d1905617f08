"""Writing files and folders so that a reader sees all of one or none of it."""

import json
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
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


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
