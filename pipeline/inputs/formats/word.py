"""Word's documents (DOCX): the paragraphs of the body, as they stand once tracked changes are accepted."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator

import docx
from docx.oxml.ns import qn
from lxml import etree

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from .extracted import Unreadable, cut_extracted, whole_file
from .office import open_package

_PARAGRAPH, _RUN, _TEXT = qn("w:p"), qn("w:r"), qn("w:t")
_CHARACTERS = {qn("w:noBreakHyphen"): "-"} | {qn(f"w:{name}"): " " for name in ("tab", "ptab", "br", "cr")}
# Deleted text, the readings over Chinese characters, and the copy of a text box that is for older programs.
_UNSEEN = (
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:rt"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_HIDDEN_MARK, _STYLE = f"{qn('w:rPr')}/{qn('w:vanish')}", f"{qn('w:pPr')}/{qn('w:pStyle')}"
# Word keeps these names in English, whatever its language.
_CONTENTS_STYLE = re.compile(r"(toc|index|contents) \d+|table of figures", re.IGNORECASE)
# A part that is not XML gives a SyntaxError, and one that is missing a KeyError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, KeyError, ValueError, AttributeError)


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    counts = Counter[str]()
    return cut_extracted(file, format_name, _records(file, counts), counts)


def _records(file: CorpusFile, counts: Counter[str]) -> Iterator[Record]:
    with open_package(file) as source:
        try:
            document = docx.Document(source)
            body = document.element.body
            contents = {
                style.style_id for style in document.styles if _CONTENTS_STYLE.fullmatch(style.name or "")
            }
        except _DAMAGE as error:
            raise Unreadable("a DOCX that is damaged, Strict or has a password (save it again)") from error
    etree.strip_elements(body, *_UNSEEN)
    paragraphs = []
    # python-docx's own list lacks those in tables, text boxes and content controls.
    for paragraph in body.iter(_PARAGRAPH):
        style = paragraph.find(_STYLE)
        if style is not None and style.get(qn("w:val")) in contents:
            counts["dropped.lines.table of contents"] += 1
        else:
            paragraphs.append("".join(_pieces(paragraph)))
    yield whole_file(paragraphs)


def _pieces(paragraph: etree._Element) -> Iterator[str]:
    for run in paragraph.iter(_RUN):
        # A text box inside it has paragraphs of its own.
        if next(run.iterancestors(_PARAGRAPH)) is paragraph and not _is_hidden(run):
            for piece in run:
                text = (piece.text or "") if piece.tag == _TEXT else _CHARACTERS.get(piece.tag, "")
                yield text.replace("\n", " ")


def _is_hidden(run: etree._Element) -> bool:
    mark = run.find(_HIDDEN_MARK)
    return mark is not None and mark.get(qn("w:val")) not in ("0", "false", "off")
