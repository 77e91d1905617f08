"""Writes a report: the page, the results as JSON, and each table as CSV, Markdown and LaTeX."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wordkiln.errors import InputError
from wordkiln.formats.atomic import remove, write_json, write_text
from wordkiln.reporting.findings import Row
from wordkiln.reporting.page import render_report
from wordkiln.reporting.tables import TABLES, as_csv, as_latex, as_markdown, result_tables

_MARK = b'<meta name="generator" content="wordkiln">'
_WRITERS = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


@dataclass(frozen=True)
class ReportFiles:
    page: Path
    # Holds results.json and tables/.
    folder: Path

    @classmethod
    def claim(cls, path: Path) -> Self:
        """`path` is the page or a folder for it. An earlier report is replaced, and nothing else is."""
        is_page = path.suffix.lower() in (".html", ".htm")
        files = (
            cls(path, path.with_name(f"{path.stem}-files")) if is_page else cls(path / "report.html", path)
        )
        if (files.folder / "run.json").exists():
            raise InputError(f"{path}: is a run, which has a report of its own. Give --report another path.")
        if not (files.page.is_file() and _MARK in files.page.read_bytes()[:1000]):
            ours = [files.page, files.folder / "results.json", files.folder / "tables"]
            if taken := [each for each in ours if each.exists()] + [files.folder] * files.folder.is_file():
                raise InputError(
                    f"{taken[0]}: exists, and is not a wordkiln report. Give --report another path."
                )
        return files

    def write(self, results: Row, settings: Row, run: Row | None = None) -> None:
        title = (
            run["folder"].name
            if run
            else "Word vectors compared"
            if len(results["models"]) > 1
            else "Word vectors"
        )
        write_text(self.page, render_report(title, results, settings, run))
        if run is None:
            write_json(self.folder / "results.json", results)
        tables = result_tables(results) if results else {}
        for name in TABLES:
            for ending, write in _WRITERS.items():
                path = self.folder / "tables" / f"{name}.{ending}"
                write_text(path, write(tables[name])) if name in tables else remove(path)
