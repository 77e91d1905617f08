"""Finds a PDF's running headers, footers and page numbers, by their places and by how they recur."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from .lines import Line
from .paragraphs import SENTENCE_END, Typography

_MOST_ROWS = 3
# A margin is parted from the text by more than this many of the text's line spacings.
_LEAST_GAP = 1.3
_SAME_HEIGHT_POINTS = 3
_NUMBER = re.compile(r"\d{1,6}")
_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
# `7`, `- 7 -`, `vii`, `Page 7 of 12` or `7/12`.
_PAGE_NUMBER = re.compile(
    r"\W*(?i:(?:page|p\.|p[áa]gina|seite) ?)?(?:\d{1,5}|[ivx]{1,6})(?: ?(?:/|of|de|von|sur) ?\d{1,5})?[^\w.]*"
)


def without_margins(pages: list[list[Line]], typography: Typography) -> list[list[Line]]:
    outer = [_outer_lines(page, typography) for page in pages]
    places: dict[Hashable, list[tuple[int, float]]] = defaultdict(list)
    for number, lines in enumerate(outer):
        for line in lines:
            for mark in _marks(line.text, number):
                places[mark].append((number, line.baseline))

    def recurs(line: Line, page: int) -> bool:
        return any(
            other != page and abs(baseline - line.baseline) < _SAME_HEIGHT_POINTS
            for mark in _marks(line.text, page)
            for other, baseline in places[mark]
        )

    kept = []
    for number, (page, lines) in enumerate(zip(pages, outer, strict=True)):
        running = {line for line in lines if recurs(line, number) or _PAGE_NUMBER.fullmatch(line.text)}
        # Small print below a page's number, such as the journal's name on an article's first page.
        floor = max((line.baseline for line in running if _is_low(line, page)), default=-math.inf)
        running.update(line for line in page if line.baseline < floor and line.size < typography.size)
        kept.append([line for line in page if line not in running])
    return kept


def _is_low(line: Line, page: list[Line]) -> bool:
    below = sum(other.baseline < line.baseline - _SAME_HEIGHT_POINTS for other in page)
    return below <= _MOST_ROWS < len(page) - below - _MOST_ROWS


def _outer_lines(page: list[Line], typography: Typography) -> set[Line]:
    """The few top and bottom rows that a gap parts from the rest, and a number at either end."""
    found: set[Line] = set()
    from_top = sorted(page, key=lambda line: -line.baseline)
    for lines in (from_top, from_top[::-1]):
        rows = 0
        for at in range(1, len(lines)):
            step = abs(lines[at].baseline - lines[at - 1].baseline)
            rows += step > _SAME_HEIGHT_POINTS
            if rows > _MOST_ROWS:
                break
            if step > _LEAST_GAP * typography.spacing:
                found.update(lines[:at])
                # Further in, only small print is still the margin's.
                if lines[at].size >= typography.size:
                    break
        found.update(line for line in lines[:1] if _PAGE_NUMBER.fullmatch(line.text))
    return found


def _marks(text: str, page: int) -> Iterator[Hashable]:
    """What a running line has in common with the one on another page."""
    yield text
    if SENTENCE_END.search(text):
        return
    # The same words around a number that rises with the pages.
    for number in _NUMBER.finditer(text):
        yield text[: number.start()], int(number[0]) - page, text[number.end() :]
    # Such a number beside any words, as where the header names the section.
    for number in _OUTER_NUMBER.finditer(text):
        yield int(number[0]) - page
