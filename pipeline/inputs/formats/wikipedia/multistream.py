"""A dump of many bz2 streams, which workers can each enter in the middle."""

import io
import mmap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.text import Bzip2Reader
from wordkiln.settings import Reading

from ...blocks import Block

# What follows "BZh" and a digit at the start of each stream.
_BZIP2_MAGIC = b"1AY&SY"
_MAX_STREAM_BYTES = 30_000_000
_TYPICAL_COMPRESSION = 4
_READ_BYTES = 1 << 18
_PAGE, _PAGE_END, _DUMP_END = b"<page>", b"</page>", b"</mediawiki>"


class CompressedBlock(NamedTuple):
    """Whole streams, from byte `first` to `end`. It owns the pages that begin in them."""

    path: Path
    format: str
    first: int
    end: int
    header: str

    def read(self, file: Path, reading: Reading) -> Block:
        data, encoding = self._decompressed(file), reading.encoding
        pages = data[data.find(_PAGE) : data.rfind(_PAGE_END) + len(_PAGE_END)] if _PAGE in data else b""
        try:
            text = pages.decode(encoding).replace("\r\n", "\n")
        except UnicodeError as error:
            raise InputError(f"{self.path}: is not {encoding} text after byte {self.first}.") from error
        return Block(self.path, self.format, first_line=None, text=text, header=self.header)

    def _decompressed(self, source: Path) -> bytearray:
        """Its own streams, and as much of those after them as its last page takes."""
        with source.open("rb") as file:
            own = b"".join(_decompress(file, self.first, self.end, self.path))
            data = bytearray(own)
            # Wikimedia ends a stream with a page. Other tools end it anywhere, so the last may go on.
            if own.rstrip().endswith(_PAGE_END) or not file.peek(1):
                return data
            for more in _decompress(file, self.end, self.end + 2 * _MAX_STREAM_BYTES, self.path):
                unsearched = max(len(own), len(data) - len(_PAGE))
                data += more
                next_page = data.find(_PAGE, unsearched)
                if next_page >= 0:
                    del data[next_page:]
                    break
            return data


def compressed_blocks(path: Path, format_name: str, header: str, size: int) -> list[CompressedBlock]:
    """Of about `size` characters each, or none if the file is not made of small streams."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        starts, file_size = _stream_starts(data), len(data)
        if len(starts) < 3 or file_size - starts[-1] > _MAX_STREAM_BYTES:
            return []
        # Now, and not after hours of work.
        ending = next((start for start in reversed(starts) if file_size - start > 1000), 0)
        if not b"".join(_decompress(file, ending, file_size, path)).rstrip().endswith(_DUMP_END):
            raise truncated_dump(path)
    cuts = [0]
    for start in starts:
        if (start - cuts[-1]) * _TYPICAL_COMPRESSION >= size:
            cuts.append(start)
    return [
        CompressedBlock(path, format_name, first, end, header) for first, end in pairwise([*cuts, file_size])
    ]


def truncated_dump(path: Path) -> InputError:
    return InputError(f"{path}: the dump is truncated (it has no </mediawiki>). Download it again.")


def _stream_starts(data: mmap.mmap) -> list[int]:
    """As far as the first stream that is too long."""
    if data[:3] != b"BZh":
        return []
    starts, at = [0], 4
    while (at := data.find(_BZIP2_MAGIC, at + 1, starts[-1] + _MAX_STREAM_BYTES)) >= 0:
        if data[at - 4 : at - 1] == b"BZh":
            starts.append(at - 4)
    return starts


def _decompress(file: IO[bytes], first: int, end: int, path: Path) -> Iterator[bytes]:
    file.seek(first)
    try:
        with Bzip2Reader(io.BytesIO(file.read(end - first)), threads=1) as streams:
            while data := streams.read(_READ_BYTES):
                yield data
    except EOFError as error:
        raise truncated_dump(path) from error
    except OSError as error:
        raise InputError(f"{path}: is damaged after byte {first}. Download it again.") from error
