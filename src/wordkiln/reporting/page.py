"""Renders report.html: one file that needs no network and runs no script."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from wordkiln.formats.manifest import Manifest
from wordkiln.models.evaluation.analogies import TOTAL
from wordkiln.models.evaluation.similarity import SIGNIFICANCE
from wordkiln.models.marks import footnote
from wordkiln.reporting.findings import JsonObject, findings, grouped, headline, p_text
from wordkiln.reporting.marks import marks_in, with_marked_names


def render_report(title: str, results: JsonObject, settings: JsonObject, run: JsonObject | None) -> str:
    """`results` is empty for a run that has not been evaluated, and `run` is None for vectors alone."""
    environment = Environment(
        loader=PackageLoader("wordkiln.reporting", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "thousands": "{:,}".format,
        "correlation": lambda value: "–" if value is None else f"{value:.3f}",
        "percent": lambda value: "–" if value is None else f"{100 * value:.1f}",
        "grouped": grouped,
        "p": p_text,
    }
    footnotes = [footnote(name, mark) for name, mark in marks_in(results).items()]
    results = with_marked_names(results)
    context: JsonObject = {
        "footnotes": footnotes,
        "title": title,
        "results": results,
        "run": run,
        "toml": _as_toml(settings),
        "total": TOTAL,
        "alpha": SIGNIFICANCE,
    }
    if results:
        from wordkiln.reporting.charts import Charts

        found = findings(results)
        context |= {
            "findings": found,
            "headline": headline(found, len(results["models"])),
            "charts": Charts(results),
        }
    return environment.get_template("report.html").render(context)


def _as_toml(settings: JsonObject) -> str:
    lines = [
        f"{name.replace('_', '-')} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in settings.items()
        if value not in (None, []) and name != "by_model"
    ]
    for model, sections in settings.get("by_model", {}).items():
        lines += [f"\n[[{model}]]\n{_as_toml(section)}" for section in sections]
    return "\n".join(lines)


def shareable_settings(manifest: Manifest, is_parsed: bool) -> dict[str, Any]:
    """With names in place of paths, which tell of the machine. A command's other arguments may hold a key."""
    settings, parser = manifest.settings.as_given() | {"until": None}, manifest.parser
    for name in ("benchmark", "questions"):
        settings[name] = [Path(each).name for each in getattr(manifest.settings, name)]
    if manifest.settings.phrases:
        settings["phrases"] = Path(manifest.settings.phrases).name
    if parser and is_parsed:
        names = [Path(part).name for part in [*parser.command[:1], *parser.files] or [parser.name]]
        return settings | {"parser_command" if parser.command else "parser": " ".join(names)}
    return settings | {"parser": None, "parser_command": None}
