"""Options for the commands that take settings, from the table of settings."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeVar

from typer import Option

from wordkiln.settings.base import Settings
from wordkiln.settings.help_text import Description, describe, option_name

_Command = TypeVar("_Command", bound=Callable[..., None])


def with_settings(settings: type[Settings], only: Collection[str] = ()) -> Callable[[_Command], _Command]:
    """Put an option for each setting in place of the command's `**settings`.

    One that is left out is None, so that a stored value or a settings file's holds.
    """

    def decorate(command: _Command) -> _Command:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        options = [_parameter(each) for each in describe(settings) if each.name in only or not only]
        command.__signature__ = signature.replace(parameters=own + options)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + options}
        return command

    return decorate


def _parameter(setting: Description) -> inspect.Parameter:
    name, help_text = option_name(setting.name), setting.help
    value_type: Any = setting.value_type
    metavar: str | None = setting.row.metavar
    if value_type is bool:
        name, metavar = f"{name}/--no-{name.removeprefix('--')}", None
    if setting.is_list and not setting.row.is_command:
        value_type, help_text = list[value_type], f"{help_text} Repeatable."
    option = Option(
        name,
        *setting.row.aliases,
        help=help_text,
        metavar=metavar,
        rich_help_panel=setting.row.panel,
        show_default=False,
    )
    annotation = Annotated[value_type | None, option]
    return inspect.Parameter(
        setting.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
