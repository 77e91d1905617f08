"""Where things that can be made again are kept, for a user who may not own or be able to write the cache."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import platformdirs

from wordkiln.errors import ResourceError


def cache_folder() -> Path | None:
    """`WORDKILN_CACHE`, or else the user's cache folder. A user with no home has none."""
    if chosen := os.environ.get("WORDKILN_CACHE"):
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111
    try:
        folder = platformdirs.user_cache_path("wordkiln")
    except (RuntimeError, KeyError):
        return None
    return folder if folder.is_absolute() else None


def cache_path(entry: str) -> Path:
    """Where an entry such as `synsets/en-v2.npz` is, or else where this user can write it."""
    if folder := cache_folder():
        path = folder / entry
        if os.access(path, os.R_OK):
            return path
        if not os.path.lexists(path) and _can_be_written(path.parent):
            return path
    if spare := _spare_folder():
        return spare / entry
    raise ResourceError(
        f"{folder or 'The cache'}: cannot be written, and nor can a private folder for temporary files. "
        "Set WORDKILN_CACHE to a folder that you can write."
    )


def private_folder(name: str) -> Path | None:
    """A folder that no other user can write, even in a group's cache, if there is anywhere to make one."""
    folder = cache_folder()
    if folder and (private := _made_private(folder / f"{name}-{os.geteuid()}")):
        return private
    spare = _spare_folder()
    return _made_private(spare / name) if spare else None


@contextmanager
def taking_turns(lock_file: Path, seconds: float = -1) -> Iterator[bool]:
    """Wait for a lock that ends with its process, and say whether it was had.

    It only spares work from being done twice, so the caller goes on without it if it must.
    """
    from filelock import FileLock

    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(lock_file, timeout=seconds, fallback_to_soft=False))
            is_held = True
        except (OSError, NotImplementedError):
            is_held = False
        yield is_held


def _spare_folder() -> Path | None:
    try:
        temporary = Path(tempfile.gettempdir())
    except OSError:
        return None
    return _made_private(temporary / f"wordkiln-cache-{os.geteuid()}")


def _made_private(folder: Path) -> Path | None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    # Someone else may have been first to the name, with a folder or a link of their own.
    is_own = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()
    others_can_write = found.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return folder if is_own and not others_can_write and os.access(folder, os.W_OK) else None


def _can_be_written(folder: Path) -> bool:
    """Whether it, or the nearest folder above it that exists, takes new files."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    return os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()
