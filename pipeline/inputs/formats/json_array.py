"""One JSON array of objects or of strings, decoded an item at a time."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import TextIO

import ijson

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
_READ_CHARACTERS = 1 << 16
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*"'
_UP_TO_LAST_STRING = re.compile(rf'(?:[^"]*+{_STRING})*', re.DOTALL)
_STRING_OR_CONSTANT = re.compile(rf"{_STRING}|NaN|-?Infinity", re.DOTALL)
# Python's `json` and JSON Lines take these, but ijson refuses or alters them: NaN, Infinity, and strings with
# control characters or half a surrogate pair. Each passes through it as a string that opens with `_WRAPPED`.
_NOT_FOR_IJSON = re.compile(r'^[^"]|[\0-\x1f]|\\u(?:[dD][89a-fA-F]|0000)')
_WRAPPED = "\0"


def recognize(file: CorpusFile) -> bool:
    # A file that is named as JSON and opens with anything else is refused, and not read as prose.
    is_named = bool(_JSON_NAME.search(file.path.name)) and file.head.lstrip()[:1] not in ("", "{")
    return is_named or bool(_ARRAY.match(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    with file.open() as stream:
        yield from cut_records(file, format_name, _records(stream, file))


def _records(stream: TextIO, file: CorpusFile) -> Iterator[Record]:
    watch = FieldWatch(file.reading, str(file.path))
    for number, (line, item) in enumerate(_items(stream, file.path), 1):
        row = item if isinstance(item, dict) else {file.reading.text_field: item}
        watch.see([row])
        yield record_of(row, number, line, file.reading, f"{file.path}, line {line}")
    watch.finish()


def _items(stream: TextIO, path: Path) -> Iterator[tuple[int, object]]:
    """Each with the line that it starts on. Little more of the file is held than one item."""
    events = _events(stream, path)
    line, event, _ = next(events)
    if event != "start_array":
        raise _invalid(path, line, "'[' is missing")
    depth = 0
    for line, event, value in events:
        if depth == 0:
            first_line, item = line, ijson.ObjectBuilder()
        depth += event.startswith("start_") - event.startswith("end_")
        if depth >= 0:
            item.event(event, _as_json_decodes(value))
        if depth == 0:
            yield first_line, item.value


def _events(stream: TextIO, path: Path) -> Iterator[tuple[int, str, object]]:
    """ijson tells no line numbers, so it is fed a line at a time."""
    found = ijson.sendable_list()
    parser, line, held = ijson.basic_parse_coro(found), 1, ""
    try:
        while held or (held := stream.read(_READ_CHARACTERS)):
            more = stream.read(max(len(held), _READ_CHARACTERS))
            strings = _UP_TO_LAST_STRING.match(held)
            end = strings.end() if strings and more else len(held)
            if len(held) - end > MAX_RECORD_CHARACTERS:
                raise _invalid(path, line, f"no text ends within {MAX_RECORD_CHARACTERS:,} characters")
            for piece in _STRING_OR_CONSTANT.sub(_wrapped, held[:end]).encode().splitlines(keepends=True):
                parser.send(piece)
                yield from ((line, event, value) for event, value in found)
                found.clear()
                line += piece.endswith(b"\n")
            held = held[end:] + more
        parser.close()
    except ijson.JSONError as error:
        problem = str(error).partition("\n")[0].rstrip(".")
        raise _invalid(path, line, "the file is cut short" if "EOF" in problem else problem) from error
    yield from ((line, event, value) for event, value in found)


def _wrapped(token: re.Match[str]) -> str:
    if not _NOT_FOR_IJSON.search(token[0]):
        return token[0]
    return json.dumps(_WRAPPED + token[0]) + "\n" * token[0].count("\n")


def _as_json_decodes(value: object) -> object:
    if isinstance(value, str) and value.startswith(_WRAPPED):
        return json.loads(value.removeprefix(_WRAPPED), strict=False)
    return float(value) if isinstance(value, Decimal) else value


def _invalid(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path}, line {line}: {problem}. It is not one valid JSON array.")
