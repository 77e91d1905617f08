"""Opening a user's text file, plain or compressed, and cutting it into blocks."""

import io
import lzma
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TextIO

from backports.zstd import ZstdError
from indexed_bzip2 import IndexedBzip2FileRaw
from isal import igzip_lib
from xopen import xopen

from wordkiln.compute.machine import usable_cores
from wordkiln.errors import InputError, is_disk_full

# Where a block may end: after this text, or after a match of this pattern.
Boundary = str | re.Pattern[str]

MAX_RECORD_CHARACTERS = 200_000_000
MAX_TABLE_BYTES = 200_000_000
_SKIPPED_OPENING = 1000
# No boundary, with what its pattern looks ahead to, is longer.
_LONGEST_BOUNDARY = 10_000
_BZIP2_BYTES_PER_THREAD = 20_000_000
_COMPRESSIONS = ("gz", "bz2", "xz", "zst")
# isal declares its error class as an instance.
_UNREADABLE: Any = (OSError, lzma.LZMAError, igzip_lib.IsalError, ZstdError)


class Bzip2Reader(io.RawIOBase):
    """indexed_bzip2, which is several times as fast as libbz2, with the usual kinds of error."""

    def __init__(self, source: str | IO[bytes], threads: int) -> None:
        self._source, self._threads = source, threads
        self._file: Any = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._file = self._file or IndexedBzip2FileRaw(self._source, self._threads)
            return int(self._file.readinto(buffer))
        except (RuntimeError, ValueError) as error:
            if "End of file" in str(error):
                raise EOFError(str(error)) from error
            raise OSError(str(error)) from error

    def close(self) -> None:
        if self._file:
            self._file.close()
        super().close()


def stream_of(read: Callable[[int], bytes]) -> IO[bytes]:
    return io.BufferedReader(_Reader(read), 1 << 16)


class _Reader(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with read_errors_named(path), _decompressing(path) as file:
        yield file


@contextmanager
def read_errors_named(path: Path) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise InputError(f"{path}: the compressed file is truncated. Download or copy it again.") from error
    except _UNREADABLE as error:
        if is_disk_full(error):
            raise
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def _decompressing(path: Path) -> IO[bytes]:
    if compression_of(path) == "bz2" and (size := path.stat().st_size):
        threads = min(1 + size // _BZIP2_BYTES_PER_THREAD, usable_cores())
        return io.BufferedReader(Bzip2Reader(str(path), threads), 1 << 16)
    return xopen(path, "rb", threads=0)


@contextmanager
def open_text(
    path: Path, encoding: str = "utf-8", remedy: str = "Save it as UTF-8.", errors: str = "strict"
) -> Iterator[TextIO]:
    """Open for reading, with any line ending as `\\n` and no byte order mark."""
    with (
        decoding_errors_named(path, encoding, remedy),
        open_bytes(path) as file,
        decoded(file, encoding, errors) as text,
    ):
        yield text


@contextmanager
def decoding_errors_named(path: Path, encoding: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{path}{_first_bad_line(path, encoding)}: is not {encoding} text. {remedy}"
        ) from error


def decoded(file: IO[bytes], encoding: str, errors: str = "strict") -> TextIO:
    return io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else encoding, errors)


def compression_of(path: Path) -> str | None:
    return path.suffix[1:] if path.suffix[1:] in _COMPRESSIONS else None


def open_for_writing(path: Path, compression: str | None) -> IO[bytes]:
    return xopen(path, "wb", format=compression, threads=0)


def read_small_text(path: Path) -> str:
    """A table or settings, as a spreadsheet or an editor saves it: UTF-8, UTF-16 or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    with open_bytes(path) as file:
        data = file.read(MAX_TABLE_BYTES + 1)
    if len(data) > MAX_TABLE_BYTES:
        raise InputError(f"{path}: is over {MAX_TABLE_BYTES // 10**6} MB, the limit for such a file.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path}: is not text. Save it as UTF-8 text; from a spreadsheet, as CSV.")
    return io.StringIO(text, newline=None).read()


class Skipped(str):
    """The opening of a record that is over the limit."""

    limit = 0
    # The line breaks in the whole of it.
    lines = 0


def read_blocks(
    file: TextIO, size: int, boundaries: Sequence[Boundary], limit: int, already_read: str = ""
) -> Iterator[str]:
    """Blocks of up to `size` characters, each ending at the most preferred of `boundaries` that it holds.

    A block is longer only where one record is. One of over `limit` characters comes as `Skipped`.
    """
    pending, reach = already_read, size
    while True:
        pending += file.read(max(reach + 1 - len(pending), 0))
        if len(pending) <= reach:
            break
        if end := best_end(pending, reach, boundaries):
            yield pending[:end]
            pending, reach = pending[end:], size
        elif reach < limit:
            reach = min(2 * reach, limit)
        else:
            skipped = Skipped(pending[:_SKIPPED_OPENING])
            skipped.limit = limit
            skipped.lines, pending = _skip(file, pending, boundaries)
            yield skipped
            reach = size
    if pending:
        yield pending


def whole_blocks(
    file: TextIO, size: int, boundaries: Sequence[str], path: Path, opening: str = ""
) -> Iterator[str]:
    """As `read_blocks`, for a file of which nothing may be left out."""
    for text in read_blocks(file, size, boundaries, MAX_RECORD_CHARACTERS, opening):
        if isinstance(text, Skipped):
            raise InputError(f"{path}: has a record of over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
        yield text


def best_end(text: str, reach: int, boundaries: Sequence[Boundary]) -> int:
    """Where the most preferred boundary last ends within `reach`, or 0 if none does."""
    for mark in boundaries:
        if isinstance(mark, re.Pattern):
            if end := max((found.end() for found in mark.finditer(text, 0, reach)), default=0):
                return end
        elif (at := text.rfind(mark, 0, reach)) >= 0:
            return at + len(mark)
    return 0


def _skip(file: TextIO, text: str, boundaries: Sequence[Boundary]) -> tuple[int, str]:
    """The lines up to the next boundary, and what has been read after it."""
    patterns = [re.compile(re.escape(mark)) if isinstance(mark, str) else mark for mark in boundaries]
    lines, overlap = 0, _LONGEST_BOUNDARY
    while not (ends := [found.end() for pattern in patterns if (found := pattern.search(text))]):
        if not (more := file.read(1 << 20)):
            return lines, ""
        lines += text.count("\n", 0, -overlap)
        text = text[-overlap:] + more
    return lines + text.count("\n", 0, min(ends)), text[min(ends) :]


def _first_bad_line(path: Path, encoding: str) -> str:
    line = 1
    with (
        suppress(UnicodeError),
        open_bytes(path) as raw,
        io.TextIOWrapper(raw, encoding, "surrogateescape") as file,
    ):
        while text := file.read(1 << 20):
            if bad := re.search("[\udc80-\udcff]", text):
                line += text.count("\n", 0, bad.start())
                return f", line {line}"
            line += text.count("\n")
    return ""
