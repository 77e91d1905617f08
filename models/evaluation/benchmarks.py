"""Reads word-similarity benchmarks: two words and a human score a row."""

import re
from dataclasses import dataclass
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.tables import Row, as_number, is_number, read_rows
from wordkiln.progress import log
from wordkiln.settings.base import listed

_PART_OF_SPEECH = re.compile(r"-[nvj]$")
SCORE_TITLE = re.compile(
    r"""
    simlex | similar | relatedness | score | rating | \bmean\b  # Anywhere, as in `Human (mean)`,
    | ^sim$ | ^nota$                                            # or as the whole title.
    """,
    re.IGNORECASE | re.VERBOSE,
)
# `Word 1`, `w2`, `term_a`.
WORD_TITLE = re.compile(r"^(?:word|w|term|palavra)[ _-]?(?:(?P<first>[1a])|[2b])$", re.IGNORECASE)
# What stands where a score is missing, or was mistyped. Any other word there is a column's title.
_NO_SCORE = re.compile(
    r"""
    \W* (n/?a | nan | null | none | inf\w*)? \W*  # `n/a`, `?` or nothing
    | .* \d .*                                    # `about 7`
    | \# .*                                       # a spreadsheet's `#VALUE!`
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MOST_TITLE_ROWS = 5
_LABEL_TITLE = re.compile(
    r"(pos|tag|label|type|kind|class|category|relation|source|id|notes?|comments?)[ _-]?\d?", re.IGNORECASE
)
_TAG = re.compile(r"[A-Za-z]|(?i:noun|verb|adj|adjective|adv|adverb|propn|nn|vb|jj|rb)")
# `pair_007`, `Q12`.
_ID = re.compile(r"\D*\d[\d\W]*")
# A column holds labels if both columns of words have this many times its distinct values.
_WORDS_PER_LABEL = 3
# A column is what this share of its rows are. One with text on fewer holds remarks.
_MOST_ROWS = 0.8
_ROWS_TO_TELL = 10


@dataclass(frozen=True)
class Benchmark:
    name: str
    firsts: list[str]
    seconds: list[str]
    scores: list[float]


@dataclass(frozen=True)
class _Columns:
    """Where a row has its two words and its score, and the most cells that it may have."""

    first: int
    second: int
    score: int
    width: int

    def fit(self, cells: list[str]) -> bool:
        if not max(self.first, self.second, self.score) < len(cells) <= self.width:
            return False
        return bool(cells[self.first] and cells[self.second]) and is_number(cells[self.score])


def read_benchmark(path: Path) -> Benchmark:
    rows = [row for row in read_rows(path, _is_pair) if not _is_lone_number(row.cells)]
    start = next((at for at, row in enumerate(rows) if _is_pair(row.cells)), None)
    if start is None or start > _MOST_TITLE_ROWS:
        raise InputError(
            f"{path}: not a similarity benchmark or a task. Each row needs two words or sentences and a "
            "score, or a word or a text and its label or rating."
        )
    above, first_pair = rows[:start], rows[start]
    header = next((row.cells for row in reversed(above) if _is_header(row.cells)), [])
    columns = _find_columns(path, header, rows[start:])
    rows = _damaged_pairs(path, above, first_pair, columns) + rows[start:]
    for row in rows:
        if not columns.fit(row.cells):
            raise InputError(
                f"{path}, line {row.line}: expected two words and a score, as on line {first_pair.line}."
            )
    firsts = [row.cells[columns.first] for row in rows]
    seconds = [row.cells[columns.second] for row in rows]
    # MEN marks every word with its part of speech.
    if all(map(_PART_OF_SPEECH.search, firsts + seconds)):
        firsts, seconds = [first[:-2] for first in firsts], [second[:-2] for second in seconds]
    return Benchmark(path.stem, firsts, seconds, [as_number(row.cells[columns.score]) for row in rows])


def _damaged_pairs(path: Path, above: list[Row], first_pair: Row, columns: _Columns) -> list[Row]:
    """A row above the first pair is a title, unless it has a pair's shape and its score is what is wrong."""
    shaped = [
        row
        for row in above
        if not _is_header(row.cells)
        and max(columns.first, columns.second) < len(row.cells) <= len(first_pair.cells)
    ]
    if any(_is_header(row.cells) for row in above):
        return shaped
    damaged = [
        row
        for row in shaped
        if len(row.cells) <= columns.score or _NO_SCORE.fullmatch(row.cells[columns.score])
    ]
    if shaped and not damaged:
        log.info("%s, line %d: is read as a header.", path, shaped[-1].line)
    return damaged


def _find_columns(path: Path, header: list[str], pairs: list[Row]) -> _Columns:
    line, cells = pairs[0]
    first, second = _titled_words(header, cells) or _untitled_words(path, header, pairs)
    numeric = [at for at, cell in enumerate(cells) if is_number(cell)]
    titled = [at for at in numeric if len(header) >= len(cells) and SCORE_TITLE.search(header[at])]
    # An untitled number before the words is a row number.
    after_words = [at for at in numeric if at > first]
    if not titled and len(after_words) != 1:
        raise InputError(
            f"{path}, line {line}: has {len(after_words)} numbers after the words. "
            "Add a header row that names one column `score`."
        )
    return _Columns(first, second, score=(titled or after_words)[0], width=max(len(header), len(cells)))


def _titled_words(header: list[str], cells: list[str]) -> tuple[int, int] | None:
    titles = {at: title for at, cell in enumerate(header) if (title := WORD_TITLE.search(cell))}
    # R writes no title over its row numbers, so a short header may be out of step with the rows.
    if len(titles) != 2 or len(header) < len(cells):
        return None
    first, second = sorted(titles, key=lambda at: not titles[at]["first"])
    return first, second


def _untitled_words(path: Path, header: list[str], pairs: list[Row]) -> tuple[int, int]:
    """The two columns of text that are left when labels and ids are set aside."""
    width = max(len(row.cells) for row in pairs)
    columns = {
        at: [cell for row in pairs for cell in row.cells[at : at + 1] if _is_word(cell)]
        for at in range(width)
    }
    texts = {at: cells for at, cells in columns.items() if len(cells) > len(pairs) * _MOST_ROWS}
    if len(texts) < 2:
        # Damaged rows, which are then named one by one.
        first = _word_column(pairs[0].cells)
        return first, first + 1
    titles = header if len(header) >= len(pairs[0].cells) else []
    titled = {at for at, title in enumerate(titles) if _LABEL_TITLE.fullmatch(title)}
    tags = {at for at, cells in texts.items() if _mostly(_TAG, cells)}
    distinct = {at: len(set(cells)) for at, cells in texts.items()}
    second_most = sorted(distinct.values())[-2]
    repetitive = {at for at in texts if distinct[at] * _WORDS_PER_LABEL <= second_most}
    ids = {at for at, cells in texts.items() if _mostly(_ID, cells)}
    words = list(texts)
    for labels in (titled, tags, repetitive, ids):
        if len(others := [at for at in words if at not in labels]) >= 2:
            words = others
    if len(words) > 2:
        raise InputError(
            f"{path}, line {pairs[0].line}: columns {listed([str(at + 1) for at in words])} could each hold "
            "the words. Add a header row that names two columns `word1` and `word2`."
        )
    if len(pairs) >= _ROWS_TO_TELL and (labelled := tags.intersection(words)):
        raise InputError(
            f"{path}: column {min(labelled) + 1} holds labels, which leaves too few columns of words. "
            "Each row needs two words and a score."
        )
    if len(texts) > 2:
        log.info("%s: its words are read from columns %d and %d.", path, words[0] + 1, words[1] + 1)
    return words[0], words[1]


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells) * _MOST_ROWS


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_number(cell)


def _is_lone_number(cells: list[str]) -> bool:
    """What is left of an empty row in a numbered table."""
    return len(cells) == 1 and cells[0].isdecimal()


def _word_column(cells: list[str]) -> int:
    return next((at for at, cell in enumerate(cells) if _is_word(cell)), len(cells))


def _is_pair(cells: list[str]) -> bool:
    return sum(map(_is_word, cells)) >= 2 and any(map(is_number, cells))


def _is_header(cells: list[str]) -> bool:
    return any(SCORE_TITLE.search(cell) or WORD_TITLE.search(cell) for cell in cells)


def names_a_score(cells: list[str]) -> bool:
    """Whether this is a header with titles for two words and a score."""
    return sum(bool(WORD_TITLE.search(cell)) for cell in cells) == 2 and any(map(SCORE_TITLE.search, cells))
