"""A run as a worker holds it between questions, and what the page must know of it."""

import shlex
from functools import cached_property
from pathlib import Path
from typing import Any

import wordkiln
from wordkiln.api.index import open_indexed
from wordkiln.formats.run_folder import RunFolder
from wordkiln.models.vectors import Vectors
from wordkiln.pipeline.corpus.fields import PERIODS, Field
from wordkiln.pipeline.corpus.groups import MOST_GROUPS

_MOST_OFFERED_VALUES, _MOST_NAMED_INPUTS, _MOST_CLEAR_PERIODS = 400, 3, 80


def run_stamp(root: Path) -> list[int]:
    """It changes when the run's settings do, or one of its products is finished or withdrawn."""
    folder = RunFolder(root)
    paths = (folder.manifest, folder.records, folder.models)
    return [path.stat().st_mtime_ns for path in paths if path.exists()]


class OpenRun:
    def __init__(self, folder: Path) -> None:
        self.folder, self.stamp = folder, run_stamp(folder)
        # The index lists the documents, which spares reading every shard.
        self.corpus, self.index = open_indexed(wordkiln.open(folder))

    @cached_property
    def models(self) -> dict[Path, Vectors]:
        """The recommended one first."""
        status = wordkiln.status(self.folder)
        folders = sorted(status.models, key=lambda folder: folder != status.recommended)
        return {folder: wordkiln.load_vectors(folder) for folder in folders}

    def overview(self) -> dict[str, Any]:
        """Its size and its fields and, for each thing that it lacks, how to add that."""
        corpus, index, status = self.corpus, self.index, wordkiln.status(self.folder)
        gaps = {}
        if not corpus.has_trees:
            gaps["parses"] = self._remedy(status, "--until", "parse")
        if not status.models:
            gaps["models"] = self._remedy(status)
        if not corpus.documents.fields:
            gaps["fields"] = self._run_command("--metadata", "TABLE.csv", *self._until(status))
        return {
            "name": self.folder.name,
            "lang": corpus.settings.lang,
            "documents": len(corpus.documents),
            "sentences": status.sentences,
            "tokens": status.tokens,
            "has_tags": "NOUN" in index.lexicons["upos"].strings.to_pylist() if index.has_trees else False,
            "models": [folder.name for folder in status.models],
            "fields": list(map(_described, self._fields)),
            "usual_field": self.usual_field and self.usual_field.name,
            "gaps": gaps,
        }

    @cached_property
    def usual_field(self) -> Field | None:
        """The finest field of time that makes a clear chart, or else the field that has the fewest values."""
        times = [field for field in self._fields if field.is_date or _periods(field)]
        if clear := [field for field in times if len(field.values) <= _MOST_CLEAR_PERIODS]:
            return max(clear, key=lambda field: len(field.values))
        return min(times or self._fields, key=lambda field: len(field.values), default=None)

    @cached_property
    def _fields(self) -> list[Field]:
        """Those that can group documents, with each period that they can be taken by."""
        fields = []
        for name in self.corpus.documents.fields:
            if name not in self.corpus.documents.doubts:
                fields += [field := self.corpus.field(name), *_periods(field)]
        return [field for field in fields if len(field.values) > 1 and not _is_like_an_id(field)]

    def _remedy(self, status: wordkiln.Status, *options: str) -> str:
        if status.state == "running":
            return shlex.join(["wordkiln", "status", str(self.folder)])
        if status.resume and not status.until:
            return status.resume
        if self.corpus.manifest.lacks_parser and options:
            options = ("--parser", "PIPELINE", *options)
        return self._run_command(*options)

    def _run_command(self, *options: str) -> str:
        files = self.corpus.input_files
        inputs = files if len(files) <= _MOST_NAMED_INPUTS else ["INPUT..."]
        return shlex.join(["wordkiln", "run", *inputs, "--out", str(self.folder), *options])

    @staticmethod
    def _until(status: wordkiln.Status) -> list[str]:
        return ["--until", status.until] if status.until else []


def _is_like_an_id(field: Field) -> bool:
    return not field.is_ordered and len(field.values) == len(field.of_document) > MOST_GROUPS


def _periods(field: Field) -> list[Field]:
    if field.is_date:
        return [field.by_period(period) for period in PERIODS]
    has_years = all(isinstance(value, int) and 1000 <= value <= 2200 for value in field.values)
    return [field.by_period("decade")] if has_years and field.values else []


def _described(field: Field) -> dict[str, Any]:
    values = field.labels if len(field.values) <= _MOST_OFFERED_VALUES else []
    return {"name": field.name, "is_ordered": field.is_ordered, "values": values}
