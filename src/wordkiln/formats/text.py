"""Opening a user's text file, plain or compressed, and cutting it into blocks."""

import io
import lzma
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from backports.zstd import ZstdError
from isal import igzip_lib
from xopen import xopen

from wordkiln.errors import InputError, is_disk_full

MAX_RECORD_CHARACTERS = 200_000_000
_COMPRESSIONS = ("gz", "bz2", "xz", "zst")
# isal declares its error class as an instance.
_UNREADABLE: Any = (OSError, lzma.LZMAError, igzip_lib.IsalError, ZstdError)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with xopen(path, "rb", threads=0) as file:
            yield file
    except EOFError as error:
        raise InputError(f"{path}: the compressed file is truncated. Download or copy it again.") from error
    except _UNREADABLE as error:
        if is_disk_full(error):
            raise
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def open_text(path: Path, encoding: str = "utf-8", remedy: str = "Save it as UTF-8.") -> Iterator[TextIO]:
    """Open for reading, with any line ending as `\\n` and no byte order mark."""
    try:
        with (
            open_bytes(path) as file,
            io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else encoding) as text,
        ):
            yield text
    except UnicodeError as error:
        raise InputError(f"{path}: is not {encoding} text. {remedy}") from error


def compression_of(path: Path) -> str | None:
    return path.suffix[1:] if path.suffix[1:] in _COMPRESSIONS else None


def open_for_writing(path: Path, compression: str | None) -> IO[bytes]:
    return xopen(path, "wb", format=compression, threads=0)


def read_blocks(
    file: TextIO, size: int, boundaries: Sequence[str], path: Path, already_read: str = ""
) -> Iterator[str]:
    """Blocks of up to `size` characters, each ending at the most preferred of `boundaries` that it holds.

    A block is longer only where one record is.
    """
    pending, limit = already_read, size
    while True:
        pending += file.read(max(limit + 1 - len(pending), 0))
        if len(pending) <= limit:
            break
        end = next((at + len(mark) for mark in boundaries if (at := pending.rfind(mark, 0, limit)) >= 0), 0)
        if end:
            yield pending[:end]
            pending, limit = pending[end:], size
        elif limit < MAX_RECORD_CHARACTERS:
            limit = min(2 * limit, MAX_RECORD_CHARACTERS)
        else:
            raise InputError(f"{path}: has a record of over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
    if pending:
        yield pending
