"""One JSON array of objects or of strings, decoded an item at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from wordkiln.errors import InputError
from wordkiln.formats.text import MAX_RECORD_CHARACTERS

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records
from ..fields import FieldWatch
from .records import record_of

_ARRAY = re.compile(
    r"""
    \s* \[ \s*
    (?: \{ \s* "                                # [{"text": ...
      | " (?: [^"\\\n] | \\. )* " \s* , \s* "   # ["One text.", "Another ...
    )
    """,
    re.VERBOSE,
)
_JSON_NAME = re.compile(r"\.json(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_FILLED = re.compile(r"\S")
_READ_CHARACTERS = 1 << 16
_DECODER = json.JSONDecoder(strict=False)


def recognize(file: CorpusFile) -> bool:
    # A file that is named as JSON and opens with anything else is refused, and not read as prose.
    is_named = bool(_JSON_NAME.search(file.path.name)) and file.head.lstrip()[:1] not in ("", "{")
    return is_named or bool(_ARRAY.match(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    with file.open() as stream:
        yield from cut_records(file, format_name, _records(stream, file))


def _records(stream: TextIO, file: CorpusFile) -> Iterator[Record]:
    watch = FieldWatch(file.reading, str(file.path))
    for number, (line, item) in enumerate(_Array(stream, file.path).items(), 1):
        row = item if isinstance(item, dict) else {file.reading.text_field: item}
        watch.see([row])
        yield record_of(row, number, line, file.reading, f"{file.path}, line {line}")
    watch.finish()


class _Array:
    """Holds little more of the file than one item."""

    def __init__(self, stream: TextIO, path: Path) -> None:
        self._stream, self._path = stream, path
        self._text, self._at, self._line = "", 0, 1

    def items(self) -> Iterator[tuple[int, object]]:
        """Each with the line that it starts on."""
        self._take("[")
        while self._next_character() != "]":
            yield self._line, self._item()
            if self._next_character() != "]":
                self._take(",")
        self._take("]")
        if self._next_character():
            raise self._invalid("text follows the array")

    def _item(self) -> object:
        while True:
            try:
                item, end = _DECODER.raw_decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                if len(self._text) - self._at > MAX_RECORD_CHARACTERS:
                    raise self._invalid(
                        f"no item ends within {MAX_RECORD_CHARACTERS:,} characters"
                    ) from error
                if not self._read_more():
                    raise self._invalid("this item is broken or cut short") from error
            else:
                self._advance(end)
                return item

    def _take(self, mark: str) -> None:
        if self._next_character() != mark:
            raise self._invalid(f"{mark!r} is missing" if self._next_character() else "it is cut short")
        self._advance(self._at + 1)

    def _next_character(self) -> str:
        """Passes over space. Empty at the file's end."""
        while not (found := _FILLED.search(self._text, self._at)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """Doubles what is held, so that a long item is decoded only a few times."""
        more = self._stream.read(max(len(self._text) - self._at, _READ_CHARACTERS))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _invalid(self, problem: str) -> InputError:
        return InputError(f"{self._path}, line {self._line}: {problem}. It is not one valid JSON array.")
