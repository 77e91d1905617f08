"""A PDF page's lines of text with their places, in the order in which the page draws them."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import median_low
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

# PDFium puts this in place of a hyphen and the line break after it.
_BREAK_AT_HYPHEN = "\ufffe"
_LINE = re.compile(rf"[^\s{_BREAK_AT_HYPHEN}][^\r\n{_BREAK_AT_HYPHEN}]*+{_BREAK_AT_HYPHEN}?")
# Where a footnote's number may stand: after a word or a mark, or before the note itself.
_NOTE_NUMBER = re.compile(r"(?:(?<=[^\W\d]{3})|(?<=[.,;:)”’]))\d{1,3}(?![^\s.,;:)])|^\d{1,3}(?= ?[^\W\d])")
_OUTSIDE_UCS_2 = re.compile("[\U00010000-\U0010ffff]")
# As shares of the font's size.
_RAISED, _SAME_ROW, _LETTER_WIDTH = 0.2, 0.6, 0.5


class Line(NamedTuple):
    """Its measures are in points, along and across the direction of its writing."""

    text: str
    left: float
    right: float
    # Greater is higher on the page.
    baseline: float
    size: float
    degrees: int = 0

    @property
    def width(self) -> float:
        return self.right - self.left


class _Letter(NamedTuple):
    along: float
    across: float
    size: float
    degrees: int


def page_lines(page: Any) -> list[Line]:
    """Without what runs in another direction than most of the page, as a stamp or a watermark does."""
    lines = list(_rows(_fragments(page.get_textpage())))
    directions = Counter[int]()
    for line in lines:
        directions[line.degrees] += len(line.text)
    return [line for line in lines if line.degrees == max(directions, key=directions.__getitem__)]


def _fragments(text_page: Any) -> Iterator[Line]:
    text = text_page.get_text_range(errors="replace")
    shift = 0
    for found in _LINE.finditer(text):
        yield _line(text_page, found[0].rstrip(), found.start() + shift)
        # PDFium counts in units of UTF-16.
        shift += len(_OUTSIDE_UCS_2.findall(found[0]))


def _line(text_page: Any, text: str, start: int) -> Line:
    def letter(at: int) -> _Letter:
        return _letter(text_page, start + at + len(_OUTSIDE_UCS_2.findall(text, 0, at)))

    # The spaces that PDFium adds have no size.
    inked = [at for at, character in enumerate(text) if character != " "]
    inner = [letter(inked[len(inked) * quarter // 4]) for quarter in (1, 2, 3)]
    size, baseline = median_low(each.size for each in inner), median_low(each.across for each in inner)
    left, right = sorted([letter(0).along, letter(len(text) - 1).along])

    def unless_raised(number: re.Match[str]) -> str:
        return "" if letter(number.start()).across > baseline + _RAISED * size else number[0]

    plain = _NOTE_NUMBER.sub(unless_raised, text).replace(_BREAK_AT_HYPHEN, "-").strip()
    return Line(plain or text, left, right + _LETTER_WIDTH * size, baseline, size, inner[1].degrees)


def _letter(text_page: Any, text_index: int) -> _Letter:
    index = pdfium.FPDFText_GetCharIndexFromTextIndex(text_page, text_index)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX(a=1, d=1)
    pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
    pdfium.FPDFText_GetMatrix(text_page, index, matrix)
    angle = math.atan2(matrix.b, matrix.a)
    size = abs(pdfium.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    return _Letter(
        along=x.value * math.cos(angle) + y.value * math.sin(angle),
        across=y.value * math.cos(angle) - x.value * math.sin(angle),
        size=round(size, 1),
        # The lines of a scan's text layer slant a little.
        degrees=round(math.degrees(angle) / 30) * 30,
    )


def _rows(fragments: Iterable[Line]) -> Iterator[Line]:
    """PDFium also breaks a line at a superscript."""
    row: Line | None = None
    for fragment in fragments:
        if row and _is_beside(row, fragment):
            is_note_number = fragment.text.isdigit() and fragment.baseline > row.baseline + _RAISED * row.size
            space = "" if fragment.text[0] in ".,;:)" else " "
            text = row.text if is_note_number else row.text + space + fragment.text
            longer = max(row, fragment, key=lambda line: len(line.text))
            row = longer._replace(text=text, left=row.left, right=fragment.right)
        else:
            if row:
                yield row
            row = fragment
    if row:
        yield row


def _is_beside(row: Line, fragment: Line) -> bool:
    size = max(row.size, fragment.size)
    is_level = abs(row.baseline - fragment.baseline) < _SAME_ROW * size
    return is_level and abs(fragment.left - row.right) < 2 * size
