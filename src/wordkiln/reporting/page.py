"""Renders report.html: one file that needs no network and runs no script."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from wordkiln.formats.manifest import Manifest, ParserIdentity

_LIBRARIES = ("wordkiln", "spacy", "nltk", "dask", "numba", "numpy")


def render_report(status: dict[str, Any], manifest: Manifest, results: dict[str, Any]) -> str:
    environment = Environment(
        loader=PackageLoader("wordkiln.reporting", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.filters["correlation"] = lambda value: "–" if value is None else f"{value:.3f}"
    return environment.get_template("report.html").render(
        run=status,
        results=results,
        relations=_relation_table(results.get("relations", [])),
        settings=manifest.settings,
        # Names alone: a report gets shared, and paths tell of the machine.
        parser=_parser_name(manifest.parser) if manifest.parser and "parse" in manifest.stages else None,
        inputs=[Path(file.path).name for source in manifest.sources for file in source],
        versions={name: version(name) for name in _LIBRARIES},
    )


def _parser_name(parser: ParserIdentity) -> str:
    """A command is named by its program and files, since its other arguments may hold a key."""
    return " ".join(Path(part).name for part in [*parser.command[:1], *parser.files] or [parser.name])


def _relation_table(rows: list[dict[str, Any]]) -> dict[str, dict[str, dict[str, Any]]]:
    """By relation and then model: the number of questions, and each method's precision in percent."""
    table: dict[str, dict[str, dict[str, Any]]] = {}
    for row in rows:
        cell = table.setdefault(row["test"], {}).setdefault(row["model"], {"questions": row["questions"]})
        cell[row["method"]] = 100 * row["correct"] / row["questions"] if row["questions"] else None
    return table
