"""Reads the user's list of phrases, and cuts each into tokens as the corpus may have it."""

import csv
import re
import unicodedata
from pathlib import Path

import pyarrow as pa

from wordkiln.errors import InputError
from wordkiln.formats.tables import guess_delimiter, is_number, mostly_have_columns
from wordkiln.formats.text import read_small_text
from wordkiln.normalization import WordSettings

# Marks as cleaning writes them, and no invisible characters.
_PLAIN = str.maketrans("_‘’“”‐‑–", " ''\"\"---", "\u00ad\u200b\u2060\ufeff")
_COMMENT_OR_EXCEL_HINT = re.compile(r"\s*#.*|sep=.")
_WORD_OR_MARK = re.compile(r"\w+|\S")
_MOST_CHARACTERS = 300


def read_entries(path: Path) -> list[str]:
    """A phrase a line, with spaces or underscores. Of a table's row, the first cell that is no number."""
    lines = unicodedata.normalize("NFC", read_small_text(path)).split("\n")
    filled = {
        number: line
        for number, line in enumerate(lines, 1)
        if line.strip() and not _COMMENT_OR_EXCEL_HINT.fullmatch(line)
    }
    delimiter, entries = _delimiter(path, list(filled.values())), set()
    for number, line in filled.items():
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            cells = [line]
        entry = next((cell for cell in map(str.strip, cells) if cell and not is_number(cell)), "")
        if len(entry) > _MOST_CHARACTERS:
            raise InputError(f"{path}, line {number}: is too long for a phrase. Give one phrase a line.")
        entries.add(" ".join(_without_count(entry).translate(_PLAIN).split()))
    # A word of a script without spaces may well be several tokens.
    if all(entry.isascii() and len(_WORD_OR_MARK.findall(entry)) < 2 for entry in entries):
        raise InputError(f"{path}: has no phrase of two words or more. Give one a line, such as `New York`.")
    return sorted(entries - {""})


def phrase_table(entries: list[str], settings: WordSettings) -> pa.Table:
    """A row for each way to cut an entry: as the run's tokenizer does, and as a treebank or a parser may."""
    # Workers that only count have no use for spaCy.
    from ..splitting.splitter import reading_for, sentence_tokenizer

    tokenized = sentence_tokenizer(reading_for(settings))(entries)
    forms, lower = tokenized.forms.to_list(), settings.rule.lower
    phrase_of: dict[tuple[str, ...], str] = {}
    for entry, (first, end) in zip(entries, tokenized.spans(), strict=True):
        for tokens in (forms[first:end], entry.split(), _WORD_OR_MARK.findall(entry)):
            if len(tokens) > 1:
                phrase_of.setdefault(tuple(map(lower, tokens)), lower(entry))
    return pa.table(
        {
            "phrase": pa.array(phrase_of.values(), pa.string()),
            "tokens": pa.array(map(list, phrase_of), pa.list_(pa.string())),
        }
    )


def _delimiter(path: Path, lines: list[str]) -> str:
    """Commas part cells only in a table, since "Washington, D.C." has one of its own."""

    def is_table(rows: list[list[str]]) -> bool:
        has_numbers = any(is_number(cell) for cells in rows for cell in cells)
        return mostly_have_columns(rows) and (has_numbers or ".csv" in path.name.lower())

    if any("\t" in line for line in lines):
        return "\t"
    return guess_delimiter(lines, is_table) or "\t"


def _without_count(entry: str) -> str:
    """In `new_york 120` the number is a count, and in `Apollo 11` it is not."""
    phrase, _, last = entry.rpartition(" ")
    return phrase if "_" in phrase and is_number(last) else entry
