"""The HTML in which a notebook shows an object. All text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

from wordkiln.errors import printable


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [_row("th", header)] if header else []
    lines += [_row("td", row) for row in rows]
    return _block(f"<b>{_text(caption)}</b><table>{''.join(lines)}</table>")


def html_notes(notes: Iterable[str]) -> str:
    return "".join(_block(_text(note)) for note in notes)


def _block(content: str) -> str:
    # These classes keep a notebook from reading two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{_text(c)}</{tag}>' for c in cells) + "</tr>"


def _text(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else escape(printable(str(value)))
