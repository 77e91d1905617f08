"""Keeps what takes long to fit, so that the next command on the same vectors answers at once."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from wordkiln.cache import private_folder
from wordkiln.compute.sources import source_hash
from wordkiln.formats.atomic import remove
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.kept import kept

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
    """As `kept`, among the last few fits in the user's cache. `save` makes a folder."""
    # Private, since a fit tells of the user's corpus.
    folder = private_folder("fits")
    if folder is None:
        return fit()
    fitted = kept(folder / key, fit, save, load)
    # Another process may be removing the same ones.
    with suppress(OSError):
        os.utime(folder / key)
        for least_recent in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True)[_MOST_FITS:]:
            remove(least_recent)
    return fitted
