"""Reads the user's list of phrases, and cuts each into tokens as the corpus may have it."""

import csv
import math
import re
import unicodedata
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.errors import InputError
from wordkiln.formats.tables import Row, as_number, guess_delimiter, is_number, mostly_have_columns
from wordkiln.formats.text import read_small_text
from wordkiln.normalization import WordSettings
from wordkiln.progress import log

from .languages import term_rules

# Marks as cleaning writes them, and no invisible characters.
_PLAIN = str.maketrans("_‘’“”‐‑–", " ''\"\"---", "\u00ad\u200b\u2060\ufeff")
_COMMENT_OR_EXCEL_HINT = re.compile(r"\s*#.*|sep=.")
_WORD_OR_MARK = re.compile(r"\w+|\S")
_MOST_CHARACTERS = 300
_PHRASE_TITLE = re.compile(r"(phrase|term|expression|mwe|collocation|n-?gram|frase|termo)s?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub-?)?(total|totals|sum|soma|summe)( geral)?\b\W*", re.IGNORECASE)
_MOST_TITLE_ROWS = 8


def read_entries(path: Path) -> list[str]:
    """A phrase a line, with spaces or underscores. Of a table's row, the first cell that is no number."""
    lines = unicodedata.normalize("NFC", read_small_text(path)).split("\n")
    filled = {
        number: line
        for number, line in enumerate(lines, 1)
        if line.strip() and not _COMMENT_OR_EXCEL_HINT.fullmatch(line)
    }
    delimiter, entries = _delimiter(path, list(filled.values())), set()
    rows = [Row(number, _cells(line, delimiter)) for number, line in filled.items()]
    for number, cells in _table_body([row for row in rows if any(row.cells)], path):
        entry = _first_text(cells)
        if len(entry) > _MOST_CHARACTERS:
            raise InputError(f"{path}, line {number}: is too long for a phrase. Give one phrase a line.")
        entries.add(" ".join(_without_count(entry).translate(_PLAIN).split()))
    # A word of a script without spaces may well be several tokens.
    if all(entry.isascii() and len(_WORD_OR_MARK.findall(entry)) < 2 for entry in entries):
        raise InputError(f"{path}: has no phrase of two words or more. Give one a line, such as `New York`.")
    return sorted(entry for entry in entries if any(map(str.isalnum, entry)))


def phrase_table(entries: list[str], settings: WordSettings, with_plurals: bool = False) -> pa.Table:
    """A row for each way to cut an entry: as the run's tokenizer does, and as a treebank or a parser may."""
    # Workers that only count have no use for spaCy.
    from ..splitting.splitter import reading_for, sentence_tokenizer

    # Each spelling and its entry. The entries come first, so that one that is another's plural stays itself.
    spellings = [(entry, entry) for entry in entries]
    if with_plurals:
        spellings += [(plural, entry) for entry in entries for plural in _plurals(entry, settings.lang)]
    tokenized = sentence_tokenizer(reading_for(settings))([spelling for spelling, _ in spellings])
    forms, lower = tokenized.forms.to_list(), settings.rule.lower
    phrase_of: dict[tuple[str, ...], str] = {}
    for (spelling, entry), (first, end) in zip(spellings, tokenized.spans(), strict=True):
        for tokens in (forms[first:end], spelling.split(), pieces(spelling)):
            if len(tokens) > 1:
                phrase_of.setdefault(tuple(map(lower, tokens)), lower(entry))
    return pa.table(
        {
            "phrase": pa.array(phrase_of.values(), pa.string()),
            "tokens": pa.array(map(list, phrase_of), pa.list_(pa.string())),
        }
    )


def pieces(phrase: str) -> list[str]:
    """Its tokens, if it is cut at every mark, as a parser may cut `well-known`."""
    return _WORD_OR_MARK.findall(phrase)


def without_listed(found: pa.Table, listed: pa.Table) -> pa.Table:
    """The rows of `found` whose tokens are not those of a listed phrase."""
    own, others = (pc.binary_join(table["tokens"], "\t") for table in (found, listed))
    return found.filter(pc.invert(pc.is_in(own, others.combine_chunks())))


def _plurals(entry: str, lang: str) -> list[str]:
    """A name has none."""
    rules, words = term_rules(lang), entry.split()
    head = words[rules.head_place(words)]
    if len(words) < 2 or not head.islower():
        return []
    return [" ".join(plural) for plural in rules.plurals(words)]


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line.strip()]


def _first_text(cells: list[str]) -> str:
    return next((cell for cell in cells if cell and not is_number(cell)), "")


def _table_body(rows: list[Row], path: Path) -> list[Row]:
    """Without the titles and the header above a table, its totals, and the notes below it."""
    top = rows[: _MOST_TITLE_ROWS + 1]
    header = next((row for row in top if any(map(_PHRASE_TITLE.fullmatch, row.cells))), None)
    # In a list of one column, `term` may be an entry like any other.
    if not mostly_have_columns([row.cells for row in rows]) and ".csv" not in path.name.lower():
        return rows
    body = rows[rows.index(header) + 1 :] if header else rows
    counted = [row for row in body if any(map(is_number, row.cells[1:]))]
    wide = [row for row in body if sum(map(bool, row.cells)) > 1]
    if full := counted if len(counted) >= len(body) / 2 else wide:
        if not header and body.index(full[0]) <= _MOST_TITLE_ROWS:
            body = body[body.index(full[0]) :]
        # A note stands apart, or below the total. Any other short row is a phrase that has no count.
        below = body[body.index(full[-1]) + 1 :]
        if below and (below[0].line > full[-1].line + 1 or _is_total(full[-1], full)):
            body = body[: -len(below)]
    body = [row for row in body if not _is_total(row, counted)]
    if left_out := sorted({row.line for row in rows} - {row.line for row in body}):
        log.info(
            "%s: left out as titles, totals or notes: line %s.", path, ", ".join(map(str, left_out[:10]))
        )
    column = (
        next(at for at, cell in enumerate(header.cells) if _PHRASE_TITLE.fullmatch(cell)) if header else 0
    )
    return [Row(line, cells[column:]) for line, cells in body]


def _is_total(row: Row, counted: list[Row]) -> bool:
    """`Total` is one. `total eclipse` is a phrase, unless it comes last with the sum of the rows above."""
    label = _first_text(row.cells)
    if not (total := _TOTAL.match(label)):
        return False
    if total.end() == len(label):
        return True
    numbers = [[as_number(cell) for cell in each.cells[1:] if is_number(cell)][-1] for each in counted]
    return len(counted) > 2 and row == counted[-1] and math.isclose(numbers[-1], sum(numbers[:-1]))


def _delimiter(path: Path, lines: list[str]) -> str:
    """Commas part cells only in a table, since "Washington, D.C." has one of its own."""

    is_csv = ".csv" in path.name.lower()

    def counted(rows: list[list[str]]) -> int:
        return sum(any(map(is_number, cells[1:])) for cells in rows)

    def is_table(rows: list[list[str]]) -> bool:
        has_numbers = any(is_number(cell) for cells in rows for cell in cells)
        return mostly_have_columns(rows) and (has_numbers or is_csv)

    # Titles and notes may outnumber the rows of a short table, so its counts decide.
    if is_csv and (delimiter := guess_delimiter(lines, counted)):
        return delimiter
    if any("\t" in line for line in lines):
        return "\t"
    return guess_delimiter(lines, is_table) or "\t"


def _without_count(entry: str) -> str:
    """In `new_york 120` the number is a count, and in `Apollo 11` it is not."""
    phrase, _, last = entry.rpartition(" ")
    return phrase if "_" in phrase and is_number(last) else entry
