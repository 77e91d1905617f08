"""Keeps what takes long to fit, so that the next command on the same vectors answers at once."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from wordkiln.cache import private_folder
from wordkiln.compute.sources import source_hash
from wordkiln.errors import WordkilnError
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.progress import log
from wordkiln.resources.fetching import move_into_place

from ..vectors import Vectors

_Fit = TypeVar("_Fit")
_MOST_FITS = 12


def fit_key(vectors: Vectors, modules: Sequence[str], *settings: object) -> str:
    """Of the vectors' content, the source of these loaded modules and their imports, and the settings."""
    digest = hashlib.sha256("\n".join(vectors.words).encode(errors="replace"))
    digest.update(np.ascontiguousarray(vectors.matrix).data)
    lookup = vectors.normalized, repr(vectors.rule)
    return fingerprint(digest.hexdigest(), lookup, list(map(source_hash, modules)), repr(settings))


def cached(
    key: str, fit: Callable[[], _Fit], save: Callable[[_Fit, Path], None], load: Callable[[Path], _Fit]
) -> _Fit:
    """`save` makes a folder. A cache that is damaged or full only costs time."""
    # Private, since a fit tells of the user's corpus.
    folder = private_folder("fits")
    if folder is None:
        return fit()
    if (folder / key).exists():
        with suppress(WordkilnError, OSError, ValueError, LookupError):
            os.utime(folder / key)
            return load(folder / key)
        shutil.rmtree(folder / key, ignore_errors=True)
    fitted = fit()
    try:
        for stale in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True)[_MOST_FITS - 1 :]:
            shutil.rmtree(stale, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            save(fitted, Path(scratch) / key)
            move_into_place(Path(scratch) / key, folder / key)
    except (OSError, WordkilnError) as error:
        log.warning("The fit could not be kept for next time: %s", error)
    return fitted
