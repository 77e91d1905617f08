"""Finds each input's format in the table, looks into archives, and has it cut into blocks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wordkiln.errors import InputError, NotCorpusError
from wordkiln.formats.manifest import FileFormat
from wordkiln.settings import Reading

from .blocks import Block
from .corpus_file import CorpusFile
from .places import ShardContent, shard_content
from .prose import has_text_column, require_prose
from .table import FORMATS, Archive, InputFormat

# Keeps the many empty members of an archive from making one huge job.
_LEAST_BLOCK_CHARACTERS = 100


def format_of(file: CorpusFile) -> InputFormat | Archive:
    """It raises `NotCorpusError` for a file that has none, and finds most wrong encodings."""
    if named := _named_format(file):
        return named
    row = next(row for row in FORMATS.values() if row.recognize(file))
    if isinstance(row, Archive) or file.reading.has_first_readers:
        return row
    if row.name == "jsonl" and file.head.lstrip().partition("\n")[0].strip() == "{":
        raise NotCorpusError(
            file.path, "is one JSON object over many lines", "Give JSON Lines, or an array of objects."
        )
    if row.is_plain and file.head.strip():
        if has_text_column(file):
            return FORMATS["csv"]
        require_prose(file)
    return row


def detect_format(path: Path, reading: Reading) -> InputFormat:
    """An archive's is its first member's."""
    for file, row in _contents(CorpusFile(path, reading), None):
        if file.head_bytes or file.path == path:
            return row
    raise InputError(f"{path}: the archive holds no text. Leave it out.")


def file_blocks(path: Path, reading: Reading, known: FileFormat | None = None) -> Iterator[Block]:
    """`known` is the format that the run has recorded for the file."""
    for file, row in _contents(CorpusFile(path, reading), known.names() if known else None):
        yield from row.cut(file, row.name)


def blocks_for_workers(
    path: Path, reading: Reading, known: FileFormat | None = None
) -> Iterable[ShardContent]:
    """Each shard of a large file, with as much of the reading as its format allows left to the workers."""
    file = CorpusFile(path, reading)
    row = FORMATS[known.name] if known else format_of(file)
    if isinstance(row, Archive):
        return _bundles(file_blocks(path, reading, known), reading.shard_size)
    if row.locate and (located := row.locate(file, row.name)) is not None:
        return located
    file.is_cut_undecoded = row.cuts_undecoded
    return (shard_content(block, file.is_compressed) for block in row.cut(file, row.name))


def _contents(
    file: CorpusFile, known: Iterator[str | None] | None
) -> Iterator[tuple[CorpusFile, InputFormat]]:
    """`known` gives the formats of the file and of its members, as they come."""
    name = format_of(file).name if known is None else next(known, None)
    if name is None:
        return
    row = FORMATS[name]
    if isinstance(row, Archive):
        for member in row.members(file):
            yield from _contents(member, known)
    else:
        yield file, row


def _named_format(file: CorpusFile) -> InputFormat | Archive | None:
    """What `--format` says. For an archive, the name of a text format speaks of its members."""
    if file.reading.format is None:
        return None
    named = FORMATS[file.reading.format]
    if isinstance(named, Archive):
        return None if file.is_member else named
    for row in FORMATS.values():
        if isinstance(row, Archive) and row.recognize(file):
            return row
    if named.variant and not named.recognize(file) and FORMATS[named.variant].recognize(file):
        return FORMATS[named.variant]
    return named


def _bundles(blocks: Iterable[Block], size: int) -> Iterator[list[Block]]:
    """Small members share a shard, as small files do."""
    bundle: list[Block] = []
    room = size
    for block in blocks:
        length = len(block.text) + sum(len(record.text or "") for record in block.records)
        if bundle and length > room:
            yield bundle
            bundle, room = [], size
        bundle.append(block)
        room -= max(length, _LEAST_BLOCK_CHARACTERS)
    yield bundle
