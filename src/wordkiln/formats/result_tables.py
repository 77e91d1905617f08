"""A table of results, and its text as CSV, Markdown and LaTeX, in all of which words stay text."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from wordkiln.errors import printable
from wordkiln.formats.spreadsheets import guarded
from wordkiln.formats.tables import is_number

Cell = str | int | float | None
# LibreOffice cuts at all three of these delimiters, unless it is told not to.
_NEEDS_QUOTES = re.compile('[\t,;"\n]')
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
    "†": r"\dag{}",
    '"': "{\\ttfamily\\char34}",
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
    # Likewise the cells that a dagger follows, except in CSV.
    daggered: frozenset[tuple[str, str]] = frozenset()


class Percent(float):
    """Shown with one decimal, where other scores have three."""


def as_csv(table: Table, delimiter: str = ",") -> str:
    def cell(value: Cell) -> str:
        if isinstance(value, str):
            value = printable(guarded(value))
            return _quoted(value) if _NEEDS_QUOTES.search(value) else value
        return "" if value is None else str(round(value, 3) if isinstance(value, Percent) else value)

    rows: list[Sequence[Cell]] = [table.header, *table.rows]
    return "".join(delimiter.join(map(cell, row)) + "\n" for row in rows)


def _quoted(cell: str) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="").writerow([cell])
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
            if (cells[0], heading) in table.daggered:
                texts[at] += _LATEX["†"]
        return " & ".join(texts) + " \\\\\n"

    columns = "".join("r" if is_right else "l" for is_right in numeric_columns(table))
    body = f"\\hline\n{line(table.header)}\\hline\n{''.join(map(line, table.rows))}\\hline\n"
    tabular = f"\\begin{{tabular}}{{{columns}}}\n{body}\\end{{tabular}}\n"
    return _OTHER_SCRIPTS + tabular if "\\wordkilnchar" in body else tabular


def _latex_character(char: str) -> str:
    if char.isascii() or char in _PLAIN_TEX or char in _LATEX:
        return _LATEX.get(char, char)
    letter, *accents = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and len(accents) == 1 and accents[0] in _TEX_ACCENTS and ord(char) < _LATIN_END:
        return char
    return f"\\wordkilnchar{{{ord(char):04X}}}{{{char}}}"


def numeric_columns(table: Table) -> list[bool]:
    def is_numeric(cell: Cell) -> bool:
        return not isinstance(cell, str) or is_number(cell.removeprefix("< ").removeprefix("> "))

    return [all(map(is_numeric, column)) for column in zip(*table.rows, strict=True)]


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return f"{cell:.1f}" if isinstance(cell, Percent) else f"{cell:.3f}"
    return printable(str(cell))
