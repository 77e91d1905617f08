"""What a row of the table of settings says, and how a user's values are checked against it."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from wordkiln.errors import SettingsError
from wordkiln.lazy import Lazy

FROM_THE_START = object()


@dataclass(frozen=True)
class Setting:
    """Annotates a field, which gives the type and the default."""

    help: str
    # The stage whose products record it, and are made again when it changes. None if no result depends on it.
    affects: str | None
    # The heading that `--help` puts it under, and the word that stands for its value there.
    panel: str | None = None
    metavar: str = "N"
    # The values that it takes, or the table whose keys they are. `hf:NAME` stands for any with that prefix.
    choices: Collection[str] | Lazy[Collection[str]] = ()
    # Whether a value may be a choice with arguments, as in `3cosweight:3`, which its user then checks.
    takes_arguments: bool = False
    aliases: Sequence[str] = ()
    # Whether a value may be a path, which is then stored as an absolute one.
    is_path: bool = False
    # Whether its list is written as one command line, and not by repeating the option.
    is_command: bool = False
    # Whether a run takes several values of it, and trains a model with each.
    is_axis: bool = False
    # For a setting that release 0.1.0 lacks: the value that stands for what runs did before it came.
    # Stored runs get that value, and fingerprints leave it out, so that their finished work stays valid.
    earlier: object = FROM_THE_START

    @property
    def allowed(self) -> list[str]:
        return list(self.choices.load() if isinstance(self.choices, Lazy) else self.choices)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Build from a user's values, in which None stands for the default."""
        cls.require_known(values)
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ")
            raise SettingsError(f"{problem['loc'][0]} = {problem['input']!r}: {reason}.") from None

    @classmethod
    def require_known(cls, names: Collection[str]) -> None:
        for name in names:
            if name not in cls.model_fields:
                closest = difflib.get_close_matches(name, cls.model_fields, n=1, cutoff=0)[0]
                raise SettingsError(f"There is no setting {name!r}. Did you mean {closest!r}?")

    @classmethod
    @cache
    def table(cls) -> Mapping[str, Setting]:
        return {
            name: row
            for name, field in cls.model_fields.items()
            for row in field.metadata
            if isinstance(row, Setting)
        }

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {name: field.default for name, field in cls.model_fields.items()}

    @classmethod
    def affecting(cls, stage: str) -> list[str]:
        return [name for name, row in cls.table().items() if row.affects == stage]

    @classmethod
    def axis_names(cls) -> list[str]:
        return [name for name, row in cls.table().items() if row.is_axis]

    @classmethod
    def earlier_values(cls) -> dict[str, Any]:
        return {name: row.earlier for name, row in cls.table().items() if row.earlier is not FROM_THE_START}

    @classmethod
    def essential(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values to compare and fingerprint: all but those that runs had before their setting came."""
        earlier = cls.earlier_values()
        return {
            name: value for name, value in values.items() if name not in earlier or value != earlier[name]
        }

    @field_validator("*")
    @classmethod
    def _is_a_choice(cls, given: Any, info: ValidationInfo) -> Any:
        row = cls.table().get(str(info.field_name))
        if given is None or row is None or not row.choices or row.takes_arguments:
            return given
        for value in given if isinstance(given, list) else [given]:
            prefix, _, name = value.partition(":")
            if value not in row.allowed and not (name and f"{prefix}:NAME" in row.allowed):
                close = difflib.get_close_matches(value.lower(), row.allowed, n=1)
                hint = f" Did you mean {close[0]!r}?" if close else ""
                choices = listed(list(map(repr, row.allowed)), "or")
                raise SettingsError(f"{info.field_name} = {value!r}: give {choices}.{hint}")
        return given


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """As in `a, b and c`."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def some_of(names: Sequence[str], most: int = 10) -> str:
    """As in `a, b and 30 more`."""
    more = [f"{len(names) - most:,} more"] if len(names) > most else []
    return listed([*names[:most], *more])
