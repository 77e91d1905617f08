"""Where a block of a large file lies, so that a worker can read it for itself."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from wordkiln.formats.text import read_errors_named
from wordkiln.settings import Reading

from .blocks import Block
from .encoded import EncodedText


class Place(Protocol):
    """It goes through the scheduler, so it holds no text."""

    def read(self, file: Path, reading: Reading) -> Block:
        """`file` is the input, or the one that an `Excerpt` was saved in."""


class Excerpt(NamedTuple):
    """Bytes of a file that cannot be entered in the middle, and the block's place in a copy of them."""

    data: bytes | memoryview
    place: Place


# What one job is given of a large file.
ShardContent = Place | Excerpt | list[Block]


class ByteRange(NamedTuple):
    # The block, but for its text.
    shell: Block
    encoding: str
    first: int
    size: int

    def read(self, file: Path, reading: Reading) -> Block:
        with read_errors_named(file), file.open("rb") as stream:
            stream.seek(self.first)
            encoded = EncodedText(stream.read(self.size), self.encoding)
        return replace(self.shell, encoded=encoded).decoded()


def shard_content(block: Block, is_compressed: bool) -> ShardContent:
    if block.encoded is None:
        return [block]
    data = block.encoded.data
    place = ByteRange(replace(block, encoded=None), block.encoded.encoding, 0, len(data))
    if is_compressed:
        return Excerpt(data, place)
    return place._replace(first=block.encoded.first_byte)
