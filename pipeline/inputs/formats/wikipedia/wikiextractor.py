"""WikiExtractor's output: articles between `<doc>` lines."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from wordkiln.settings import Reading

from ....tally import Tally
from ...blocks import Block, Document, unless_empty
from ...corpus_file import CorpusFile
from ...cutting import PROSE_BOUNDARIES, cut_text
from ...fields import label_of_attributes
from .wiki_markup import remove_stray_markup

# Both tags start a line. A pattern that begins with "<" is found ten times as fast as one with "^".
_DOC_OPENING = re.compile(r"<(?<![^\n]<)doc [^\n]*>[ \t]*$\n?", re.MULTILINE)
# A value ends only where the next attribute begins or the tag ends.
_DOC_ATTRIBUTE = re.compile(r' ([\w-]++)="(.*?)(?:"(?= [\w-]++="|\s*+>\s*+$)|$)')
_DOC_CLOSING = re.compile(r"<(?<![^\n]<)/doc>[ \t]*$", re.MULTILINE)


def recognize(file: CorpusFile) -> bool:
    return file.head.lstrip().startswith("<doc ")


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    """A block that begins inside an article has that article's `<doc>` line as its header."""
    opening, documents = "", 0
    for block in cut_text(file, format_name, ["\n</doc>\n", *PROSE_BOUNDARIES]):
        yield replace(block, header=opening, rows_before=documents)
        openings = _DOC_OPENING.findall(block.text_to_search("<doc "))
        opening, documents = openings[-1] if openings else opening, documents + len(openings)


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    # Not XML: titles hold raw quotes and ampersands.
    continued, *bodies = _DOC_OPENING.split(_DOC_CLOSING.sub("", block.text))
    if continued.strip():
        attributes = _attributes(block.header)
        title = html.unescape(attributes.get("title", block.path.name))
        rest = Document(title, remove_stray_markup(continued, tally), has_holes=True)
        yield _labelled(rest, attributes, max(block.rows_before, 1), block, reading)
    articles = zip(map(_attributes, _DOC_OPENING.findall(block.text)), bodies, strict=True)
    for number, (attributes, body) in enumerate(articles, block.rows_before + 1):
        tally["documents"] += 1
        article = extracted_article(attributes.get("title", block.path.name), body, tally)
        yield from unless_empty(_labelled(article, attributes, number, block, reading), tally)


def _attributes(opening: str) -> dict[str, str]:
    return dict(_DOC_ATTRIBUTE.findall(opening))


def _labelled(
    document: Document, attributes: dict[str, str], number: int, block: Block, reading: Reading
) -> Document:
    values = {name: html.unescape(value) for name, value in attributes.items()}
    label = label_of_attributes(
        values, values.get("id") or number, reading, f"{block.path}, document {number}"
    )
    return document._replace(id=label.id, fields=label.fields)


def extracted_article(title: str, text: str, tally: Tally) -> Document:
    """Without its repeated title, and the markup that WikiExtractor leaves in."""
    title = html.unescape(title)
    first_line, _, rest = text.lstrip().partition("\n")
    if html.unescape(first_line.strip()) == title:
        tally["dropped.lines.heading"] += 1
        text = rest
    return Document(title, remove_stray_markup(text, tally), has_holes=True)
