"""Reads word-similarity benchmarks: two words and a human score a row."""

import csv
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.text import open_text
from wordkiln.resources.samples import BENCHMARKS, gensim_data

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_PART_OF_SPEECH = re.compile(r"-[nvj]$")
_SCORE_TITLE = re.compile(r"sim|score|mean|rating|gold", re.IGNORECASE)
_TITLE_ROWS = 5

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Benchmark:
    name: str
    firsts: list[str]
    seconds: list[str]
    scores: list[float]


def read_benchmark(given: str) -> Benchmark:
    """Read a benchmark that ships with gensim by its name, or any by its path."""
    path = gensim_data(BENCHMARKS[given]) if given in BENCHMARKS else Path(given).expanduser()
    if not path.is_file():
        raise InputError(f"{given}: no such benchmark. Give a file, or one of {', '.join(BENCHMARKS)}.")
    with open_text(path) as file:
        lines = unicodedata.normalize("NFC", file.read()).split("\n")
    numbered = [
        (number, line) for number, line in enumerate(lines, 1) if not line.lstrip('" ').startswith("#")
    ]
    rows = max((_split(numbered, mark) for mark in "\t;, "), key=lambda rows: sum(map(_is_pair, rows)))
    start = next((at for at, row in enumerate(rows) if _is_pair(row)), None)
    if start is None or start > _TITLE_ROWS:
        raise InputError(f"{path}: not a similarity benchmark. Each row needs two words and a score.")
    header, rows = rows[start - 1][1] if start else [], rows[start:]

    word = next(at for at, cell in enumerate(rows[0][1]) if _is_word(cell))
    score = _score_column(path, header, rows[0], word + 2)
    width = max(len(cells) for _, cells in [(0, header), rows[0]])
    for number, cells in rows:
        if not (
            score < len(cells) <= width
            and cells[word]
            and cells[word + 1]
            and _NUMBER.fullmatch(cells[score])
        ):
            raise InputError(
                f"{path}, line {number}: expected two words and a score, as on line {rows[0][0]}."
            )
    firsts, seconds = ([cells[at] for _, cells in rows] for at in (word, word + 1))
    # MEN marks every word with its part of speech.
    if all(map(_PART_OF_SPEECH.search, firsts + seconds)):
        firsts, seconds = [first[:-2] for first in firsts], [second[:-2] for second in seconds]
    name = given if given in BENCHMARKS else path.stem
    return Benchmark(name, firsts, seconds, [float(cells[score].replace(",", ".")) for _, cells in rows])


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


def _is_pair(row: Row) -> bool:
    cells = row[1]
    word = next((at for at, cell in enumerate(cells) if _is_word(cell)), len(cells))
    return any(map(_NUMBER.fullmatch, cells[word + 2 :])) and _is_word(cells[word + 1])


def _score_column(path: Path, header: list[str], row: Row, first: int) -> int:
    numeric = [at for at, cell in enumerate(row[1]) if at >= first and _NUMBER.fullmatch(cell)]
    titled = [at for at in numeric if at < len(header) and _SCORE_TITLE.search(header[at])]
    if len(numeric) > 1 and (not titled or len(header) < len(row[1])):
        raise InputError(
            f"{path}, line {row[0]}: has {len(numeric)} numbers after the words. "
            "Add a header row that names one column `score`."
        )
    return (titled or numeric)[0]
