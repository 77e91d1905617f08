"""Reads a task from a user's table, and tells its kind by the columns."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.delimited import MAX_TITLE_ROWS
from wordkiln.formats.tables import as_number, is_number, without_invisible
from wordkiln.formats.text import compression_of, read_small_text
from wordkiln.formats.user_tables import table_rows
from wordkiln.progress import log
from wordkiln.settings.base import listed, some_of

from .benchmarks import SCORE_TITLE, WORD_TITLE
from .tasks import LABELLED_TEXTS, LABELLED_WORDS, RATED_TEXTS, RATED_WORDS, SENTENCE_PAIRS, Task

_TEXTS = "sentence|sent|text|question|frase|texto|sentença"
_PAIR_TITLE = re.compile(rf"({_TEXTS}|s)[ _.-]?[12ab]", re.IGNORECASE)
_TEXT_TITLE = re.compile(rf"{_TEXTS}|document|review|tweet|content|body|abstract", re.IGNORECASE)
_ONE_WORD_TITLE = re.compile(r"words?|term|lemma|token|palavra|termo", re.IGNORECASE)
_LABEL_TITLE = re.compile(r"label|class|category|topic|sentiment|classe|categoria|rótulo", re.IGNORECASE)
_TAG_TITLE = re.compile(r"[ux]?pos|tag|type", re.IGNORECASE)
_ID_TITLE = re.compile(r"(.*[ _.-])?(id|idx|index)|unnamed: 0", re.IGNORECASE)
_KNOWN_TITLES = (_PAIR_TITLE, _TEXT_TITLE, _ONE_WORD_TITLE, _LABEL_TITLE, WORD_TITLE)
_MISSING = re.compile(r"|#?n/?a|nan|null|[-?]", re.IGNORECASE)
# Chinese, Japanese and Thai have no spaces, and a word there has about two characters.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_][^\s\u0e00-\u0e7f\u3040-\u9fff]*")
_TRAIN, _TEST = {"train", "training", "treino"}, {"test", "testing", "teste"}
_DEVELOPMENT = {"dev", "val", "valid", "validation", "trial"}
# A column is what this share of its cells are.
_MOST = 0.8
_SAMPLED_CELLS = 500
# Texts have more words than this on average, and terms fewer.
_WORDS_OF_A_TEXT = 3.5
# Untitled labels of words repeat this often. Otherwise they are the second words of pairs.
_WORDS_PER_LABEL = 10
# The sentences of a pair are about as long as each other, unlike a title and its text.
_LENGTH_RATIO = 2.5
_MOST_NUMBERED_CLASSES = 20

# Its line, and its cells.
_Row = tuple[int, list[str]]


@dataclass(frozen=True, eq=False)
class _Column:
    number: int
    title: str
    cells: list[str]

    @property
    def name(self) -> str:
        return self.title or str(self.number)

    @cached_property
    def values(self) -> set[str]:
        return {cell for cell in set(self.cells) if not _MISSING.fullmatch(cell)}

    @cached_property
    def _sample(self) -> list[str]:
        cells = self.cells[:: len(self.cells) // _SAMPLED_CELLS + 1]
        return [cell for cell in cells if not _MISSING.fullmatch(cell)]

    @cached_property
    def is_numeric(self) -> bool:
        return sum(map(is_number, self._sample)) > _MOST * len(self._sample)

    @cached_property
    def mean_words(self) -> float:
        return statistics.fmean([len(_WORD.findall(cell)) for cell in self._sample] or [0])

    @property
    def is_whole(self) -> bool:
        return all(as_number(value).is_integer() for value in self.values if is_number(value))

    @property
    def is_split(self) -> bool:
        return (
            len(self.values) <= 9 and {each.lower() for each in self.values} <= _TRAIN | _TEST | _DEVELOPMENT
        )

    @property
    def is_id(self) -> bool:
        """By its title, or because it counts the rows."""
        if self.title:
            return bool(_ID_TITLE.fullmatch(self.title))
        is_first_and_whole = self.number == 1 and all(map(str.isdecimal, self.cells))
        return is_first_and_whole and all(int(one) < int(other) for one, other in pairwise(self.cells))

    @property
    def is_titled_as_labels(self) -> bool:
        return bool(_LABEL_TITLE.fullmatch(self.title) or _TAG_TITLE.fullmatch(self.title))

    def repeats(self, times: int) -> bool:
        return len(self.values) * times <= len(self.cells)


def read_task(path: Path, column: str | None = None, is_published: bool = False) -> Task | None:
    """None if the file has no texts and no single column of words. It may then be of word pairs or analogies.

    `column` is the title or the number of the column that has the labels or ratings.
    """
    try:
        header, body, is_tabbed = _table(path)
    except InputError:
        if column or _has_long_lines(path):
            raise
        return None
    width = len(header) or statistics.mode([len(cells) for _, cells in body] or [0])
    columns = [
        _Column(at + 1, header[at] if header else "", [row[at] if at < len(row) else "" for _, row in body])
        for at in range(width)
    ]
    if not column and (width < 2 or _is_parted_by_spaces(columns)):
        return None
    chosen = _chosen(path, columns, column) if column else None
    filled = [each for each in columns if each.values and each is not chosen]
    split = next((each for each in filled if each.is_split), None)
    others = [each for each in filled if each is not split and not each.is_id]
    texts = [] if _is_of_words(others) else _text_columns(others)
    items = texts or _word_column(others, is_target_chosen=chosen is not None)
    if not items:
        if chosen:
            raise InputError(f"{path}: has no column of words or texts to go with the column {chosen.name}.")
        return None
    for line, cells in body:
        # No text holds a tab, so a cell too many in such a file is only a remark.
        if len(cells) > width and not is_tabbed:
            raise InputError(
                f"{path}, line {line}: has {len(cells)} columns instead of {width}. "
                "Put double quotes around a text that holds the delimiter."
            )
    target = chosen or _target(path, [each for each in others if each not in items], len(items) == 2)
    kind = _kind(path, items, target, is_of_texts=bool(texts))
    if not is_published:
        log.info(
            "%s: is read as %s, from the columns %s.",
            path,
            kind,
            listed([each.name for each in (*items, target)]),
        )
    name = Path(path.stem).stem if compression_of(path) else path.stem
    lines = [line for line, _ in body]
    return _task(path, f"{name}:{column}" if column else name, kind, lines, items, target, split)


def _table(path: Path) -> tuple[list[str], list[_Row], bool]:
    """The header if there is one, the rows below it, and whether tabs part their cells."""
    table = table_rows(path)
    rows = [(line, cells) for line, row in table.rows if (cells := _cells(row))]
    if table.names is not None:
        return table.names, rows, False
    if all(len(cells) == 1 and len(cells[0].split()) <= 2 for _, cells in rows[MAX_TITLE_ROWS:] or rows):
        rows = [(line, cells[0].split()) for line, cells in rows]
    usual = statistics.median_high([len(cells) for _, cells in rows] or [0])
    # Titles and comments are narrower than the table. R's header lacks a title for its row numbers.
    start = next((at for at, (_, cells) in enumerate(rows) if _opens_table(cells, usual)), len(rows))
    rows = [row for row in rows[start:] if not (row[1][0].startswith("#") and len(row[1]) == 1)]
    if len(rows) < 2 or not _is_header(rows[0][1], [cells for _, cells in rows[1:]]):
        return [], rows, table.delimiter == "\t"
    (_, header), *body = rows
    if len(header) == usual - 1 and all(cells[0].isdecimal() for _, cells in body):
        header = ["", *header]
    return header, [row for row in body if row[1] != header], table.delimiter == "\t"


def _cells(row: Sequence[object]) -> list[str]:
    cells = ["" if value is None else without_invisible(str(value)).strip() for value in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _opens_table(cells: list[str], usual: int) -> bool:
    return len(cells) >= usual or (len(cells) > 1 and _has_known_title(cells))


def _has_known_title(cells: list[str]) -> bool:
    return any(title.fullmatch(cell) for title in _KNOWN_TITLES for cell in cells)


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    """Whether the row has a title where the others have numbers, or labels that it is not among."""
    if any(is_number(cell) for cell in first[1:]):
        return False
    columns = [_Column(at, "", [row[at] for row in rest if at < len(row)]) for at in range(len(first))]
    for cell, column in zip(first, columns, strict=True):
        if column.repeats(2) and cell in column.values:
            return False
    if _has_known_title(first):
        return True
    return all(len(_WORD.findall(cell)) < _WORDS_OF_A_TEXT for cell in first) and any(
        not is_number(cell) and (column.is_numeric or column.repeats(_WORDS_PER_LABEL))
        for cell, column in zip(first, columns, strict=True)
    )


def _has_long_lines(path: Path) -> bool:
    """Whether a table that cannot be read holds texts. If not, the reader of word pairs names its fault."""
    try:
        lines = read_small_text(path).split("\n")[:_SAMPLED_CELLS]
    except InputError:
        return True
    return statistics.median(line.count(" ") for line in lines) > 2 * _WORDS_OF_A_TEXT


def _is_parted_by_spaces(columns: list[_Column]) -> bool:
    """Whether these are word pairs such as `car road 7,5`, which only seem to have two columns."""
    if len(columns) > 2 or columns[0].title:
        return False
    rows = map(str.split, columns[0].cells)
    return (
        all(len(row) == 2 or (2 < len(row) <= 5 and is_number(row[-1])) for row in rows)
        and columns[1].is_numeric
    )


def _chosen(path: Path, columns: list[_Column], name: str) -> _Column:
    for column in columns:
        if name.lower() in (column.title.lower(), str(column.number)):
            return column
    raise InputError(f"{path}: has no column {name!r}. It has {some_of([each.name for each in columns])}.")


def _is_of_words(columns: list[_Column]) -> bool:
    """Whether a title says so. Any texts beside the words are then their definitions or examples."""
    return any(WORD_TITLE.search(each.title) or _ONE_WORD_TITLE.fullmatch(each.title) for each in columns)


def _text_columns(columns: list[_Column]) -> list[_Column]:
    """One column of texts, two of sentences, or none."""
    for title, count in ((_PAIR_TITLE, 2), (_TEXT_TITLE, 1)):
        if len(titled := [each for each in columns if title.fullmatch(each.title)]) == count:
            # A file of word pairs may be headed `question` and `answer`.
            is_of_words = len(columns) == 2 and titled[0].mean_words < 2 and not columns[1].repeats(2)
            return [] if is_of_words else titled
    texts = [each for each in columns if each.mean_words > _WORDS_OF_A_TEXT and not each.is_titled_as_labels]
    longest = sorted(texts, key=lambda each: -each.mean_words)[:2]
    if len(longest) == 2 and longest[0].mean_words < _LENGTH_RATIO * longest[1].mean_words:
        return [each for each in texts if each in longest]
    return longest[:1]


def _word_column(columns: list[_Column], is_target_chosen: bool) -> list[_Column]:
    """The column of words, unless a second one makes pairs of them."""
    if sum(bool(WORD_TITLE.search(each.title)) for each in columns) > 1:
        return []
    words = [
        each
        for each in columns
        if not (each.is_numeric or each.is_titled_as_labels or each.mean_words > _WORDS_OF_A_TEXT)
    ]
    titled = [each for each in words if _ONE_WORD_TITLE.fullmatch(each.title)]
    if is_target_chosen:
        return titled[:1] or sorted(words, key=lambda each: -len(each.values))[:1]
    if len(words) > 1:
        words = [each for each in words if each in titled or not each.repeats(_WORDS_PER_LABEL)]
    # Without titles, a column of repeated words before a score is taken for the first words of pairs.
    is_clear = titled or len(columns) == 2 or all(each.is_numeric for each in columns if each not in words)
    return words if len(words) == 1 and len(columns) > 1 and is_clear else []


def _target(path: Path, columns: list[_Column], is_of_pairs: bool) -> _Column:
    """The column of labels or ratings."""
    possible = [each for each in columns if each.is_numeric or each.is_titled_as_labels or each.repeats(2)]
    possible = [each for each in possible if len(each.values) > 1] or possible
    if is_of_pairs:
        possible = [each for each in possible if each.is_numeric]
    if not possible:
        lacking = "numbers that rate its sentence pairs" if is_of_pairs else "labels or ratings"
        raise InputError(f"{path}: has no column of {lacking}. Add one, with a header that names it.")
    likely = [
        each for each in possible if _LABEL_TITLE.fullmatch(each.title) or SCORE_TITLE.search(each.title)
    ]
    fractional = [each for each in possible if not each.is_whole]
    if not likely and is_of_pairs and len(fractional) == 1:
        likely = fractional
    if len(possible) > 1 and not likely:
        raise InputError(
            f"{path}: the columns {some_of([each.name for each in possible])} could each hold the labels or "
            f"ratings. Name one after a colon, as in {path.name}:{possible[0].name}."
        )
    if len(likely) > 1:
        log.info("%s: to test another column, name it, as in %s:%s.", path, path.name, likely[1].name)
    return (likely or possible)[0]


def _kind(path: Path, items: list[_Column], target: _Column, is_of_texts: bool) -> str:
    if len(items) == 2:
        if not target.is_numeric:
            raise InputError(f"{path}: sentence pairs need numbers, which the column {target.name} lacks.")
        return SENTENCE_PAIRS
    is_rated = target.is_numeric
    if is_rated and target.is_whole and not SCORE_TITLE.search(target.title):
        # Sets of texts often number their classes, while lists of words rate in whole numbers.
        most_classes = _MOST_NUMBERED_CLASSES if is_of_texts else 2
        is_rated = not target.is_titled_as_labels and len(target.values) > most_classes
    if is_of_texts:
        return RATED_TEXTS if is_rated else LABELLED_TEXTS
    return RATED_WORDS if is_rated else LABELLED_WORDS


def _task(
    path: Path,
    name: str,
    kind: str,
    lines: list[int],
    items: list[_Column],
    target: _Column,
    split: _Column | None,
) -> Task:
    rows = [
        row
        for row, cell in enumerate(target.cells)
        if cell in target.values and all(column.cells[row] for column in items)
    ]
    if len(rows) < len(lines):
        first = lines[min(set(range(len(lines))) - set(rows))]
        log.warning(
            "%s: %d rows with an empty cell are left out, from line %d.", path, len(lines) - len(rows), first
        )
    if rows and _is_total(items[0].cells[rows[-1]], [target.cells[row] for row in rows]):
        rows.pop()
    is_test: list[bool] = []
    if split and kind != SENTENCE_PAIRS:
        rows, is_test = _split_rows(rows, [cell.lower() for cell in split.cells])
    values, is_labelled = [target.cells[row] for row in rows], kind in (LABELLED_TEXTS, LABELLED_WORDS)
    for row, value in zip(rows, values, strict=True):
        if target.is_numeric and not is_labelled and not is_number(value):
            raise InputError(f"{path}, line {lines[row]}: expected a number as the rating, not {value!r}.")
    if is_labelled:
        values = [f"{as_number(value):g}" if is_number(value) else value for value in values]
        _check_labels(path, target.name, Counter(values))
    return Task(
        name,
        kind,
        items=[items[0].cells[row] for row in rows],
        partners=[column.cells[row] for column in items[1:] for row in rows],
        labels=values if is_labelled else [],
        ratings=[] if is_labelled else list(map(as_number, values)),
        is_test=is_test,
    )


def _is_total(last_item: str, values: list[str]) -> bool:
    """Whether the last row is a spreadsheet's sum of the others, and not a rating of the word `total`."""
    if not (last_item.lower().startswith(("total", "sum")) and all(map(is_number, values))):
        return False
    *others, last = map(as_number, values)
    return math.isclose(last, sum(others), rel_tol=0.01)


def _split_rows(rows: list[int], parts: list[str]) -> tuple[list[int], list[bool]]:
    """The rows of the training part and of the test part, for which a development part may stand in."""
    present = {parts[row] for row in rows}
    tested = present & _TEST or present & _DEVELOPMENT
    if not (tested and present & _TRAIN):
        return rows, []
    rows = [row for row in rows if parts[row] in _TRAIN | tested]
    return rows, [parts[row] in tested for row in rows]


def _check_labels(path: Path, column: str, counts: Counter[str]) -> None:
    if len(counts) < 2:
        raise InputError(f"{path}: the column {column} needs at least two different labels.")
    if 2 * len(counts) > counts.total():
        raise InputError(
            f"{path}: the column {column} has {len(counts):,} labels for {counts.total():,} rows, so they "
            "cannot be learned. Give each label several rows."
        )
