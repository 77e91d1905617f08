"""HTML pages, as a browser lays them out: blocks are paragraphs, and the source's line breaks are spaces."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from lxml import etree

from wordkiln.errors import InputError

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records

_OPENING = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--(?>.*?-->)\s*+)*<(?:!doctype\s+html|html[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_HIDDEN_NAMES = "script style template noscript noframes iframe svg math nav select textarea button rt rp"
_BLOCK_NAMES = (
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr html legend li main nav ol p pre section summary "
    "table td th tr ul"
)
_HIDDEN, _BLOCKS = frozenset(_HIDDEN_NAMES.split()), frozenset(_BLOCK_NAMES.split())
# The parser searches the open tags for each one that closes.
MAX_DEPTH = 10_000
_READ_CHARACTERS = 1 << 16
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")


def recognize(file: CorpusFile) -> bool:
    if file.reading.has_first_rules:
        return False
    is_named = file.has_suffix(".html", ".htm", ".xhtml") and file.head.lstrip().startswith("<")
    return is_named or bool(_OPENING.match(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    return cut_records(file, format_name, _records(file))


def _records(file: CorpusFile) -> Iterator[Record]:
    with file.open() as stream:
        yield from page_records(stream, file.path)


def page_records(stream: TextIO, path: Path) -> Iterator[Record]:
    """The page's one record, in parts as the parser finishes its paragraphs."""
    page = _Page()
    parser = etree.HTMLParser(target=page, huge_tree=True, encoding="utf-8")
    has_begun = False
    while source := stream.read(_READ_CHARACTERS):
        parser.feed(source.encode())
        if page.depth > MAX_DEPTH:
            raise InputError(f"{path}: its tags nest over {MAX_DEPTH:,} deep. Give --format text.")
        if page.paragraphs:
            yield page.take(is_continuation=has_begun)
            has_begun = True
    # lxml will not close a parser that has had nothing.
    parser.feed(b" ")
    parser.close()
    if page.paragraphs or not has_begun:
        yield page.take(is_continuation=has_begun)


class _Page:
    """Takes lxml's events, so that no tree is built."""

    def __init__(self) -> None:
        self.title = ""
        self.paragraphs: list[str] = []
        self._parts: list[str] = []
        self._open: list[str] = []
        self._hidden_from: int | None = None
        self._follows_break = self._has_title = False

    @property
    def depth(self) -> int:
        return len(self._open)

    def take(self, is_continuation: bool) -> Record:
        text, self.paragraphs = "\n".join(self.paragraphs), []
        return Record(None, self.title, text, is_extracted=False, is_continuation=is_continuation)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        is_hidden = tag in _HIDDEN or tag == "title" or "hidden" in attributes
        if self._hidden_from is None and is_hidden:
            self._hidden_from = len(self._open)
        self._open.append(tag)
        if tag in _BLOCKS or (tag == "br" and self._follows_break):
            self._end_paragraph()
        elif tag == "br":
            self._parts.append(" ")
            self._follows_break = True

    def end(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_paragraph(is_preformatted=tag == "pre")
        self._has_title |= tag == "title" and bool(self.title)
        self._open.pop()
        if self._hidden_from == len(self._open):
            self._hidden_from = None

    def data(self, text: str) -> None:
        if self._hidden_from is None:
            self._parts.append(text)
            self._follows_break &= text.isspace()
        elif self._open[self._hidden_from] == "title" and not self._has_title:
            self.title += text

    def close(self) -> None:
        self._end_paragraph()

    def _end_paragraph(self, is_preformatted: bool = False) -> None:
        text, self._parts = "".join(self._parts), []
        for paragraph in _BLANK_LINE.split(text) if is_preformatted else [text]:
            if words := paragraph.split():
                self.paragraphs.append(" ".join(words))
