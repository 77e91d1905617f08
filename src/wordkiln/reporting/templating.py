"""The Jinja environment in which every page is rendered."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_LOADER = PackageLoader("wordkiln.reporting", "templates")


def render(template: str, context: dict[str, Any], filters: dict[str, Callable[..., Any]]) -> str:
    """Every value is escaped, so that a corpus's words stay text."""
    environment = Environment(
        loader=_LOADER, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"thousands": "{:,}".format, **filters}
    return environment.get_template(template).render(context)


def source_of(template: str) -> str:
    source, _, _ = _LOADER.get_source(Environment(autoescape=True), template)
    return source
