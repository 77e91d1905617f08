"""Reads a user's synonyms and antonyms.

A row is a word and the words that it is linked to. The relation is told by a column of labels, by the
columns' titles or by the file's name, in that order.
"""

import re
from collections.abc import Iterator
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
    rows = read_rows(path)
    column = _label_column(rows)
    entries = list(_unlabelled(path, rows) if column is None else _labelled(path, rows, column))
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


def _label_column(rows: list[Row]) -> int | None:
    """In a long list of words, `opposite` is sometimes just a word. A label is in at least half the rows."""
    full = [row.cells for row in rows if len(row.cells) > 2 and not _is_header(row.cells)]
    counts = {at: sum(_is_label(cells[at]) for cells in full) for at in (2, 0, 1)}
    column = max(counts, key=lambda at: counts[at])
    is_usual = 2 * counts[column] >= len(full) and 4 * counts[column] >= sum(len(r.cells) > 1 for r in rows)
    return column if counts[column] and is_usual else None


def _is_header(cells: list[str]) -> bool:
    """`word1, word2, relation`, or `word, synonyms, antonyms`."""
    words = sum(bool(_WORD_TITLE.fullmatch(cell)) for cell in cells)
    relations = sum(map(_is_label, cells))
    return len(cells) > 1 and (words > 1 or (words == 1 and words + relations == len(cells)))


def _below_header(path: Path, rows: list[Row]) -> tuple[list[str], list[Row]]:
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _is_header(row.cells):
            log.info("%s, line %d: is read as a header.", path, row.line)
            return row.cells, [each for each in rows[at + 1 :] if each.cells != row.cells]
        if len(row.cells) > 1 and _is_record(row, rows):
            break
    return [], rows


def _is_record(row: Row, rows: list[Row]) -> bool:
    """Whether it has the shape of the last row, which no title above a table is."""
    return len(row.cells) == len(rows[-1].cells) and not any(":" in cell for cell in row.cells)


def _labelled(path: Path, rows: list[Row], column: int) -> Iterator[Entry]:
    _, rows = _below_header(path, rows)
    first = next(at for at, row in enumerate(rows) if len(row.cells) > 2 and _is_label(row.cells[column]))
    for at, (line, cells) in enumerate(rows):
        if at < first and len(cells) == 1:
            continue
        if len(cells) != 3 or not all(cells):
            raise InputError(f"{path}, line {line}: is not two words and a relation. {_REMEDY}")
        relation = _relation(cells[column])
        if relation is None:
            raise InputError(f"{path}, line {line}: {cells[column]!r} is no known relation. {_REMEDY}")
        word, others = cells[:column] + cells[column + 1 :]
        yield from (Entry(relation, word, other) for other in _listed(others))


def _unlabelled(path: Path, rows: list[Row]) -> Iterator[Entry]:
    header, rows = _below_header(path, rows)
    rows = [row for row in map(_without_colon, rows) if len(row.cells) > 1]
    if rows and all(is_number(row.cells[-1]) for row in rows[1:] or rows):
        raise InputError(f"{path}, line {rows[-1].line}: ends in a number, not a word. {_REMEDY}")
    by_column = {at: relation for at, title in enumerate(header) if (relation := _relation(title))}
    if unknown := [title for title in header if not (_relation(title) or _WORD_TITLE.fullmatch(title))]:
        raise InputError(f"{path}: the column {unknown[0]!r} holds neither synonyms nor antonyms. {_REMEDY}")
    word_column = next((at for at in range(len(header)) if at not in by_column), 0)
    usual = by_column[max(by_column)] if by_column else _relation_of_file(path)
    for line, cells in rows:
        if word_column >= len(cells) or not cells[word_column]:
            raise InputError(f"{path}, line {line}: has no word to link the others to. {_REMEDY}")
        for at, cell in enumerate(cells):
            if at != word_column:
                yield from (
                    Entry(by_column.get(at, usual), cells[word_column], each) for each in _listed(cell)
                )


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
