"""Gives the functions that take settings their keywords, from the table of settings.

Type checkers cannot follow that, so `python -m wordkiln.api.signatures` writes `setting_keywords.py`.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from wordkiln.settings import RunSettings, TrainingOptions
from wordkiln.settings.base import Settings
from wordkiln.settings.help_text import Description, describe

_Function = TypeVar("_Function", bound=Callable[..., Any])
_KEYWORDS = {"TrainingKeywords": TrainingOptions, "RunKeywords": RunSettings}
_HEADER = '''"""The settings as keywords. Written by `python -m wordkiln.api.signatures`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict
'''


def taking_settings(settings: type[Settings]) -> Callable[[_Function], _Function]:
    """Spell out a function's `**settings` in its signature, and in place of `{settings}` in its docstring."""

    def decorate(function: _Function) -> _Function:
        descriptions, signature = describe(settings), inspect.signature(function)
        *own, _ = signature.parameters.values()
        keywords = [
            inspect.Parameter(
                each.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_type_text(each)
            )
            for each in descriptions
        ]
        function.__signature__ = signature.replace(parameters=own + keywords)  # type: ignore[attr-defined]
        lines = "\n    ".join(f"{each.name}: {each.help}" for each in descriptions)
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{settings}", lines)
        return function

    return decorate


def keywords_source() -> str:
    classes = []
    for name, settings in _KEYWORDS.items():
        fields = "".join(f"    {each.name}: {_type_text(each)}\n" for each in describe(settings))
        classes.append(f"class {name}(TypedDict, total=False):\n{fields}")
    return "\n\n".join([_HEADER, *classes])


def _type_text(setting: Description) -> str:
    value = "str | Path" if setting.row.is_path else setting.value_type.__name__
    return f"{value} | Sequence[{value}] | None" if setting.is_list else f"{value} | None"


if __name__ == "__main__":
    Path(__file__).with_name("setting_keywords.py").write_text(keywords_source(), encoding="utf-8")
