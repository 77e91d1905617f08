"""The results as tables, and tables as CSV, Markdown and LaTeX in which words stay text."""

import csv
import io
import re
from typing import Any, NamedTuple

from wordkiln.errors import printable
from wordkiln.reporting.marks import marks_in

Cell = str | int | float | None
_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's end, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
}
TABLES = {
    "similarity": "benchmark model pairs covered spearman spearman_low spearman_high pearson pearson_low "
    "pearson_high pearson_all shared spearman_shared p_value",
    "analogies": "benchmark section model method questions covered correct accuracy accuracy_all",
    "relations": "test model method questions covered correct precision low high precision_at_k mrr",
    "seeds": "test measure model seeds mean standard_deviation low high",
    "neighbors": "word model rank neighbor cosine",
}


class Table(NamedTuple):
    header: list[str]
    rows: list[list[Cell]]


def result_tables(results: dict[str, Any]) -> dict[str, Table]:
    neighbors = [
        {"word": word, "model": model, "rank": rank, "neighbor": other, "cosine": cosine}
        for word, by_model in results["neighbors"].items()
        for model, nearest in by_model.items()
        for rank, (other, cosine) in enumerate(nearest or (), 1)
    ]
    records = results | {"neighbors": neighbors}
    marks = marks_in(results)
    tables = {}
    for name, columns in TABLES.items():
        if records.get(name):
            header = columns.split()
            rows = [{"refined": marks.get(row["model"])} | _flat(row) for row in records[name]]
            if any(row["refined"] for row in rows):
                header.append("refined")
            tables[name] = Table(header, [[row[key] for key in header] for row in rows])
    return tables


def as_csv(table: Table) -> str:
    def cell(value: Cell) -> Cell:
        if not isinstance(value, str):
            return value
        # A spreadsheet would run such a cell as a formula.
        is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
        return printable(f"'{value}" if is_formula else value)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([table.header, *(map(cell, row) for row in table.rows)])
    return text.getvalue()


def as_markdown(table: Table) -> str:
    def cell(value: Cell) -> str:
        return re.sub(r"[\\`*_{}\[\]<>|&~$!]", r"\\\g<0>", _text(value))

    def line(cells: list[Any]) -> str:
        return f"| {' | '.join(map(cell, cells))} |\n"

    rule = "".join("| ---: " if is_number else "| --- " for is_number in _numeric(table))
    return line(table.header) + rule + "|\n" + "".join(map(line, table.rows))


def as_latex(table: Table) -> str:
    def line(cells: list[Any]) -> str:
        return " & ".join(_text(cell).translate(str.maketrans(_LATEX)) for cell in cells) + " \\\\\n"

    columns = "".join("r" if is_number else "l" for is_number in _numeric(table))
    body = f"\\hline\n{line(table.header)}\\hline\n{''.join(map(line, table.rows))}\\hline\n"
    return f"\\begin{{tabular}}{{{columns}}}\n{body}\\end{{tabular}}\n"


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """With each interval as two columns."""
    flat = dict(row)
    for key, value in row.items():
        if key.endswith("interval"):
            prefix = key.removesuffix("interval")
            flat[f"{prefix}low"], flat[f"{prefix}high"] = value or (None, None)
    return flat


def _numeric(table: Table) -> list[bool]:
    return [not any(isinstance(cell, str) for cell in column) for column in zip(*table.rows, strict=True)]


def _text(cell: Cell) -> str:
    if cell is None:
        return ""
    return f"{cell:.3f}" if isinstance(cell, float) else printable(str(cell))
