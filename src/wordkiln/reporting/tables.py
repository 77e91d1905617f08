"""The results as tables, and tables as CSV, Markdown and LaTeX in which words stay text."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from wordkiln.errors import printable
from wordkiln.formats.spreadsheets import guarded
from wordkiln.formats.tables import is_number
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
    '"': "{\\ttfamily\\char34}",
}
TABLES = {
    "similarity": "benchmark model pairs covered spearman spearman_low spearman_high pearson pearson_low "
    "pearson_high pearson_all shared spearman_shared p_value",
    "analogies": "benchmark section model method questions covered correct accuracy accuracy_all",
    "relations": "test model method questions covered correct precision low high precision_at_k mrr",
    "seeds": "test measure model seeds mean standard_deviation low high",
    "neighbors": "word model rank neighbor cosine",
}

_HEADINGS = {
    "covered": "Known",
    "spearman_low": "Spearman, 95% from",
    "spearman_high": "Spearman, 95% to",
    "pearson_low": "Pearson, 95% from",
    "pearson_high": "Pearson, 95% to",
    "pearson_all": "Pearson, all pairs",
    "shared": "Shared pairs",
    "spearman_shared": "Spearman, shared pairs",
    "p_value": "p against the best",
    "accuracy": "Accuracy, known questions",
    "accuracy_all": "Accuracy, all questions",
    "mrr": "Mean reciprocal rank",
    "refined": "Refined with",
}
# What LaTeX can set without a package, apart from accented letters.
_PLAIN_TEX = "ßæÆœŒøØłŁı¡¿£§©®°±×÷ªº–—‘’“”…€"
_TEX_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_LATIN_END = 0x180
# pdfLaTeX stops at any other character, so there it shows as its number. XeLaTeX and LuaLaTeX set it.
_OTHER_SCRIPTS = (
    "\\providecommand{\\wordkilnchar}[2]{\\ifdefined\\Umathcode#2\\else{\\scriptsize[U+#1]}\\fi}%\n"
)


class Table(NamedTuple):
    header: list[str]
    rows: list[list[Cell]]
    # The cells to set in bold, each as its row's first cell and its heading.
    strong: frozenset[tuple[str, str]] = frozenset()


class Percent(float):
    """Shown with one decimal, where other scores have three."""


def with_readable_header(table: Table) -> Table:
    header = [_HEADINGS.get(key, key.replace("_", " ").capitalize()) for key in table.header]
    return table._replace(header=header)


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
        if isinstance(value, Percent):
            return round(value, 3)
        if not isinstance(value, str):
            return value
        return printable(guarded(value))

    rows: list[Sequence[Cell]] = [table.header, *table.rows]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return text.getvalue()


def as_markdown(table: Table) -> str:
    def cell(value: Cell) -> str:
        return re.sub(r"[\\`*_{}\[\]<>|&~$!]", r"\\\g<0>", cell_text(value))

    def line(cells: list[Any]) -> str:
        return f"| {' | '.join(map(cell, cells))} |\n"

    rule = "".join("| ---: " if is_right else "| --- " for is_right in numeric_columns(table))
    return line(table.header) + rule + "|\n" + "".join(map(line, table.rows))


def as_latex(table: Table) -> str:
    """A `tabular` that needs no package."""

    def line(cells: list[Any]) -> str:
        texts = ["".join(map(_latex_character, cell_text(cell))) for cell in cells]
        for at, heading in enumerate(table.header):
            if (cells[0], heading) in table.strong:
                texts[at] = f"\\textbf{{{texts[at]}}}"
        return " & ".join(texts) + " \\\\\n"

    columns = "".join("r" if is_right else "l" for is_right in numeric_columns(table))
    body = f"\\hline\n{line(table.header)}\\hline\n{''.join(map(line, table.rows))}\\hline\n"
    tabular = f"\\begin{{tabular}}{{{columns}}}\n{body}\\end{{tabular}}\n"
    return _OTHER_SCRIPTS + tabular if "\\wordkilnchar" in body else tabular


def _latex_character(char: str) -> str:
    if char.isascii() or char in _PLAIN_TEX:
        return _LATEX.get(char, char)
    letter, *accents = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and len(accents) == 1 and accents[0] in _TEX_ACCENTS and ord(char) < _LATIN_END:
        return char
    return f"\\wordkilnchar{{{ord(char):04X}}}{{{char}}}"


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """With each interval as two columns."""
    flat = dict(row)
    for key, value in row.items():
        if key.endswith("interval"):
            prefix = key.removesuffix("interval")
            flat[f"{prefix}low"], flat[f"{prefix}high"] = value or (None, None)
    return flat


def numeric_columns(table: Table) -> list[bool]:
    def is_numeric(cell: Cell) -> bool:
        return not isinstance(cell, str) or is_number(cell.removeprefix("< "))

    return [all(map(is_numeric, column)) for column in zip(*table.rows, strict=True)]


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return f"{cell:.1f}" if isinstance(cell, Percent) else f"{cell:.3f}"
    return printable(str(cell))
