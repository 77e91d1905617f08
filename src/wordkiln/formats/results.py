"""What an analysis returns: rows that show as a table, and go to a file or a DataFrame."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, overload

from rich.cells import cell_len

from wordkiln.errors import ResourceError, SettingsError, encodable, printable
from wordkiln.formats.notebook import html_notes, html_table
from wordkiln.formats.outputs import check_output, is_stream, open_output
from wordkiln.formats.result_tables import Table, as_csv, as_latex, as_markdown

_SUFFIXES = (".csv", ".tsv", ".json", ".md", ".tex")
_SHOWN_ROWS = 30


class Row(dict[str, Any]):
    """Its keys are also its attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"The row has no {name!r}. It has: {', '.join(self)}.")
        return self[name]


class Results(Sequence[Row]):
    """A table of results, as a sequence of rows.

    Attributes:
        summary: What was found, in a line.
        notes: What else a reader must know, such as that the table is cut.
        columns: The keys of each row.
    """

    def __init__(
        self, summary: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], notes: Sequence[str] = ()
    ) -> None:
        """The `rows` are not drawn until they are needed."""
        self.summary, self.columns, self.notes, self._undrawn = summary, list(columns), list(notes), rows

    @cached_property
    def _rows(self) -> list[Sequence[Any]]:
        return list(self._undrawn)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, at: int) -> Row: ...
    @overload
    def __getitem__(self, at: slice) -> list[Row]: ...
    def __getitem__(self, at: int | slice) -> Row | list[Row]:
        if isinstance(at, slice):
            return [self[number] for number in range(len(self))[at]]
        return Row(zip(self.columns, self._rows[at], strict=True))

    def to_pandas(self) -> Any:
        """The rows as a pandas DataFrame."""
        try:
            import pandas
        except ImportError:
            raise ResourceError("A DataFrame needs pandas. Install it with `pip install pandas`.") from None
        return pandas.DataFrame(self._rows, columns=self.columns)

    def to_json(self) -> str:
        """A list with a row a line."""
        return "[" + ",".join(f"\n{json.dumps(row, ensure_ascii=False)}" for row in self) + "\n]\n"

    def save(self, path: str | Path, *, force: bool = False, inputs: Sequence[str | Path] = ()) -> None:
        """Write the rows as CSV, TSV, JSON, Markdown or LaTeX, by the file's suffix."""
        suffix = check_table_output(path, force=force, inputs=inputs)
        table = Table(self.columns, list(map(list, self._rows)))
        if suffix == ".json":
            text = self.to_json()
        elif suffix in (".md", ".tex"):
            text = as_markdown(table) if suffix == ".md" else as_latex(table)
        else:
            # Without the byte order mark, Excel would garble accents.
            text = "\ufeff" * (not is_stream(path)) + as_csv(table, "\t" if suffix == ".tsv" else ",")
        with open_output(path, force=force, inputs=inputs) as file:
            file.write(encodable(text).encode())

    def shown(self, most: int | None = None) -> Table:
        """The first rows, with only the columns that suit a screen."""
        return Table(self.columns, list(map(list, self._rows[:most])))

    def text(self, width: int, most: int | None = None) -> str:
        """The table for a terminal of this width."""
        header, rows, *_ = self.shown(most)
        is_number = [not any(isinstance(row[at], str) for row in rows) for at in range(len(header))]
        return (
            aligned([header, *([shown_cell(value) for value in row] for row in rows)], is_number)
            if rows
            else ""
        )

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.summary, self.text(120, _SHOWN_ROWS), *self._notes_on_screen()]))

    def _repr_html_(self) -> str:
        header, rows, *_ = self.shown(_SHOWN_ROWS)
        cells = ([shown_cell(value) for value in row] for row in rows)
        return html_table(self.summary, header, cells) + html_notes(self._notes_on_screen())

    def _notes_on_screen(self) -> list[str]:
        cut = [f"Only {_SHOWN_ROWS} of its {len(self):,} rows are shown."] if len(self) > _SHOWN_ROWS else []
        return cut + self.notes


def check_table_output(path: str | Path, *, force: bool, inputs: Sequence[str | Path] = ()) -> str:
    """Raise unless a table may be written there. Returns the suffix that says its format."""
    suffixes = [suffix.lower() for suffix in Path(path).suffixes[-2:] if suffix.lower() in _SUFFIXES]
    if not suffixes and not is_stream(path):
        raise SettingsError(f"{path}: its name must say the table's format: {', '.join(_SUFFIXES)}.")
    check_output(path, force=force, inputs=inputs)
    return suffixes[-1] if suffixes else ".csv"


def aligned(rows: Iterable[Sequence[str]], is_right: Sequence[bool]) -> str:
    """Columns of text, never wrapped or cut, so that they can be piped."""
    lines = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, to_right: bool) -> str:
        gap = " " * (width - cell_len(cell))
        return gap + cell if to_right else cell + gap

    return "\n".join("  ".join(map(padded, line, widths, is_right)).rstrip() for line in lines)


def shown_cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "no"}[value]
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:,.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def shortened(text: str, width: int) -> str:
    """Cut to a width on the screen, between words if it has several."""
    if cell_len(text) <= width:
        return text
    while cell_len(text := text[: width - 1]) >= width:
        text = text[:-1]
    return (text.rpartition(" ")[0] or text) + "…"
