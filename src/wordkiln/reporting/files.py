"""Writes a report: the page, the results as JSON, and each table as CSV, Markdown and LaTeX."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wordkiln.errors import InputError
from wordkiln.formats.atomic import write_text
from wordkiln.formats.outputs import check_output, is_stream, open_output
from wordkiln.formats.result_tables import as_csv, as_latex, as_markdown
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.reporting.findings import JsonObject
from wordkiln.reporting.page import Page
from wordkiln.reporting.page_tables import PAGE_TABLES
from wordkiln.reporting.stored import upgraded
from wordkiln.reporting.tables import TABLES, for_readers, result_tables

_TABLE_FILES = [
    *(f"{name}.{ending}" for name in TABLES for ending in ("csv", "md", "tex")),
    *(f"page-{name}.{ending}" for name in PAGE_TABLES for ending in ("csv", "tex")),
]


@dataclass(frozen=True)
class ReportFiles:
    page: Path
    # Holds results.json and tables/.
    folder: Path
    # Whether a report outside a run may replace files. A run always replaces its own.
    force: bool = False

    @classmethod
    def claim(cls, path: Path, *, force: bool, inputs: Sequence[Path] = ()) -> Self:
        """The files of a report outside a run. `path` is the page, or a folder for it."""
        if is_stream(path):
            raise InputError(f"{path}: is a stream, and a report is several files. Give --report a path.")
        if path.suffix.lower() in (".html", ".htm"):
            files = cls(path, path.with_name(f"{path.stem}-files"), force)
        else:
            files = cls(path / "report.html", path, force)
        tables = [files._table(name) for name in _TABLE_FILES]
        for file in (files.page, files._results, *tables):
            check_output(file, force=force, inputs=inputs)
        return files

    def write(
        self,
        results: JsonObject,
        settings: JsonObject,
        run: JsonObject | None = None,
        shards: Sequence[Shard] = (),
        vocabulary: str = "",
    ) -> None:
        folder = os.path.relpath(self.folder / "tables", self.page.parent)
        page = Page(results, run, shards, vocabulary)
        texts = {self.page: page.render(_title(results, run), settings, folder)}
        if run is None:
            texts[self._results] = json.dumps(results, indent=1) + "\n"
        tables: dict[str, str] = {}
        for name, table in (result_tables(upgraded(results)) if results else {}).items():
            # Programs read the CSV, so its headings are the keys of the JSON.
            readable = for_readers(table)
            tables |= {
                f"{name}.csv": as_csv(table),
                f"{name}.md": as_markdown(readable),
                f"{name}.tex": as_latex(readable),
            }
        for name, table in page.tables.items():
            tables |= {f"page-{name}.csv": as_csv(table), f"page-{name}.tex": as_latex(table)}
        for name in _TABLE_FILES:
            if name in tables:
                texts[self._table(name)] = tables[name]
            elif run or self.force:
                self._table(name).unlink(missing_ok=True)
        for path, text in texts.items():
            if run:
                write_text(path, text)
            else:
                with open_output(path, force=self.force) as file:
                    file.write(text.encode())

    @property
    def _results(self) -> Path:
        return self.folder / "results.json"

    def _table(self, name: str) -> Path:
        return self.folder / "tables" / name


def _title(results: JsonObject, run: JsonObject | None) -> str:
    if run:
        return str(run["folder"].name)
    return "Word vectors compared" if len(results["models"]) > 1 else "Word vectors"
