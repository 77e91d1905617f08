"""A setting as the command line and the docstrings present it."""

import shlex
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from wordkiln.settings.base import Setting, Settings, listed
from wordkiln.settings.table import MODEL_KINDS


@dataclass(frozen=True)
class Description:
    name: str
    row: Setting
    # The type of its value, or of each value if it takes several.
    value_type: type
    is_list: bool
    help: str


def describe(settings: type[Settings]) -> list[Description]:
    descriptions = []
    for name, row in settings.table().items():
        field = settings.model_fields[name]
        value_type, is_list = _value_type(field.annotation)
        is_list |= row.is_axis and "sweep" in settings.model_fields
        choices = f": {listed(row.allowed, 'or')}" if row.choices else ""
        default = _default_text(name, field.default)
        help_text = f"{row.help}{choices} ({default})." if default else f"{row.help}{choices}."
        descriptions.append(Description(name, row, value_type, is_list, help_text))
    return descriptions


def option_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def value_text(row: Setting, value: Any) -> str:
    """A value as a message shows it."""
    if value is None or value == []:
        return "the default"
    if isinstance(value, bool):
        return "on" if value else "off"
    if row.is_command:
        return repr(shlex.join(value))
    if isinstance(value, list):
        return listed(list(map(str, value)))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _value_type(annotation: Any) -> tuple[type, bool]:
    """Looks through `Annotated`, `| None` and `list`."""
    is_list = False
    while arguments := get_args(annotation):
        is_list |= get_origin(annotation) is list
        annotation = arguments[0]
    return annotation, is_list


def _default_text(name: str, default: Any) -> str:
    if default is None:
        return _defaults_by_model(name)
    if isinstance(default, list):
        return f"default {listed(list(map(str, default)))}" if default else ""
    if isinstance(default, bool):
        return "default" if default else ""
    return f"default {default}"


def _defaults_by_model(name: str) -> str:
    """As in `default 5; glove 25; deps and hybrid 10`."""
    models_by_value = defaultdict(list)
    for model, kind in MODEL_KINDS.load().items():
        if name in kind.defaults:
            models_by_value[kind.defaults[name]].append(model)
    if not models_by_value:
        return ""
    usual = max(models_by_value, key=lambda value: len(models_by_value[value]))
    others = [f"{listed(models)} {value}" for value, models in models_by_value.items() if value != usual]
    return "; ".join([f"default {usual}", *others])
