"""An input file as a format sees it: a name and a head to recognise it by, and a way to read it all."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Self, TextIO

from wordkiln.errors import InputError, NotCorpusError
from wordkiln.formats.text import (
    compression_of,
    decoded,
    decoding_errors_named,
    open_bytes,
    read_errors_named,
)
from wordkiln.settings import Reading

HEAD_SIZE = 65_536
ENCODING_REMEDY = "Give its encoding, for example --encoding cp1252 or --encoding utf-16."
_SMALL_BZIP2_BYTES, _MAX_HELD_BYTES = 500_000, 4_000_000
# XML says so itself.
_XML_IN_UTF_16 = (b"\xff\xfe<\0", b"\xfe\xff\0<")
_PACKING_SUFFIX = re.compile(r"\.(?:gz|bz2|xz|zst|(?:part-?)?\d+|utf-?8)")
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_TELLING_BYTES = 4096


class CorpusFile:
    """Nothing is decoded until it is asked for, so a binary format can go by `head_bytes` alone."""

    is_member = False

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        # Whether `cut_text` may leave its blocks as bytes, for workers to decode.
        self.is_cut_undecoded = False

    @classmethod
    def in_memory(cls, name: str, text: str) -> Self:
        """Text that is in no file, so that its format can be recognised."""
        file = cls(Path(name), Reading())
        file.head = text
        return file

    def has_suffix(self, *suffixes: str) -> bool:
        """In any case, and before that of a compression or a part: `a.CSV.gz` and `a.csv.001` have `.csv`."""
        own = [suffix.lower() for suffix in self.path.suffixes]
        if not self.reading.has_first_readers:
            own = [suffix for suffix in own if not _PACKING_SUFFIX.fullmatch(suffix)][-1:]
        return any(suffix in suffixes for suffix in own)

    @cached_property
    def head_bytes(self) -> bytes:
        """The first bytes, decompressed."""
        with self.open_bytes() as file:
            return file.read(HEAD_SIZE)

    @cached_property
    def is_compressed(self) -> bool:
        """By its content, since its name need not say so."""
        with self.open_seekable() as file:
            return file.read(HEAD_SIZE) != self.head_bytes

    @cached_property
    def head(self) -> str:
        """The first characters. It is an error if they are not a corpus's text."""
        if not self.encoding.startswith(("utf-16", "utf-32")) and _is_binary(self.head_bytes):
            raise NotCorpusError(
                self.path,
                "is not text, nor in a format that wordkiln reads",
                "Convert it to text or, if it is UTF-16, give --encoding utf-16.",
            )
        with self.open() as file:
            head = file.read(HEAD_SIZE)
        if "\0" in head:
            raise InputError(
                f"{self.path}: is not text. Leave it out or, if it is UTF-16, give --encoding utf-16."
            )
        if head.lstrip().startswith("version https://git-lfs"):
            raise InputError(f"{self.path}: is a Git LFS pointer, not the corpus. Run `git lfs pull`.")
        return head

    @property
    def head_lines(self) -> list[str]:
        """Without a last one that the head's end has cut short."""
        lines = self.head.split("\n")
        return lines[:-1] if len(self.head) == HEAD_SIZE else lines

    @cached_property
    def encoding(self) -> str:
        if self.head_bytes.startswith(_XML_IN_UTF_16):
            return "utf-16"
        given = self.reading.encoding
        # Other encodings take any bytes, and would make mojibake of these.
        if not given.startswith("utf") and _is_utf_8_beyond_ascii(self.head_bytes):
            raise InputError(f"{self.path}: is UTF-8, not {given}. Leave out --encoding, or convert it.")
        return given

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with (
            decoding_errors_named(self.path, self.encoding, ENCODING_REMEDY),
            self.open_bytes() as file,
            decoded(file, self.encoding) as text,
        ):
            yield text

    def open_bytes(self) -> AbstractContextManager[IO[bytes]]:
        """Decompressed."""
        return open_bytes(self.path) if self._held is None else io.BytesIO(self._held)

    def open_seekable(self) -> AbstractContextManager[IO[bytes]]:
        """For a binary format that is not read from start to end."""
        return self.path.open("rb")

    @cached_property
    def _held(self) -> bytes | None:
        """All of a small bz2 file, since each look at its head would decompress most of it again."""
        with read_errors_named(self.path):
            if compression_of(self.path) != "bz2" or self.path.stat().st_size > _SMALL_BZIP2_BYTES:
                return None
        with open_bytes(self.path) as file:
            content = file.read(_MAX_HELD_BYTES + 1)
        return content if len(content) <= _MAX_HELD_BYTES else None


def _is_binary(head: bytes) -> bool:
    """Text in another encoding is not, and neither is text with a stray NUL. Those must not be left out."""
    head = head[:_TELLING_BYTES]
    if b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    # In UTF-16, the spaces have a NUL on one side, and the letters of most alphabets have a small byte there.
    if any(max(head[side::2], default=0) < 0x30 for side in (0, 1)) and head.strip(b"\0"):
        return False
    return head.count(0) + len(_CONTROL_BYTE.findall(head)) > len(head) / 50


def _is_utf_8_beyond_ascii(head: bytes) -> bool:
    # The head may end inside a character.
    whole_words = head.rpartition(b" ")[0] or head
    try:
        return not whole_words.decode().isascii()
    except UnicodeError:
        return False
