"""The two ways in which formats are cut into blocks: at marks in their text, or between their records."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from wordkiln.formats.text import MAX_RECORD_CHARACTERS, Boundary, Skipped, decoding_errors_named, read_blocks

from .blocks import Block, Record
from .corpus_file import ENCODING_REMEDY, CorpusFile
from .encoded import EncodedText, can_cut_undecoded, read_encoded_blocks

PROSE_BOUNDARIES = ("\n", ". ", " ", "。")
# Prose can be cut at any space, so all that is this long there is one word.
_MAX_UNBROKEN_CHARACTERS = 1_000_000


def cut_text(
    file: CorpusFile, format_name: str, boundaries: Sequence[Boundary], header: str = ""
) -> Iterator[Block]:
    """Blocks of up to a shard's size, each ending at the earliest listed of `boundaries` that it holds."""
    limit = _MAX_UNBROKEN_CHARACTERS if " " in boundaries else MAX_RECORD_CHARACTERS
    line = 1
    for number, text in enumerate(_texts(file, boundaries, limit)):
        block = Block(file.path, format_name, line, text="", header=header, is_first=number == 0)
        if isinstance(text, EncodedText):
            yield replace(block, encoded=text)
            line += text.line_breaks
        elif isinstance(text, Skipped):
            yield replace(block, skipped=text)
            line += text.lines
        else:
            yield replace(block, text=text)
            line += text.count("\n")


def cut_records(file: CorpusFile, format_name: str, records: Iterable[Record]) -> Iterator[Block]:
    """Blocks of up to a shard's size. A record that is longer than that is cut as plain text is."""
    size = file.reading.shard_size
    gathered: list[Record] = []
    room = size
    for record in records:
        for part in parts_of(record, size):
            length = len(part.text or "")
            if gathered and length > room:
                yield Block(file.path, format_name, first_line=None, text="", records=gathered)
                gathered, room = [], size
            gathered.append(part)
            room -= length + 1
    yield Block(file.path, format_name, first_line=None, text="", records=gathered)


def parts_of(record: Record, size: int) -> Iterator[Record]:
    if record.text is None or len(record.text) <= size:
        yield record
        return
    texts = read_blocks(io.StringIO(record.text), size, PROSE_BOUNDARIES, MAX_RECORD_CHARACTERS)
    for number, text in enumerate(texts):
        yield record._replace(text=text, is_continuation=record.is_continuation or number > 0)


def _texts(file: CorpusFile, boundaries: Sequence[Boundary], limit: int) -> Iterator[EncodedText | str]:
    size = file.reading.shard_size
    if file.is_cut_undecoded and can_cut_undecoded(file.encoding):
        with decoding_errors_named(file.path, file.encoding, ENCODING_REMEDY), file.open_bytes() as data:
            yield from read_encoded_blocks(data, file.encoding, size, boundaries, limit)
    else:
        with file.open() as stream:
            yield from read_blocks(stream, size, boundaries, limit)
