"""JSON Lines: an object a line, with the text in one of its fields."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wordkiln.errors import InputError
from wordkiln.settings import Reading

from ...tally import Tally
from ..blocks import Block, Document, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records, cut_text
from ..fields import FieldWatch
from .records import documents_of, record_of

_OBJECT = re.compile(r'\s*\{\s*"')
_FILLED_LINE = re.compile(r"^[^\S\n]*+\S[^\n]*+", re.MULTILINE)


def recognize(file: CorpusFile) -> bool:
    return bool(_OBJECT.match(file.head)) or file.has_suffix(".jsonl", ".ndjson")


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    """Decoding is left to the workers, but for a line so long that its text must be cut."""
    watch, rows = FieldWatch(file.reading, str(file.path)), 0
    longest = 2 * file.reading.shard_size
    for unnumbered in cut_text(file, format_name, ["\n"]):
        block = replace(unnumbered, rows_before=rows)
        rows += _count_rows(block)
        watch.see(row for _, row in objects(block))
        may_be_too_long = block.encoded is None or len(block.encoded.data) > longest
        if may_be_too_long and len(block.decoded().text) > longest:
            yield from cut_records(file, format_name, _records(block, file.reading))
        else:
            yield block
    watch.finish()


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    return documents_of(block.records or _records(block, reading), block.path, tally)


def objects(block: Block) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its line's number. Any other value is an object without fields."""
    for number, line in enumerate(block.decoded().text.split("\n"), block.first_line or 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line.strip().lstrip("\ufeff"), strict=False)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{block.path}, line {number}: not valid JSON. JSON Lines has one whole object a line."
            ) from error
        yield number, value if isinstance(value, dict) else {}


def _count_rows(block: Block) -> int:
    if block.skipped:
        return 1
    if block.encoded and (lines := block.encoded.lines_if_all_open_with("{")):
        return lines
    return sum(1 for _ in _FILLED_LINE.finditer(block.decoded().text))


def _records(block: Block, reading: Reading) -> Iterator[Record]:
    for number, (line, row) in enumerate(objects(block), block.rows_before + 1):
        yield record_of(row, number, line, reading, f"{block.path}, line {line}")
