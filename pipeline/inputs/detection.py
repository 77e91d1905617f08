"""Finds each input's format in the table, looks into archives, and has it cut into blocks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.settings import Reading

from .blocks import Block
from .corpus_file import CorpusFile
from .fields import label_fields
from .places import ShardContent, shard_content
from .table import FORMATS, Archive, InputFormat

# Keeps the many empty members of an archive from making one huge job.
_LEAST_BLOCK_CHARACTERS = 100


def detect_format(path: Path, reading: Reading) -> InputFormat:
    """An archive's is its first member's. It also finds most wrong encodings, before any work starts."""
    for file, row in _contents(CorpusFile(path, reading)):
        if file.head_bytes or file.path == path:
            return row
    raise InputError(f"{path}: the archive holds no text. Leave it out.")


def file_blocks(path: Path, reading: Reading) -> Iterator[Block]:
    for file, row in _contents(CorpusFile(path, reading)):
        yield from row.cut(file, row.name)


def blocks_for_workers(path: Path, reading: Reading) -> Iterable[ShardContent]:
    """Each shard of a large file, with as much of the reading as its format allows left to the workers."""
    file = CorpusFile(path, reading)
    row = _format_of(file)
    if isinstance(row, Archive):
        return _bundles(file_blocks(path, reading), reading.shard_size)
    if row.locate and (located := row.locate(file, row.name)) is not None:
        return located
    file.is_cut_undecoded = row.cuts_undecoded
    return (shard_content(block, file.is_compressed) for block in row.cut(file, row.name))


def _contents(file: CorpusFile, is_member: bool = False) -> Iterator[tuple[CorpusFile, InputFormat]]:
    row = _format_of(file, is_member)
    if isinstance(row, Archive):
        for member in row.members(file):
            yield from _contents(member, is_member=True)
    else:
        yield file, row


def _format_of(file: CorpusFile, is_member: bool = False) -> InputFormat | Archive:
    row = _named_format(file, is_member) or next(row for row in FORMATS.values() if row.recognize(file))
    if not isinstance(row, Archive) and not row.has_fields and file.head_bytes.strip():
        for field, option in label_fields(file.reading).items():
            raise InputError(
                f"{file.path}: is {row.description}, which has no field {field!r}. Leave out {option}."
            )
    return row


def _named_format(file: CorpusFile, is_member: bool) -> InputFormat | Archive | None:
    """What `--format` says. For an archive, the name of a text format speaks of its members."""
    if file.reading.format is None:
        return None
    named = FORMATS[file.reading.format]
    if isinstance(named, Archive):
        return None if is_member else named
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
