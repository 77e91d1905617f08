"""A run's `superseded/`, where results that are out of date are kept."""

import itertools
from pathlib import Path

from wordkiln.formats.run_folder import RunFolder


def new_place(folder: RunFolder, name: str) -> Path:
    folder.superseded.mkdir(exist_ok=True)
    places = (folder.superseded / f"{name}.{number}" for number in itertools.count(1))
    return next(place for place in places if not place.exists())
