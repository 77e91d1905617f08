"""Chooses the layout of a run's tables, so that no folder has two and no text is parsed again for it."""

from contextlib import suppress

import pyarrow as pa

from wordkiln.formats import shard_files
from wordkiln.formats.layout import LATEST_LAYOUT
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.settings import RunSettings


def choose_layout(folder: RunFolder, earlier: Manifest | None, settings: RunSettings) -> int:
    if earlier:
        # Under other settings all of the text is split again anyway.
        return earlier.layout if earlier.split_settings.reading == settings.reading else LATEST_LAYOUT
    if settings.id_field or settings.keep_field or settings.dedupe:
        return LATEST_LAYOUT
    return stored_layout(folder)


def stored_layout(folder: RunFolder) -> int:
    """A run that has lost its manifest may still have its shards."""
    for path in sorted(folder.root.glob("sentences/*.parquet")):
        with suppress(pa.ArrowException, OSError):
            return shard_files.layout_of(path)
    return LATEST_LAYOUT
