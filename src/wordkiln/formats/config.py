"""The settings that one command gives, from its options and a TOML file, over those that a run has stored."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from wordkiln.errors import SettingsError
from wordkiln.formats.text import read_small_text
from wordkiln.settings import RunSettings
from wordkiln.settings.table import MODEL_KINDS

# These describe a machine or one occasion, and so are no part of a run's settings.
_COMMAND_LINE_ONLY = {
    "out",
    "inputs",
    "workers",
    "scheduler",
    "dashboard",
    "worker_memory",
    "profile",
    "threads",
    "redo",
    "reset",
}
# Either of these names the parser, so giving one takes the place of both.
_NO_PARSER = {"parser": None, "parser_command": None}


@dataclass(frozen=True)
class SettingsRequest:
    # The settings to reset, the file's and the command's, each of which wins over those before it.
    # None stands for a setting's default.
    layers: Sequence[Mapping[str, Any]]
    # Where a parser command was given, if one was.
    command_folder: str | None = None

    @classmethod
    def of(
        cls, options: Mapping[str, Any], config: Path | None, reset: Sequence[str], names: Sequence[str]
    ) -> Self:
        """`names` are values that stay as they are even if a file has the same name."""
        layers: list[Mapping[str, Any]] = [dict.fromkeys(_setting_name(name.lstrip("-")) for name in reset)]
        command_folder = None
        from_file = [(read_config(config), config.parent)] if config else []
        for values, base in [*from_file, (options, Path())]:
            values = {name: value for name, value in values.items() if value is not None}
            if "parser_command" in values:
                command_folder = str(base.resolve())
            if values.keys() & _NO_PARSER:
                values = _NO_PARSER | values
            layers.append(_with_absolute_paths(values, base, names))
        request = cls(layers, command_folder)
        RunSettings.require_known(request.given)
        return request

    @property
    def given(self) -> set[str]:
        return {name for layer in self.layers for name in layer}

    def resolve(self, stored: RunSettings | None) -> RunSettings:
        """`until` is for one occasion, so it is the only setting that is not kept."""
        values = stored.as_given() | {"until": None} if stored else {}
        for layer in self.layers:
            # An option that is given later holds for every model, even one that had a value of its own.
            own_options = {
                model: [{name: each[name] for name in each if name not in layer} for each in sections]
                for model, sections in RunSettings.checked(
                    {"by_model": values.get("by_model")}
                ).by_model.items()
            }
            values |= {"by_model": own_options} | dict(layer)
        return RunSettings.checked(values)


def read_config(path: Path) -> dict[str, Any]:
    """The settings of a TOML file, under the names of the options."""
    try:
        values = tomllib.loads(read_small_text(path))
    except ValueError as error:
        raise SettingsError(f"{path}: cannot read this as TOML: {error}") from error
    named: dict[str, Any] = {}
    for written, value in values.items():
        name = _setting_name(written)
        if name in _COMMAND_LINE_ONLY:
            raise SettingsError(f"{path}: {name} is given on the command line, not in this file.")
        if name in named:
            raise SettingsError(f"{path}: sets {name} twice. Keep one of the two lines.")
        sections = value if isinstance(value, list) else [value]
        if not sections or not all(isinstance(section, dict) for section in sections):
            named[name] = value
        elif written in MODEL_KINDS.load():
            own = [{_setting_name(key): each for key, each in section.items()} for section in sections]
            named.setdefault("by_model", {})[written] = own
        else:
            raise SettingsError(f"{path}: only a kind of model has a section. Remove the line [{name}].")
    return named


def _setting_name(written: str) -> str:
    return written.strip().lower().replace("-", "_")


def _with_absolute_paths(values: Mapping[str, Any], base: Path, names: Sequence[str]) -> dict[str, Any]:
    """So that a run goes on from any folder."""

    def absolute(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(absolute, value))
        if not isinstance(value, str | Path) or value in names:
            return value
        prefix, _, name = str(value).partition(":")
        if prefix == "hf" and name:
            return f"hf:{absolute(name)}"
        path = base / Path(value).expanduser()
        # A benchmark may be given as FILE:COLUMN.
        file, _, column = str(path).rpartition(":")
        if not path.exists() and Path(file).is_file():
            return f"{Path(file).resolve()}:{column}"
        return str(path.resolve()) if path.exists() else str(value)

    paths = {name for name, row in RunSettings.table().items() if row.is_path}
    return {name: absolute(value) if name in paths else value for name, value in values.items()}
