"""Finds a text's blocks in its bytes, so that decoding them is left to the workers.

The cuts are exactly those that `read_blocks` makes in the decoded text, since stored runs resume by block.
"""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import numpy as np

from wordkiln.formats.text import Boundary, best_end, read_blocks, stream_of

_UTF_8 = ("utf-8", "utf-8-sig")
_LINE_FEED, _CARRIAGE_RETURN = b"\n\r"
_MAX_BYTES_PER_CHARACTER = 4
# So few characters are listed one by one. More are only counted, which is quicker.
_LISTED_CHARACTERS = 8192
# A block's end is first looked for in this many of the last bytes that it may hold.
_TAIL_BYTES = 8192


@dataclass(frozen=True)
class EncodedText:
    """Whole characters, in UTF-8 or an encoding of one byte for each, with any line endings."""

    data: bytes
    encoding: str
    # Its place in the file, once that is decompressed.
    first_byte: int = 0

    def decode(self) -> str:
        text = self.data.decode(self.encoding)
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    @cached_property
    def line_breaks(self) -> int:
        values = np.frombuffer(self.data, np.uint8)
        is_break = values == _LINE_FEED
        if _CARRIAGE_RETURN in self.data:
            is_return = values == _CARRIAGE_RETURN
            is_break[1:] &= ~is_return[:-1]
            is_break |= is_return
        return int(np.count_nonzero(is_break))

    def lines_if_all_open_with(self, character: str) -> int | None:
        """The number of lines, or None if that cannot be told at a glance."""
        values = np.frombuffer(self.data, np.uint8)
        starts = np.flatnonzero(values[:-1] == _LINE_FEED) + 1
        lines = self.line_breaks + (not self.data.endswith((b"\n", b"\r")))
        opened = (values[0] == ord(character)) + np.count_nonzero(values[starts] == ord(character))
        return lines if opened == lines else None

    def lines_with(self, mark: str) -> str:
        """Those lines alone, decoded. `mark` is in ASCII."""
        data, lines, end = self.data, [], 0
        for found in re.finditer(re.escape(mark.encode()) + rb"[^\r\n]*", data):
            start = max(data.rfind(b"\n", end, found.start()) + 1, end)
            start = max(data.rfind(b"\r", start, found.start()) + 1, start)
            end = found.end()
            lines.append(data[start : end + 1])
        return EncodedText(b"".join(lines), self.encoding).decode()


def can_cut_undecoded(encoding: str) -> bool:
    """Whether a byte shows by itself if it begins a character, and ASCII stands for itself."""
    if encoding in _UTF_8:
        return True
    decoder = codecs.getincrementaldecoder(encoding)
    try:
        characters = [decoder("replace").decode(bytes([value])) for value in range(256)]
    except UnicodeError:
        return False
    return all(len(each) == 1 for each in characters) and characters[:128] == list(map(chr, range(128)))


def read_encoded_blocks(
    file: IO[bytes], encoding: str, size: int, boundaries: Sequence[Boundary], limit: int
) -> Iterator[EncodedText | str]:
    """As `read_blocks`, which takes over for the rest of the file at a record that is over the limit."""
    pending, reach = _Pending(file, encoding), size
    while (reach_in_bytes := pending.place_of(reach, 0)) is not None:
        if end := pending.best_end(reach_in_bytes, boundaries):
            yield pending.take(end)
            reach = size
        elif reach < limit:
            reach = min(2 * reach, limit)
        else:
            yield from read_blocks(pending.rest_as_text(), size, boundaries, limit)
            return
    if pending.data:
        yield pending.take(len(pending.data))


class _Pending:
    """The bytes that have been read and are in no block yet. `\\r\\n` counts as one character."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._file, self._is_utf_8 = file, encoding in _UTF_8
        self._encoding = "utf-8" if self._is_utf_8 else encoding
        self.data, self._first_byte = file.read(len(codecs.BOM_UTF8)), 0
        if self._is_utf_8 and self.data == codecs.BOM_UTF8:
            self.take(len(self.data))

    def take(self, end: int) -> EncodedText:
        taken = EncodedText(self.data[:end], self._encoding, self._first_byte)
        self.data, self._first_byte = self.data[end:], self._first_byte + end
        return taken

    def rest_as_text(self) -> io.TextIOWrapper:
        held = io.BytesIO(self.data)
        return io.TextIOWrapper(stream_of(lambda n: held.read(n) or self._file.read(n)), self._encoding)

    def place_of(self, characters: int, at: int) -> int | None:
        """The byte that follows so many characters from byte `at`, or None if nothing follows them."""
        while True:
            is_near = characters <= _LISTED_CHARACTERS
            wanted = _MAX_BYTES_PER_CHARACTER * (characters + 1) if is_near else characters
            if len(self.data) < at + wanted:
                # A little more than is needed spares most blocks a second read.
                self.data += self._file.read(at + wanted + (at + wanted) // 16 - len(self.data))
            is_start = self._character_starts(at, at + wanted)
            found = int(np.count_nonzero(is_start))
            if found > characters:
                return at + int(np.flatnonzero(is_start)[characters])
            if len(is_start) < wanted:
                return None
            if found < wanted // _MAX_BYTES_PER_CHARACTER:
                raise UnicodeError("There are bytes that belong to no character.")
            characters, at = characters - found, at + wanted

    def best_end(self, reach: int, boundaries: Sequence[Boundary]) -> int:
        """Where the most preferred boundary last ends within `reach` bytes, or 0 if none does."""
        start = self.place_of(0, max(reach - _TAIL_BYTES, 0)) or 0
        tail = self._text(start, reach)
        end = best_end(tail, len(tail), boundaries[:1])
        if not end:
            start, tail = 0, self._text(0, reach)
            end = best_end(tail, len(tail), boundaries)
        # Where each character is one byte, there is nothing to count.
        return start + end if len(tail) == reach - start else self.place_of(end, start) or 0

    def _text(self, first: int, end: int) -> str:
        return EncodedText(self.data[first:end], self._encoding).decode()

    def _character_starts(self, first: int, end: int) -> np.ndarray:
        values = np.frombuffer(self.data, np.int8)[first:end]
        # UTF-8's continuation bytes, 0x80 to 0xBF, are -128 to -65 with a sign.
        is_start = values >= -64 if self._is_utf_8 else np.ones(len(values), bool)
        if len(values) and self.data.find(_CARRIAGE_RETURN, max(first - 1, 0), end) >= 0:
            is_start[1:] &= (values[1:] != _LINE_FEED) | (values[:-1] != _CARRIAGE_RETURN)
            if first and self.data[first - 1 : first + 1] == b"\r\n":
                is_start[0] = False
        return is_start
