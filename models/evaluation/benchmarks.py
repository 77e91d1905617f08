"""Reads word-similarity benchmarks: two words and a human score a row."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.text import table_lines
from wordkiln.progress import log

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_PART_OF_SPEECH = re.compile(r"-[nvj]$")
_SCORE_TITLE = re.compile(r"simlex|similar|^sim$|relatedness|score|\bmean\b|rating|^nota$", re.IGNORECASE)
_WORD_TITLE = re.compile(r"^(word|w|term|palavra)[ _-]?[12ab]$", re.IGNORECASE)
# What stands where a score is missing, or was mistyped. Any other word there is a column's title.
_NO_SCORE = re.compile(r"\W*(n/?a|nan|null|none|inf\w*)?\W*|.*\d.*|#.*", re.IGNORECASE)
_TITLE_ROWS = 5

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Benchmark:
    name: str
    firsts: list[str]
    seconds: list[str]
    scores: list[float]


def read_benchmark(path: Path) -> Benchmark:
    lines = table_lines(path)
    numbered = [
        (number, line) for number, line in enumerate(lines, 1) if not line.lstrip('" ').startswith("#")
    ]
    rows = max((_split(numbered, mark) for mark in "\t;, "), key=lambda rows: sum(map(_is_pair, rows)))
    start = next((at for at, row in enumerate(rows) if _is_pair(row)), None)
    if start is None or start > _TITLE_ROWS:
        raise InputError(f"{path}: not a similarity benchmark. Each row needs two words and a score.")
    above, (model_line, model) = rows[:start], rows[start]
    word = _word_column(model)
    header = next((cells for _, cells in reversed(above) if _is_header(cells)), [])
    score = _score_column(path, header, rows[start], word)
    width = max(len(header), len(model))
    # A row above the first pair is a title, unless it has a pair's shape: then it is a damaged pair.
    shaped = [row for row in above if not _is_header(row[1]) and word + 2 <= len(row[1]) <= len(model)]
    damaged = [row for row in shaped if header or _NO_SCORE.fullmatch("".join(row[1][score : score + 1]))]
    if shaped and not damaged:
        log.info("%s, line %d: is read as a header.", path, shaped[-1][0])
    rows = damaged + rows[start:]
    for number, cells in rows:
        if not (
            max(score, word + 1) < len(cells) <= width
            and cells[word]
            and cells[word + 1]
            and _NUMBER.fullmatch(cells[score])
        ):
            raise InputError(
                f"{path}, line {number}: expected two words and a score, as on line {model_line}."
            )
    firsts, seconds = ([cells[at] for _, cells in rows] for at in (word, word + 1))
    # MEN marks every word with its part of speech.
    if all(map(_PART_OF_SPEECH.search, firsts + seconds)):
        firsts, seconds = [first[:-2] for first in firsts], [second[:-2] for second in seconds]
    return Benchmark(path.stem, firsts, seconds, [float(cells[score].replace(",", ".")) for _, cells in rows])


def _split(lines: list[tuple[int, str]], delimiter: str) -> list[Row]:
    """The rows that hold more than a row number, without their empty last cells."""
    rows = []
    for number, line in lines:
        cells = (
            line.split()
            if delimiter == " "
            else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        )
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if any(cell.strip("\t;,") for cell in cells) and not (len(cells) == 1 and cells[0].isdecimal()):
            rows.append((number, cells))
    return rows


def _is_word(cell: str) -> bool:
    return bool(cell) and not _NUMBER.fullmatch(cell)


def _word_column(cells: list[str]) -> int:
    return next((at for at, cell in enumerate(cells) if _is_word(cell)), len(cells))


def _is_pair(row: Row) -> bool:
    cells, second = row[1], _word_column(row[1]) + 1
    return second < len(cells) and _is_word(cells[second]) and any(map(_NUMBER.fullmatch, cells))


def _is_header(cells: list[str]) -> bool:
    return any(_SCORE_TITLE.search(cell) or _WORD_TITLE.search(cell) for cell in cells)


def _score_column(path: Path, header: list[str], row: Row, word: int) -> int:
    numeric = [at for at, cell in enumerate(row[1]) if _NUMBER.fullmatch(cell)]
    titled = [at for at in numeric if len(header) >= len(row[1]) and _SCORE_TITLE.search(header[at])]
    # An untitled number before the words is a row number.
    after_words = [at for at in numeric if at > word]
    if not titled and len(after_words) != 1:
        raise InputError(
            f"{path}, line {row[0]}: has {len(after_words)} numbers after the words. "
            "Add a header row that names one column `score`."
        )
    return (titled or after_words)[0]
