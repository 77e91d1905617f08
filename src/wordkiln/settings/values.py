"""How a value, as a user writes it, becomes a setting's."""

import codecs
import re
import shlex
from typing import Any

# The value of `--phrases` that is no file.
AUTO_PHRASES = "auto"


def language_code(name: str) -> str:
    """`pt-BR`, `pt_PT`, `PT` and `por` all mean `pt`."""
    code = re.split("[-_]", name.strip().lower())[0]
    return {"eng": "en", "por": "pt"}.get(code, code)


def valid_language(name: str) -> str:
    if not re.fullmatch("[a-z]{2,3}", language_code(name)):
        raise ValueError("give a language code, such as en or pt")
    return language_code(name)


def known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise ValueError(str(error)) from error


def as_list(value: Any) -> Any:
    """One value, or several without their repeats."""
    if isinstance(value, list | tuple):
        return [each for at, each in enumerate(value) if each not in value[:at]]
    return [value]


def one_or_several(value: Any) -> Any:
    """For a setting that once took only one value, and still stores one as it did."""
    values = as_list(value)
    return values if len(values) > 1 else next(iter(values), None)


def as_arguments(command: Any) -> Any:
    if isinstance(command, list | tuple):
        return list(map(str, command))
    if not isinstance(command, str):
        return command
    if operators := {"|", "<", ">"}.intersection(shlex.split(command, posix=False)):
        raise ValueError(f"no shell runs it, so {operators.pop()} has no effect. Put the line in a script")
    return shlex.split(command)
