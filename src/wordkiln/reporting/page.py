"""Renders report.html: one file that needs no network, and whose one script is the look-up."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from wordkiln.formats.manifest import Manifest
from wordkiln.formats.result_tables import Cell, cell_text, numeric_columns
from wordkiln.models.evaluation import tuning
from wordkiln.models.evaluation.recommendation import recommendation_in
from wordkiln.models.marks import control_notes, footnote
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.reporting import glossary, templating
from wordkiln.reporting.embedded import compressed_vocabulary, page_script
from wordkiln.reporting.examples import example_sentences, suggested_words
from wordkiln.reporting.findings import JsonObject
from wordkiln.reporting.marks import marks_in, with_marked_names
from wordkiln.reporting.page_tables import page_tables
from wordkiln.reporting.stored import upgraded
from wordkiln.settings.base import listed, some_of
from wordkiln.settings.values import as_list, one_or_several

# With its examples and the vocabulary. It leaves room under 5 MB for the tables and charts of 40 models.
_LOOK_UP_BYTES = 3_600_000


class Page:
    def __init__(
        self, results: JsonObject, run: JsonObject | None, shards: Sequence[Shard] = (), vocabulary: str = ""
    ) -> None:
        """`results` is empty for a run that has not been evaluated, and `run` is None for vectors alone.

        The examples come from the `shards`. The `vocabulary` is compressed.
        """
        self._marks, self._run, self._shards = marks_in(results), run, shards
        self._vocabulary = vocabulary
        self._controls = control_notes(results["models"]) if results.get("similarity") else []
        if results and run:
            paths = {name: f"models/{name}" for name, about in results["models"].items() if about}
            results = results | {"paths": paths}
        self._results = with_marked_names(upgraded(results)) if results else {}
        self.tables = page_tables(self._results, run)

    def render(self, title: str, settings: JsonObject, tables_folder: str) -> str:
        context: JsonObject = {
            "footnotes": [*(footnote(name, mark) for name, mark in self._marks.items()), *self._controls],
            "title": title,
            "results": self._results,
            "run": self._run,
            "tables": self.tables,
            "tables_folder": quote(Path(tables_folder).as_posix(), errors="surrogateescape"),
            "toml": _as_toml(settings),
            "glossary": glossary,
            "tuning": tuning,
            **page_script("look_up.js"),
        }
        if self._results:
            context |= self._evaluated()
        filters: JsonObject = {
            "cell": _shown,
            "numeric_columns": numeric_columns,
            "listed": listed,
            "some_of": some_of,
        }
        return templating.render("report.html", context, filters)

    def _evaluated(self) -> JsonObject:
        from wordkiln.reporting.charts import Charts

        look_up, examples = self._results["look_up"], {}
        words = look_up["spellings"][: look_up["words"]]
        vocabulary = self._vocabulary or compressed_vocabulary([])
        paths = [path for name, path in self._results["paths"].items() if path and name in look_up["models"]]
        if self._run:
            room = _LOOK_UP_BYTES - len(json.dumps(look_up)) - len(vocabulary)
            examples = example_sentences(self._shards, words, room)
        return {
            "recommendation": recommendation_in(self._results),
            "charts": Charts(self._results),
            # As pairs, since a script would put names that are numbers first.
            "look_up": look_up
            | {"models": list(look_up["models"].items()), "examples": list(examples.items())}
            | {"paths": paths, "run": "." if self._run else None},
            "vocabulary": vocabulary,
            "suggested": suggested_words(words),
        }


def _shown(cell: Cell) -> str:
    """Never empty, so that a pasted row keeps its columns."""
    return f"{cell:,}" if isinstance(cell, int) else cell_text(cell) or "–"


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
    for name in ("phrases", "against"):
        settings[name] = one_or_several([Path(each).name for each in as_list(settings[name] or [])])
    if parser and is_parsed:
        paths = [*parser.command[:1], *parser.files] or [parser.name]
        option = "parser_command" if parser.command else "parser"
        return settings | {option: " ".join(Path(each).name for each in paths)}
    return settings | {"parser": None, "parser_command": None}
