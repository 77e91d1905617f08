"""Vertical corpora, as WaCky and the Corpus Workbench have them: a token a line, between lines of tags."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.settings import Reading

from ...tally import Tally
from ..blocks import Block, Document
from ..corpus_file import CorpusFile
from ..cutting import cut_text
from ..fields import label_of_attributes
from ..treebank import NO_SPACE, Sentence, one_tree
from . import visl
from .vertical_columns import Columns, column_names, find_columns, first_columns, is_number, with_roots

_TAG = re.compile(r"</?([\w:.-]+)(?:\s[^\t]*)?/?>|<[?!][^\t]*>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
_DOCUMENT_TAG = re.compile(r"^[ ]*<(text|doc)(?:\s[^\t\n]*)?>[ \t]*$", re.MULTILINE)
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_SENTENCE_TAGS = {"s", "sentence"}
# Any other tag, such as a name's, lies within a sentence.
_BLOCK_TAGS = {*_SENTENCE_TAGS, "p", "paragraph", "head", "text", "doc"}
_SENTENCE_END = re.compile(r"</s(?:entence)?>[ \t]*\n")
_GLUE = "g"
_SUFFIXES = (".vert", ".vrt")


class _Header(NamedTuple):
    """What a block needs from the text before it."""

    columns: Columns
    has_sentence_tags: bool
    document_tag: str
    # The tag that opened the document in which the block begins.
    opening: str = ""

    @classmethod
    def of(cls, text: str, has_first_readers: bool = False) -> "_Header":
        has_sentence_tags = bool(_SENTENCE_END.search(text + "\n"))
        spans = [span.rows for span in _spans(text, 1, "", has_sentence_tags)]
        document = _DOCUMENT_TAG.search(text)
        # A sample's last sentence may be cut short.
        sample = spans[:-1] or spans
        columns = first_columns(sample) if has_first_readers else find_columns(sample, column_names(text))
        return cls(columns, has_sentence_tags, document[1] if document else "")

    @classmethod
    def of_file(cls, file: CorpusFile) -> "_Header":
        return cls.of("\n".join(file.head_lines), file.reading.has_first_readers)

    @classmethod
    def load(cls, block: Block) -> "_Header":
        if not block.header:
            return cls.of(block.text)
        columns, *rest = json.loads(block.header)
        return cls(Columns(*columns), *rest)


@dataclass
class _Span:
    """The tokens between two boundaries: a sentence, where the corpus marks those."""

    line: int
    # How many documents the block has opened so far, and the latest one's tag.
    documents: int
    opening: str
    rows: list[list[str]] = field(default_factory=list)
    # The places of the tokens that no space follows.
    glued: set[int] = field(default_factory=set)

    def forms(self, columns: Columns) -> list[str]:
        return [_unescaped(row[min(columns.form, len(row) - 1)]) for row in self.rows]

    def text(self, columns: Columns) -> str:
        spaced = (form if at in self.glued else form + " " for at, form in enumerate(self.forms(columns)))
        return "".join(spaced).strip()


@dataclass
class SentenceInDocument(Sentence):
    # The document's number in its file.
    number: int = 1
    attributes: dict[str, str] = field(default_factory=dict)


def recognize_words(file: CorpusFile) -> bool:
    if "<" not in file.head and not file.has_suffix(*_SUFFIXES):
        return False
    lines = [line.strip() for line in file.head_lines if line.strip()]
    tags = {tag[1] for line in lines if (tag := _TAG.fullmatch(line))}
    rows = [line for line in lines if not _TAG.fullmatch(line)]
    is_marked = file.has_suffix(*_SUFFIXES) or bool(tags & _SENTENCE_TAGS)
    if not rows or not (is_marked or tags & _BLOCK_TAGS) or visl.recognize(file):
        return False
    # A word alone on its line may be a heading, unless the file says that it is vertical.
    tokens = sum(" " not in row.partition("\t")[0].strip() and (is_marked or "\t" in row) for row in rows)
    return tokens > 0.8 * len(rows)


def recognize(file: CorpusFile) -> bool:
    return recognize_words(file) and _Header.of_file(file).columns.head is not None


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    header = _Header.of_file(file)
    ends = [_SENTENCE_END] if header.has_sentence_tags else ["\n\n", "</p>\n", "</text>\n", "</doc>\n"]
    anywhere = ["\n"] if header.columns.head is None else []
    documents = 0
    for block in cut_text(file, format_name, [*ends, *anywhere]):
        yield replace(block, header=json.dumps(header), rows_before=documents)
        if openings := _openings(block.text, header):
            documents += len(openings)
            header = header._replace(opening=openings[-1])


def read_words(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    header = _Header.load(block)
    tally["documents"] += _documents_opened(block, header)
    for (number, opening), spans in groupby(
        _spans_of(block, header), lambda span: _place(span, block, header)
    ):
        attributes = _attributes(opening)
        label = label_of_attributes(attributes, number, reading, f"{block.path}, document {number}")
        yield Document(
            title=attributes.get("title") or block.path.name,
            text="\n".join(span.text(header.columns) for span in spans),
            id=label.id,
            fields=label.fields,
            is_split=header.has_sentence_tags,
            has_markup=False,
        )


def read(block: Block, tally: Tally) -> Iterator[Sentence]:
    header = _Header.load(block)
    # Its caller has counted the file as one document.
    tally["documents"] += _documents_opened(block, header) - block.is_first
    for (number, opening), spans in groupby(
        _spans_of(block, header), lambda span: _place(span, block, header)
    ):
        attributes = _attributes(opening)
        for span in spans:
            tree = one_tree([Sentence(words=_words(span, header.columns, block))])
            yield SentenceInDocument(
                span.text(header.columns), tree.words, number=number, attributes=attributes
            )


def _spans_of(block: Block, header: _Header) -> Iterator[_Span]:
    return _spans(block.text, block.first_line or 1, header.document_tag, header.has_sentence_tags)


def _spans(text: str, first_line: int, document_tag: str, has_sentence_tags: bool) -> Iterator[_Span]:
    span = _Span(first_line, documents=0, opening="")
    for number, line in enumerate(map(str.strip, text.split("\n")), first_line):
        tag = _TAG.fullmatch(line) if line.startswith("<") else None
        # Where no tags mark the sentences, a blank line ends one.
        is_boundary = tag[1] in _BLOCK_TAGS if tag else not (line or has_sentence_tags)
        if line and not tag:
            span.rows.append([cell.strip() for cell in line.split("\t")])
        elif tag and tag[1] == _GLUE:
            span.glued.add(len(span.rows) - 1)
        elif is_boundary:
            if span.rows:
                yield span
            span = _Span(number + 1, span.documents, span.opening)
            if tag and tag[1] == document_tag and _DOCUMENT_TAG.match(line):
                span.documents, span.opening = span.documents + 1, line
    if span.rows:
        yield span


def _openings(text: str, header: _Header) -> list[str]:
    return [tag[0].strip() for tag in _DOCUMENT_TAG.finditer(text) if tag[1] == header.document_tag]


def _documents_opened(block: Block, header: _Header) -> int:
    return len(_openings(block.text, header)) if header.document_tag else block.is_first


def _place(span: _Span, block: Block, header: _Header) -> tuple[int, str]:
    """The number and the opening tag of its document."""
    return max(block.rows_before + span.documents, 1), span.opening or header.opening


def _attributes(opening: str) -> dict[str, str]:
    return {name: _unescaped("".join(values)) for name, *values in _ATTRIBUTE.findall(opening)}


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _words(span: _Span, columns: Columns, block: Block) -> list[list[str]]:
    """As rows of CoNLL-U."""

    def cell(row: list[str], column: int | None) -> str:
        return "_" if column is None or column >= len(row) else row[column] or "_"

    numbers = [cell(row, columns.number) for row in span.rows] if columns.number is not None else []
    own = [str(place) for place in range(1, len(span.rows) + 1)]
    places = dict(zip(numbers or own, own, strict=True)) | {"0": "0"}
    words = []
    heads = with_roots([cell(row, columns.head) for row in span.rows])
    for at, (row, form, head) in enumerate(zip(span.rows, span.forms(columns), heads, strict=True)):
        if head not in places or len(places) <= len(own):
            problem = f"has no single word {head}" if is_number(head) else f"has {head!r} for a head"
            raise InputError(
                f"{block.path}, line {span.line}: this sentence {problem}. "
                "Mend it, or give --format vertical-words to read the words alone."
            )
        # A word that the parser could not attach points at itself.
        head = "0" if places[head] == own[at] else places[head]
        lemma, tag = _unescaped(cell(row, columns.lemma)), cell(row, columns.tag)
        misc = NO_SPACE if at in span.glued else "_"
        words.append([own[at], form, lemma, "_", tag, "_", head, cell(row, columns.label), "_", misc])
    return words
