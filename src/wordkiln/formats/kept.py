"""Results that are kept under a key to save time. One that is damaged, or finds no room, only costs time."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from wordkiln.errors import WordkilnError
from wordkiln.formats.atomic import published, remove
from wordkiln.progress import log

_Result = TypeVar("_Result")


def kept(
    path: Path,
    make: Callable[[], _Result],
    save: Callable[[_Result, Path], None],
    load: Callable[[Path], _Result],
) -> _Result:
    """Load the file or folder at `path`, or else make the result and keep it there."""
    result = read_kept(path, load)
    if result is None:
        result = make()
        keep(path, result, save)
    return result


def read_kept(path: Path, load: Callable[[Path], _Result]) -> _Result | None:
    """The result at `path`, if there is one. One that is damaged is removed."""
    if path.exists():
        with suppress(WordkilnError, OSError, ValueError, LookupError, EOFError):
            return load(path)
        with suppress(OSError):
            remove(path)
    return None


def keep(path: Path, result: _Result, save: Callable[[_Result, Path], None]) -> None:
    try:
        with published(path) as draft:
            save(result, draft)
    except (OSError, WordkilnError) as error:
        # Another process may have been first, with the same result.
        if not path.exists():
            log.warning("This work could not be kept for next time: %s", error)
