"""A member of an archive as an input file, and the limit on what an archive may expand to."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from xopen import xopen

from wordkiln.errors import InputError
from wordkiln.formats.text import compression_of, decoded, read_errors_named, stream_of

from ..corpus_file import ENCODING_REMEDY, HEAD_SIZE, CorpusFile

# Prose packs to about a third of its size, and the most repetitive formats to a thirtieth.
MAX_EXPANSION = 100
ALWAYS_ALLOWED_BYTES = 100_000_000
# Parquet, PDF and zip are read from their ends, so such a member is held in memory.
MAX_HELD_BYTES = 1_000_000_000
# Enough for a head of four-byte characters, and for what its readers buffer.
_REPLAYED_BYTES = 8 * HEAD_SIZE
_SHORT_SUFFIXES = {".tgz": "gz", ".tbz2": "bz2", ".txz": "xz"}


class Allowance:
    """How many more bytes an archive on disk may give, with all that is packed inside it."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._limit = max(MAX_EXPANSION * archive.stat().st_size, ALWAYS_ALLOWED_BYTES)
        self._spent = 0

    def again(self) -> "Allowance":
        return Allowance(self._archive)

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > self._limit:
            raise InputError(
                f"{self._archive}: expands to over {self._limit // 10**6:,} MB, and the limit is "
                f"{MAX_EXPANSION} times an archive's size. If it is a corpus, unpack it and give the folder."
            )

    def metered(self, stream: IO[bytes]) -> IO[bytes]:
        def read(size: int) -> bytes:
            data = stream.read(size)
            self.spend(len(data))
            return data

        return stream_of(read)


class Member(CorpusFile):
    """Its head can be read any number of times, and the rest once."""

    is_member = True

    def __init__(
        self, archive: CorpusFile, name: PurePosixPath, stream: IO[bytes], allowance: Allowance
    ) -> None:
        super().__init__(archive.path / name, archive.reading)
        self.allowance = allowance
        self.depth: int = archive.depth + 1 if isinstance(archive, Member) else 1
        self._packed = stream

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        encoding = self.encoding
        try:
            with self.open_bytes() as stream, decoded(stream, encoding) as text:
                yield text
        except UnicodeError as error:
            raise InputError(f"{self.path}: is not {encoding} text. {ENCODING_REMEDY}") from error

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        try:
            with read_errors_named(self.path):
                start = io.BytesIO(self._start)
                yield stream_of(lambda size: start.read(size) or self._stream.read(size))
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
            raise InputError(f"{self.path}: the archive is truncated or damaged. Copy it again.") from error

    def open_seekable(self) -> AbstractContextManager[IO[bytes]]:
        return held_in_memory(self)

    @cached_property
    def _start(self) -> bytes:
        return self._stream.read(_REPLAYED_BYTES)

    @cached_property
    def _stream(self) -> IO[bytes]:
        compression = compression_of(self.path) or _SHORT_SUFFIXES.get(self.path.suffix)
        if compression is None:
            return self._packed
        packed = stream_of(self._packed.read)
        return self.allowance.metered(xopen(packed, "rb", format=compression, threads=0))


@contextmanager
def held_in_memory(file: CorpusFile) -> Iterator[IO[bytes]]:
    held = io.BytesIO()
    with file.open_bytes() as stream:
        while data := stream.read(_REPLAYED_BYTES):
            if held.tell() + len(data) > MAX_HELD_BYTES:
                raise InputError(
                    f"{file.path}: is over {MAX_HELD_BYTES // 10**6:,} MB, the limit for Parquet, PDF or zip "
                    "inside an archive. Unpack it first."
                )
            held.write(data)
    held.seek(0)
    yield held
