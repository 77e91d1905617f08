"""word2vec's text format, and GloVe's, which lacks the header. Arrow converts the numbers, on threads."""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Floats
from wordkiln.compute.threads import in_order
from wordkiln.errors import InputError
from wordkiln.formats.text import open_text, whole_blocks
from wordkiln.progress import log

from ..vectors import Vectors
from .selection import Selection, checked

NUMBER = re.compile(
    r"""
    [-+]? (
        (\d+ \.? \d* | \. \d+) (e [-+]? \d+)?  # 1, 0.25, .5 or 1e-3
        | nan | inf (inity)?
    )
    """,
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
# A word may end in " 66" or " 0.000", but one that ends like this is a row with a number too many.
_SURPLUS = re.compile(
    r"""
    [ ] (
        - \d+ \. \d+                       # -0.25
        | \d+ \. (?= \d* [1-9] ) \d{4,}  # 0.2513
    )
    (e [-+]? \d+)? $
    """,
    re.VERBOSE,
)
_BLOCK_CHARACTERS = 2_000_000
_NUMBERS_PER_BATCH = 200_000
_SAMPLE_LINES = 20
_THREADS = min(pa.cpu_count(), 8)
_CUT_WORDS = "wordkiln.cut_words"
# The start of a character, and then the end of the word.
_CUT_CHARACTER = re.compile(rb"[\xc2-\xf4][\x80-\xbf]{0,2}[ \t]")


def _mend_cut_word(error: UnicodeError) -> tuple[str, int]:
    """word2vec cuts a long word at a byte, which may be inside a character. Other bad bytes are errors."""
    if isinstance(error, UnicodeDecodeError) and _CUT_CHARACTER.match(error.object, error.start):
        return "\ufffd", error.end
    raise error


codecs.register_error(_CUT_WORDS, _mend_cut_word)


def write_text(words: list[str], matrix: Floats, file: IO[bytes], header: bool) -> None:
    """Each number has the fewest digits that read back to the same float."""
    dim = matrix.shape[1]
    size = max(_NUMBERS_PER_BATCH // dim, 1)

    def lines(first: int) -> bytes:
        numbers = pa.array(np.asarray(matrix[first : first + size], np.float32).ravel()).cast(pa.string())
        rows = pc.binary_join(pa.ListArray.from_arrays(np.arange(0, len(numbers) + 1, dim), numbers), " ")
        joined = pc.binary_join_element_wise(pa.array(words[first : first + size]), " ", rows, "\n", "")
        return bytes(joined.buffers()[2][: pc.sum(pc.binary_length(joined)).as_py()])

    if header:
        file.write(f"{len(words)} {dim}\n".encode())
    with closing(in_order(lines, range(0, len(words), size), _THREADS)) as batches:
        file.writelines(batches)


def read_text(path: Path, selection: Selection) -> Vectors:
    with open_text(path, remedy="Is this a file of word vectors?", errors=_CUT_WORDS) as file:
        opening = [file.readline(_BLOCK_CHARACTERS) for _ in range(_SAMPLE_LINES)]
        declared, dim = _shape(opening, path)
        header_lines = 0
        if declared is not None:
            header_lines = 1 + next(at for at, line in enumerate(opening) if line.strip())
        texts = whole_blocks(file, _BLOCK_CHARACTERS, ["\n"], path, "".join(opening[header_lines:]))
        blocks = _numbered(texts, 1 + header_lines, selection.limit)
        parse = partial(_parse, dim=dim, selection=selection, path=path)
        words: list[str] = []
        # One buffer that grows in place, so that the matrix is never held twice.
        numbers, rows = bytearray(), 0
        with closing(in_order(parse, blocks, _THREADS)) as parsed:
            for some_words, matrix, count in parsed:
                words += some_words
                numbers += matrix.tobytes()
                rows += count
    if declared not in (None, rows) and rows != selection.limit:
        raise InputError(f"{path}: has {rows} vectors, not the {declared} of its header. Is it truncated?")
    if cut := [word for word in words if word.endswith("\ufffd")]:
        log.warning("%s: %d words end inside a UTF-8 character, such as %r.", path, len(cut), cut[0])
    return checked(words, np.frombuffer(numbers, np.float32).reshape(-1, dim), path)


def _shape(opening: list[str], path: Path) -> tuple[int | None, int]:
    """The number of rows that the header declares, if there is one, and the dimensions."""
    rows = [line.replace("\t", " ").rstrip(" \n").split(" ") for line in opening if line.strip(" \t\n")]
    if not rows:
        raise InputError(f"{path}: has no vectors.")
    # A key may hold spaces, and even end in a number, but not on every line.
    widths = [_numbers_at_end(row) for row in rows]
    first = list(filter(None, rows[0]))
    usual = max(widths[1:] or widths, key=widths[1:].count)
    is_header = len(first) == 2 and all(map(str.isdecimal, first)) and (usual != 1 or first[1] == "1")
    dim = int(first[1]) if is_header else max(widths, key=lambda width: (widths.count(width), width))
    if is_header and len(rows) > 1 and usual != dim and dim not in widths[1:]:
        raise InputError(f"{path}, line 1: the header says {dim} dimensions, but the rows have {usual}.")
    if not dim:
        raise InputError(f"{path}, line 1: not a word and its vector. Is this word2vec or GloVe text?")
    return int(first[0]) if is_header else None, dim


def _numbers_at_end(row: list[str]) -> int:
    """The first field is a word, whatever it looks like."""
    last_first = [field for field in reversed(row[1:]) if field]
    return len(list(takewhile(NUMBER.fullmatch, last_first)))


def _numbered(texts: Iterator[str], line: int, limit: int | None) -> Iterator[tuple[int, str]]:
    """Each block with the number of its first line, until `limit` lines that are not blank have gone by."""
    for text in texts:
        if limit is not None:
            lines = text.split("\n")
            filled = [at for at, each in enumerate(lines) if each.strip(" \t")]
            if len(filled) >= limit:
                yield line, "\n".join(lines[: filled[limit - 1] + 1])
                return
            limit -= len(filled)
        yield line, text
        line += text.count("\n")


def _parse(
    block: tuple[int, str], dim: int, selection: Selection, path: Path
) -> tuple[list[str], Floats, int]:
    """The block's wanted words, their vectors, and its number of rows."""
    first_line, text = block
    lines = [line.rstrip(" ") for line in text.replace("\t", " ").split("\n")]
    rows = list(filter(None, lines))
    count = len(rows)

    def fault(row: str) -> InputError:
        where = f"{path}, line {first_line + lines.index(row)}"
        return InputError(f"{where}: not a word and its vector of {dim} numbers.")

    if selection.words is not None:
        heads = selection.first_fields
        rows = [row for row in rows if row[: row.find(" ")] in heads]
    try:
        words, matrix = _split(rows, dim)
    except ValueError:
        # Columns may be lined up with runs of spaces. Failing that, find the line at fault.
        tidy = [re.sub("  +", " ", row) for row in rows]
        for row, line in zip(tidy, rows, strict=True):
            fields = row.rsplit(" ", dim)[1:]
            if len(fields) < dim or not all(map(NUMBER.fullmatch, fields)):
                raise fault(line) from None
        words, matrix = _split([row.replace(" +", " ") for row in tidy], dim)
    for row, word in zip(rows, words, strict=True):
        if " " in word and _SURPLUS.search(word):
            raise fault(row)
    kept = [row for row, word in enumerate(words) if selection.wants(word)]
    if len(kept) < len(words):
        words, matrix = [words[row] for row in kept], matrix[kept]
    return words, matrix, count


def _split(rows: list[str], dim: int) -> tuple[list[str], Floats]:
    # The last fields are the vector, since a word may hold spaces.
    fields = pc.split_pattern(pa.array(rows, pa.string()), " ", max_splits=dim, reverse=True).flatten()
    if len(fields) != len(rows) * (dim + 1):
        raise ValueError("a row is short")
    is_word = np.zeros(len(fields), np.bool_)
    is_word[:: dim + 1] = True
    matrix = fields.filter(~is_word).cast(pa.float32()).to_numpy().reshape(-1, dim)
    return [word.strip(" ") or word for word in fields.filter(is_word).to_pylist()], matrix
