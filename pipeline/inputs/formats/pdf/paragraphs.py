"""Joins a PDF's lines into paragraphs, which go on across columns and pages, past notes and captions."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from .lines import Line

SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»)\]]*$")
_BULLET = re.compile(r"[•◦▪‣●■∙\ue000-\uf8ff]\s*")
_CAPTION = re.compile(r"(?i:fig(?:\.|ure|ura)|tab(?:le|ela|la|elle|leau)|abbildung) ?[\dA-Z][\d.]*[:.] ")
_MARK_AFTER_WORD = re.compile(r"[^\W\d]{3}\)?[.,](?: |$)|[。，]")
_SAME_SIZE = 0.06
# A step between lines that is this many times the usual one parts two blocks.
_WIDEST_STEP = 1.25
# A ragged margin leaves up to this share of a line empty, beyond the room for the next word.
_RAGGED = 0.1
# A block this narrow, as a share of the text's width, is a heading or a cell unless it has several lines.
_NARROW, _SEVERAL_LINES = 0.7, 4


class Typography(NamedTuple):
    """Of a document's main text, in points."""

    size: float
    spacing: float
    width: float

    @classmethod
    def of(cls, pages: list[list[Line]]) -> Self:
        sizes = Counter[float]()
        for page in pages:
            for line in page:
                sizes[line.size] += len(line.text)
        size = max(sizes, key=sizes.__getitem__, default=0) or 1
        steps = Counter(
            round(above.baseline - below.baseline)
            for page in pages
            for above, below in pairwise(page)
            if above.size == below.size == size and size / 2 < above.baseline - below.baseline < 3 * size
        )
        widths = sorted(line.width for page in pages for line in page if line.size == size) or [0]
        return cls(size, max(steps, key=steps.__getitem__, default=1.2 * size), widths[len(widths) * 2 // 3])


@dataclass
class _Paragraph:
    lines: list[Line]
    page: int
    # Where its column ends.
    margin: float

    def is_continued_by(self, line: Line) -> bool:
        last = self.lines[-1]
        if _BULLET.match(line.text):
            return False
        return last.text.endswith((",", "-")) or line.text[0].islower() or self.is_full(line)

    def is_full(self, line: Line) -> bool:
        """Whether its last line had no room for the first word of this one."""
        last = self.lines[-1]
        word = line.width * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
        return last.right + word > self.margin - _RAGGED * (self.margin - last.left)


def paragraphs_of(pages: list[list[Line]], typography: Typography) -> list[list[str]]:
    """The lines of each, in the order in which they begin."""
    paragraphs: list[_Paragraph] = []
    # Those that stopped in the middle of a sentence, on this page or the two before it.
    unfinished: list[_Paragraph] = []
    for number, page in enumerate(pages):
        unfinished = [each for each in unfinished if number - each.page <= 2]
        for block in _blocks(page, typography):
            first, *others = _block_paragraphs(block, number, typography)
            if earlier := _interrupted(unfinished, first, paragraphs[-1:], typography):
                earlier.lines += first.lines
                earlier.page, earlier.margin = number, first.margin
                first = earlier
            else:
                paragraphs.append(first)
            paragraphs += others
            if _CAPTION.match(block[0].text):
                continue
            # Running text of the same size ends the wait. A table does not.
            if earlier or _is_prose(block):
                unfinished = [each for each in unfinished if not _is_same_size(each.lines[-1], block[0])]
            if not SENTENCE_END.search(block[-1].text):
                unfinished.append(others[-1] if others else first)
    return [[_BULLET.sub("", line.text) for line in each.lines] for each in paragraphs]


def _interrupted(
    unfinished: list[_Paragraph], new: _Paragraph, latest: list[_Paragraph], typography: Typography
) -> _Paragraph | None:
    """The paragraph that `new` is the rest of."""
    line = new.lines[0]
    if _BULLET.match(line.text) or _CAPTION.match(line.text):
        return None
    alike = [each for each in unfinished if _is_same_size(each.lines[-1], line)]
    is_lower_case = line.text[0].islower()
    if _is_prose(new.lines) or SENTENCE_END.search(new.lines[-1].text):
        prose_last = sorted(alike, key=lambda each: _is_prose(each.lines))
        is_main_text = abs(line.size - typography.size) <= _SAME_SIZE * typography.size
        for each in reversed(prose_last):
            is_elsewhere = each.page != new.page or line.baseline > each.lines[-1].baseline
            if each.is_full(line) and (is_lower_case or (is_elsewhere and is_main_text)):
                return each
    # A short line may be a heading, but that is followed by a capital.
    if alike and is_lower_case and (alike[-1].page != new.page or alike[-1:] == latest):
        return alike[-1]
    return None


def _is_prose(lines: list[Line]) -> bool:
    return len(lines) > 1 and any(_MARK_AFTER_WORD.search(line.text) for line in lines)


def _blocks(page: list[Line], typography: Typography) -> Iterator[list[Line]]:
    """Runs of lines of one size, each right below the one before."""
    block: list[Line] = []
    for line in page:
        if block and not _is_right_below(block[-1], line, typography):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _block_paragraphs(block: list[Line], page: int, typography: Typography) -> list[_Paragraph]:
    left, margin = min(line.left for line in block), max(line.right for line in block)
    if len(block) < _SEVERAL_LINES and margin - left < _NARROW * typography.width:
        margin = left + typography.width
    paragraphs = [_Paragraph(block[:1], page, margin)]
    for line in block[1:]:
        if paragraphs[-1].is_continued_by(line):
            paragraphs[-1].lines.append(line)
        else:
            paragraphs.append(_Paragraph([line], page, margin))
    return paragraphs


def _is_right_below(above: Line, line: Line, typography: Typography) -> bool:
    spacing = typography.spacing * max(above.size, line.size) / typography.size
    is_near = 0 < above.baseline - line.baseline < _WIDEST_STEP * spacing
    # A formula or a word in small capitals can make a line seem smaller.
    is_as_wide = abs(above.width - line.width) < line.size
    goes_on = (line.text[0].islower() or is_as_wide) and not SENTENCE_END.search(above.text)
    return is_near and (goes_on or _is_same_size(above, line)) and line.left < above.right


def _is_same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) <= _SAME_SIZE * one.size
