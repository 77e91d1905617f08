"""Recognises an input file's format and cuts it into blocks of whole records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.text import open_text, read_blocks
from wordkiln.settings import Reading

_HEAD_CHARACTERS = 65_536
_WIDEST_MARGIN = 200
_ENCODING_REMEDY = "Give its encoding, for example --encoding cp1252."
_CONLLU_ROW = re.compile(r"^1(-\d+)?(\t[^\t\n]+){9}$", re.MULTILINE)
_VISL_ROW = re.compile(r"^\S+\s+\[\S+\][^\n@]*@[^\n]*\s#\d+->\d+(?!\S)", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)]*$")


class Format(Enum):
    DUMP = "MediaWiki dump"
    WIKIEXTRACTOR = "WikiExtractor output"
    JSON_LINES = "JSON Lines"
    CONLLU = "CoNLL-U"
    VISL = "VISL"
    LINES = "plain text"
    WRAPPED = "hard-wrapped text"


PARSED_FORMATS = (Format.CONLLU, Format.VISL)
_BOUNDARIES = {
    Format.DUMP: ["</page>"],
    Format.WIKIEXTRACTOR: ["\n</doc>\n", "\n"],
    Format.JSON_LINES: ["\n"],
    Format.CONLLU: ["\n\n"],
    Format.VISL: ["\n</s>\n", "\n</>\n", "\n\n"],
    Format.LINES: ["\n", ". ", " ", "。"],
    Format.WRAPPED: ["\n\n", ".\n", "\n", " "],
}


@dataclass(frozen=True)
class Block:
    path: Path
    format: Format
    first_line: int
    text: str
    # A dump's <siteinfo>, which names its namespaces.
    header: str = ""


def detect_format(path: Path, reading: Reading) -> Format:
    with open_text(path, reading.encoding, _ENCODING_REMEDY) as file:
        return _format_of(file.read(_HEAD_CHARACTERS), path)


def file_blocks(path: Path, reading: Reading) -> Iterator[Block]:
    with open_text(path, reading.encoding, _ENCODING_REMEDY) as file:
        head = file.read(_HEAD_CHARACTERS)
        form = _format_of(head, path)
        header = head.partition("</siteinfo>")[0] if form is Format.DUMP else ""
        line, ending = 1, ""
        for text in read_blocks(file, reading.shard_size, _BOUNDARIES[form], path, head):
            yield Block(path, form, line, text, header)
            line += text.count("\n")
            ending = text[-1000:].strip() or ending
    if form is Format.DUMP and not ending.endswith("</mediawiki>"):
        raise InputError(f"{path}: the dump is truncated (it has no </mediawiki>). Download it again.")


def parsed_format(text: str) -> Format | None:
    return Format.CONLLU if _CONLLU_ROW.search(text) else Format.VISL if _VISL_ROW.search(text) else None


def _format_of(head: str, path: Path) -> Format:
    start = head.lstrip()
    if "\0" in head:
        raise InputError(f"{path}: is not text. Unpack archives first; for UTF-16, give --encoding utf-16.")
    if re.match(r"(<\?xml[^>]*>\s*)?(<!DOCTYPE.*?>\s*)?<mediawiki\b", start, re.DOTALL):
        return Format.DUMP
    if start.startswith("<doc "):
        return Format.WIKIEXTRACTOR
    if re.match(r'\[\s*\{\s*"', start):
        raise InputError(f"{path}: is one JSON array. Save it as JSON Lines, with one object a line.")
    if re.match(r'\{\s*"', start) or ".jsonl" in path.suffixes:
        return Format.JSON_LINES
    if parsed := Format.CONLLU if ".conllu" in path.suffixes else parsed_format(head):
        return parsed
    if tables := {".csv", ".tsv"}.intersection(path.suffixes):
        raise InputError(f"{path}: {tables.pop()} tables are not read. Save the text column as plain text.")
    return Format.WRAPPED if _is_wrapped(head) else Format.LINES


def _is_wrapped(head: str) -> bool:
    """Whether many lines of prose stop mid-sentence and go on in lower case below.

    Chat and titles do that too, but they have neither a common margin nor blank lines between paragraphs.
    """
    lines = [line.strip() for line in head.split("\n")]
    neighbours = [(above, below) for above, below in pairwise(lines) if above and below]
    broken = [
        len(above) for above, below in neighbours if below[0].islower() and not _SENTENCE_END.search(above)
    ]
    if len(broken) <= len(neighbours) / 4 or head.islower() or not any(map(_SENTENCE_END.search, lines)):
        return False
    margin = sorted(broken)[len(broken) * 9 // 10]
    reach_margin = sum(length > 0.6 * margin for length in broken) > 0.8 * len(broken)
    has_paragraphs = any(_SENTENCE_END.search(above) and not below for above, below in pairwise(lines[:-1]))
    return margin < _WIDEST_MARGIN and (reach_margin or has_paragraphs)
