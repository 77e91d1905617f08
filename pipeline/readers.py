"""Turns a block of any raw format into documents."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from wordkiln.errors import InputError
from wordkiln.pipeline.blocks import Block, Format
from wordkiln.pipeline.wikitext import Namespaces, wikitext_to_text

_DOC_OPENING = re.compile(r"^<doc [^\n]*>[ \t]*$\n?", re.MULTILINE)
_DOC_TITLE = re.compile(r'title="(.*)">')
_DOC_CLOSING = re.compile(r"^</doc>[ \t]*$", re.MULTILINE)
# WikiExtractor's stand-ins for maths and code, and the switches that it leaves in.
_EXTRACTOR_LEFTOVERS = re.compile(r"formula_\d+|codice_\d+|__[A-Z]+__")
_SOFT_BREAK = re.compile(r"(?<=\S)[ \t]*\n(?=[ \t]*\S)")


class Document(NamedTuple):
    title: str
    # One paragraph a line.
    text: str


def read_documents(block: Block, text_field: str, tally: Counter[str]) -> Iterator[Document]:
    if block.format is Format.DUMP:
        return _read_dump(block, tally)
    if block.format is Format.WIKIEXTRACTOR:
        return _read_wikiextractor(block, tally)
    if block.format is Format.JSON_LINES:
        return _read_json_lines(block, text_field, tally)
    tally["documents"] += block.first_line == 1
    text = _SOFT_BREAK.sub(" ", block.text) if block.format is Format.WRAPPED else block.text
    return iter([Document(block.path.name, text)])


def _read_dump(block: Block, tally: Counter[str]) -> Iterator[Document]:
    first, last = block.text.find("<page>"), block.text.rfind("</page>")
    if not 0 <= first < last:
        return
    try:
        # Pages alone are parsed, without the prologue, so a file cannot define entities.
        pages = ElementTree.fromstring(f"<pages>{block.text[first:last]}</page></pages>")
    except ElementTree.ParseError as error:
        line = block.first_line + block.text.count("\n", 0, first) + error.position[0] - 1
        reason = str(error).partition(":")[0]
        raise InputError(f"{block.path}, line {line}: broken XML ({reason}). Download it again.") from error
    namespaces = Namespaces.of(block.header)
    for page in pages:
        tally["documents"] += 1
        title = page.findtext("title", "")
        markup = page.findtext("revision[last()]/text", "")
        if page.findtext("ns", "0").strip() != "0":
            tally["dropped.documents.not an article"] += 1
        elif page.find("redirect") is not None or markup.lstrip()[:9].upper() == "#REDIRECT":
            tally["dropped.documents.redirect"] += 1
        else:
            yield from _unless_empty(title, wikitext_to_text(markup, namespaces, tally), tally)


def _read_wikiextractor(block: Block, tally: Counter[str]) -> Iterator[Document]:
    # Not XML: titles hold raw quotes and ampersands.
    continued, *bodies = _DOC_OPENING.split(_DOC_CLOSING.sub("", block.text))
    if continued.strip():
        yield Document(block.path.name, _without_leftovers(continued, tally))
    for opening, body in zip(_DOC_OPENING.findall(block.text), bodies, strict=True):
        tally["documents"] += 1
        title = _DOC_TITLE.search(opening)
        yield from _extracted_article(title[1] if title else block.path.name, body, tally)


def _read_json_lines(block: Block, field: str, tally: Counter[str]) -> Iterator[Document]:
    for number, line in enumerate(block.text.split("\n"), block.first_line):
        if not line.strip():
            continue
        where = f"{block.path}, line {number}"
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{where}: not valid JSON. JSON Lines has one whole object a line.") from error
        if not isinstance(record, dict) or field not in record:
            fields = ", ".join(record) if isinstance(record, dict) else "none"
            raise InputError(f"{where}: no field {field!r} (its fields: {fields}). Choose with --text-field.")
        text = record[field]
        if not isinstance(text, str | None):
            raise InputError(f"{where}: the field {field!r} is not a string. Choose with --text-field.")
        tally["documents"] += 1
        if {"id", "url", "title"} <= record.keys():
            yield from _extracted_article(str(record["title"]), text or "", tally)
        else:
            yield from _unless_empty(str(record.get("title") or block.path.name), text or "", tally)


def _extracted_article(title: str, text: str, tally: Counter[str]) -> Iterator[Document]:
    title = html.unescape(title)
    first_line, _, rest = text.lstrip().partition("\n")
    if html.unescape(first_line.strip()) == title:
        tally["dropped.lines.heading"] += 1
        text = rest
    return _unless_empty(title, _without_leftovers(text, tally), tally)


def _without_leftovers(text: str, tally: Counter[str]) -> str:
    text, leftovers = _EXTRACTOR_LEFTOVERS.subn("", text)
    tally["dropped.spans.placeholder"] += leftovers
    return text


def _unless_empty(title: str, text: str, tally: Counter[str]) -> Iterator[Document]:
    if text.strip():
        yield Document(title, text)
    else:
        tally["dropped.documents.empty"] += 1
