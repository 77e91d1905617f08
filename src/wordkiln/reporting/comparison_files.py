"""Writes a comparison as a table, JSON and a page, and reads it back."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from wordkiln.analysis.compare.results import FORMAT_VERSION, JSON, PAGE, TABLE, Comparison, rows_as_json
from wordkiln.errors import encodable, printable
from wordkiln.formats.outputs import FolderKind, output_folder
from wordkiln.formats.result_tables import Cell, Table, as_csv
from wordkiln.reporting.comparison_page import Origin, cited_fields, render_comparison

COMPARISON_FOLDER = FolderKind("comparison", (JSON, TABLE, PAGE))
_WORD_COLUMNS = ("word", "shift", "p_value", "q_value", "significant", "echo_of", "low", "high", "p_is_bound")
_GROUP_COLUMNS = (
    "count",
    "witnesses",
    "shift",
    "low",
    "high",
    "neighbors",
    "contexts",
    "sentence",
    "document",
    "fields",
)


def write_comparison(
    comparison: Comparison, origin: Origin, folder: Path, *, force: bool, inputs: Sequence[str | Path]
) -> None:
    with output_folder(folder, COMPARISON_FOLDER, force=force, inputs=inputs) as draft:
        (draft / JSON).write_text(_as_json(comparison), encoding="utf-8")
        # Without the byte order mark, Excel would garble accents.
        (draft / TABLE).write_text(as_csv(_as_table(comparison)), encoding="utf-8-sig")
        (draft / PAGE).write_text(encodable(render_comparison(comparison, origin, folder)), encoding="utf-8")


def read_comparison(folder: Path) -> Comparison | None:
    """None unless the folder has a whole one."""
    if not all((folder / name).is_file() for name in COMPARISON_FOLDER.files):
        return None
    try:
        return TypeAdapter(Comparison).validate_python(
            {**json.loads((folder / JSON).read_bytes()), "folder": folder}
        )
    except (ValueError, TypeError):
        return None


def _as_json(comparison: Comparison) -> str:
    about = {
        "wordkiln_comparison": FORMAT_VERSION,
        "wordkiln_version": version("wordkiln"),
        "groups": comparison.groups,
        "is_ordered": comparison.is_ordered,
        "min_count": comparison.min_count,
        "unit": comparison.unit,
        "controls": comparison.controls,
        "notes": comparison.notes,
        "untested": comparison.untested,
    }
    opening = json.dumps(about, default=vars).removesuffix("}")
    return f'{opening}, "words": {rows_as_json(comparison.words)}}}\n'


def _as_table(comparison: Comparison) -> Table:
    def cell(value: Cell | list[str] | dict[str, Any]) -> Cell:
        if isinstance(value, dict):
            return cited_fields(value)
        return " ".join(value) if isinstance(value, list) else value

    # The column's own name comes first, so that no group's name opens a cell as a formula.
    header = [
        *_WORD_COLUMNS,
        *(f"{column}_{each.name}" for each in comparison.groups for column in _GROUP_COLUMNS),
        "unit",
        *(f"units_{each.name}" for each in comparison.groups),
    ]
    rows = [
        [getattr(row, column) for column in _WORD_COLUMNS]
        + [cell(getattr(usage, column)) for usage in row.groups.values() for column in _GROUP_COLUMNS]
        + [comparison.unit, *(each.units for each in comparison.groups)]
        for row in comparison.words
    ]
    return Table(list(map(printable, header)), rows)
