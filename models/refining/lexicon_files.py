"""Reads a user's synonyms and antonyms.

A row is a word and the words that it is linked to. The relation is told by a column of labels, by the
columns' titles or by the file's name, in that order.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.tables import Row, is_number, read_rows
from wordkiln.progress import log

_RELATIONS = {
    "synonym": re.compile(r"syn|syns|synonym(s|y)?|sin[oôó]nimos?|similar|attract", re.IGNORECASE),
    "antonym": re.compile(r"ant|ants|antonym(s|y)?|ant[oôó]nimos?|opposites?|repel", re.IGNORECASE),
}
_OTHER_RELATION = re.compile(
    r"(hyper|hypo|mero|holo|co-?hypo)nym(s|y)?|related|unrelated|random", re.IGNORECASE
)
_IN_A_NAME = {
    "synonym": re.compile(r"synonym|sin[oôó]nim|attract|(?<![a-z])syns?(?![a-z])", re.IGNORECASE),
    "antonym": re.compile(r"antonym|ant[oôó]nim|opposite|repel|(?<![a-z])ants?(?![a-z])", re.IGNORECASE),
}
_WORD_TITLE = re.compile(r"(word|term|source|target|lemma|headword|palavra|w)[ _-]?[12ab]?", re.IGNORECASE)
_LABEL_TITLE = re.compile(r"rel|relation(ship)?|label|type|kind|link|relação|tipo", re.IGNORECASE)
# Attract-Repel's files write `en_cheap`.
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2}_")
_LIST_MARKS = re.compile("[/|,;]")
_MOST_TITLE_ROWS = 5
_REMEDY = "Write two words and `synonym` or `antonym` on each line."


class Entry(NamedTuple):
    relation: str
    word: str
    other: str


def read_lexicon_file(path: Path) -> list[Entry]:
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {problem}. Give --lexicon wordnet, or a file of synonyms or antonyms.")
    header, rows = _below_header(path, _without_empty_columns(read_rows(path)))
    label_column = _label_column(header, rows)
    if label_column is None:
        entries = list(_unlabelled(path, header, rows))
    else:
        entries = list(_labelled(path, header, rows, label_column))
    if not entries:
        raise InputError(f"{path}: has no pairs of words. {_REMEDY}")
    openings = {word[:3] for entry in entries for word in entry[1:]}
    if len(openings) == 1 and _LANGUAGE_PREFIX.fullmatch(openings.pop()):
        return [Entry(relation, word[3:], other[3:]) for relation, word, other in entries]
    return entries


def _relation(cell: str) -> str | None:
    return next((name for name, pattern in _RELATIONS.items() if pattern.fullmatch(cell)), None)


def _is_label(cell: str) -> bool:
    return bool(_relation(cell) or _OTHER_RELATION.fullmatch(cell))


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    filled = {at for row in rows for at, cell in enumerate(row.cells) if cell}
    return [Row(line, [cell for at, cell in enumerate(cells) if at in filled]) for line, cells in rows]


def _below_header(path: Path, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Titles may stand above a header, but no row that has the shape of the last one."""
    for at, (line, cells) in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _is_header(cells, below=rows[at + 1 : at + 2]):
            log.info("%s, line %d: is read as a header.", path, line)
            return cells, [row for row in rows[at + 1 :] if row.cells != cells]
        if len(cells) == len(rows[-1].cells) > 1 and not any(":" in cell for cell in cells):
            break
    return [], rows


def _is_header(cells: list[str], below: list[Row]) -> bool:
    """`word1, word2`, `word, synonyms, antonyms`, or a `relation` that stands over a label."""
    for row in below:
        columns = list(zip(cells, row.cells, strict=False))
        if any(_LABEL_TITLE.fullmatch(title) and _is_label(cell) for title, cell in columns):
            return True
        # `word term synonym` may be a labelled pair.
        if any(_is_label(title) and _is_label(cell) for title, cell in columns):
            return False
    words = sum(bool(_WORD_TITLE.fullmatch(cell)) for cell in cells)
    return words > 1 or (words == 1 and any(map(_is_label, cells)))


def _label_column(header: list[str], rows: list[Row]) -> int | None:
    """In a long list of words, `opposite` is sometimes just a word. A label is in at least half the rows."""
    if titled := [at for at, title in enumerate(header) if _LABEL_TITLE.fullmatch(title)]:
        return titled[0]
    full = [row.cells for row in rows if len(row.cells) > 2]
    counts = {at: sum(_is_label(cells[at]) for cells in full) for at in (2, 0, 1)}
    column = max(counts, key=lambda at: counts[at])
    is_usual = 2 * counts[column] >= max(len(full), sum(len(row.cells) > 1 for row in rows) / 2, 1)
    return column if is_usual else None


def _labelled(path: Path, header: list[str], rows: list[Row], label_column: int) -> Iterator[Entry]:
    """Only under a header may there be further columns, such as notes."""
    width = max(len(header), 3)
    word_columns = _word_columns(header)
    if len(word_columns) != 2:
        word_columns = [at for at in range(width) if at != label_column][:2]
    for line, cells in dropwhile(lambda row: len(row.cells) == 1, rows):
        wanted = [cells[at] for at in (*word_columns, label_column) if at < len(cells) and cells[at]]
        if len(wanted) < 3 or len(cells) > width:
            raise InputError(f"{path}, line {line}: is not two words and a relation. {_REMEDY}")
        word, others, label = wanted
        relation = _relation(label)
        if relation is None:
            raise InputError(f"{path}, line {line}: {label!r} is no known relation. {_REMEDY}")
        yield from (Entry(relation, word, other) for other in _listed(others))


def _unlabelled(path: Path, header: list[str], rows: list[Row]) -> Iterator[Entry]:
    rows = [row for row in map(_without_colon, rows) if len(row.cells) > 1]
    if rows and all(is_number(row.cells[-1]) for row in rows[1:] or rows):
        raise InputError(f"{path}, line {rows[-1].line}: ends in a number, not a word. {_REMEDY}")
    word_column, *other_words = _word_columns(header) or [0]
    relations = {at: relation for at, title in enumerate(header) if (relation := _relation(title))}
    if not relations:
        if header and not other_words:
            raise InputError(f"{path}: has a column of neither synonyms nor antonyms. {_REMEDY}")
        relations = dict.fromkeys(other_words or [1], _relation_of_file(path))
    last_column = max(len(header) - 1, 1)
    for line, cells in rows:
        if word_column >= len(cells) or not cells[word_column]:
            raise InputError(f"{path}, line {line}: has no word to link the others to. {_REMEDY}")
        for at, cell in enumerate(cells):
            # A list may run on past the last column.
            if relation := relations.get(min(at, last_column)):
                yield from (Entry(relation, cells[word_column], other) for other in _listed(cell))


def _word_columns(header: list[str]) -> list[int]:
    return [at for at, title in enumerate(header) if _WORD_TITLE.fullmatch(title)]


def _without_colon(row: Row) -> Row:
    """A thesaurus writes `big: large, huge`."""
    word, colon, rest = row.cells[0].partition(":")
    if colon and word and (not rest or rest.startswith(" ")):
        return Row(row.line, [word.strip(), rest.strip(), *row.cells[1:]])
    return row


def _listed(cell: str) -> list[str]:
    return [word for part in _LIST_MARKS.split(cell) if (word := part.strip())]


def _relation_of_file(path: Path) -> str:
    named = [relation for relation, pattern in _IN_A_NAME.items() if pattern.search(path.name)]
    if len(named) > 1:
        raise InputError(f"{path}: does not say which pairs are synonyms and which antonyms. {_REMEDY}")
    if not named:
        log.warning("%s: is read as synonyms. If it holds antonyms, put `antonyms` in its name.", path)
    return named[0] if named else "synonym"
