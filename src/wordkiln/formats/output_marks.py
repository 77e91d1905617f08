"""Marks the files that commands write. Exported text has no room for a mark, yet must not become corpus."""

import os
from contextlib import suppress
from pathlib import Path

_ATTRIBUTE = "user.wordkiln"


def mark_output(path: Path) -> None:
    """With an extended attribute or, on a filesystem that has none, with a hidden file beside it."""
    mark = _mark_of(path)
    try:
        os.setxattr(path, _ATTRIBUTE, mark)
    except (OSError, AttributeError):
        with suppress(OSError):
            _beside(path).write_bytes(mark)


def is_marked_output(path: Path) -> bool:
    try:
        return os.getxattr(path, _ATTRIBUTE) == _mark_of(path)
    except (OSError, AttributeError):
        return _beside(path).is_file() and _beside(path).read_bytes() == _mark_of(path)


def _mark_of(path: Path) -> bytes:
    """The size, so that a file which has since been written over is the user's own."""
    return str(path.stat().st_size).encode()


def _beside(path: Path) -> Path:
    # A name may already be as long as names can be.
    return path.with_name(f".{path.name[-60:]}.wordkiln")
