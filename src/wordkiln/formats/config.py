"""A settings file."""

import tomllib
from pathlib import Path
from typing import Any

from wordkiln.errors import SettingsError
from wordkiln.formats.text import read_small_text

# These describe a machine or one occasion, and so are no part of a run's settings.
_COMMAND_LINE_ONLY = {
    "out",
    "inputs",
    "workers",
    "scheduler",
    "dashboard",
    "worker_memory",
    "profile",
    "redo",
}


def read_config(path: Path) -> dict[str, Any]:
    """The settings of a TOML file, under the names of the options."""
    try:
        values = tomllib.loads(read_small_text(path))
    except ValueError as error:
        raise SettingsError(f"{path}: cannot read this as TOML: {error}") from error
    values = {name.strip().lower().replace("-", "_"): value for name, value in values.items()}
    if misplaced := _COMMAND_LINE_ONLY & values.keys():
        raise SettingsError(f"{path}: {min(misplaced)} is given on the command line, not in this file.")
    if tables := [name for name, value in values.items() if isinstance(value, dict)]:
        raise SettingsError(f"{path}: settings have no sections. Remove the line [{tables[0]}].")
    return values
