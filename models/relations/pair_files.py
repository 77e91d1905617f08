"""Reads BATS files and two-column pairs, one format: a source, then its targets parted by slashes."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.text import table_lines
from wordkiln.progress import log

Line = tuple[int, str]
Row = tuple[int, list[str]]

_FILE_NAME = re.compile(r"(?!readme|licen[sc]e)(.+)\.(txt|tsv|csv)(\.(gz|bz2|xz|zst))?", re.IGNORECASE)
_REMEDY = "Write a source, a tab, and its targets parted by /."
_TITLE = re.compile(
    r"(source|target|question|answer|word|term|palavra|pergunta|resposta|w|col|column)s?_?[12ab]?"
    r"|(hyper|hypo|mero|holo|syn|ant)o?nyms?"
)


@dataclass(frozen=True)
class PairSet:
    name: str
    # Lower-cased, with `_` for a space. Lines that repeat a source are merged.
    targets: dict[str, list[str]]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(source, target) for source, targets in self.targets.items() for target in targets]

    @property
    def words(self) -> list[str]:
        """Each pair's source and then its target."""
        return [word for pair in self.pairs for word in pair]


def read_pair_sets(given: Iterable[str | Path]) -> list[PairSet]:
    """Each file given, and each text file at any depth of a folder given, under its name or else its path."""
    paths = list(dict.fromkeys(file for path in given for file in pair_files(Path(path).expanduser())))
    names = [name_of(path) for path in paths]
    uses = Counter(names)
    return [
        PairSet(name if uses[name] == 1 else str(path), _read_targets(path))
        for name, path in zip(names, paths, strict=True)
    ]


def pair_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Give a BATS file or folder, or a file of pairs.")
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if _FILE_NAME.fullmatch(file.name)
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError(f"{path}: holds no .txt, .tsv or .csv file. Give the folder of the questions.")
    return files


def name_of(path: Path) -> str:
    named = _FILE_NAME.fullmatch(path.name)
    return unicodedata.normalize("NFC", named[1] if named else path.stem)


def numbered_lines(lines: Iterable[str]) -> list[Line]:
    """The lines that are neither blank nor comments."""
    return [
        (number, line)
        for number, line in enumerate(lines, 1)
        if line.strip().strip('\t;," ') and not line.lstrip('" ').startswith("#")
    ]


def split_rows(lines: list[Line]) -> list[Row]:
    """Cells without the empty last ones, parted by the mark that most lines have, or else by spaces."""
    mark = next((mark for mark in "\t;," if 2 * sum(mark in line for _, line in lines) > len(lines)), None)
    rows = []
    for number, line in lines:
        if mark and mark in line:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=mark, skipinitialspace=True))]
        else:
            # Among parted lines, one with no mark is a title or a source with no target.
            cells = [line.strip()] if mark else line.split()
        while cells and not cells[-1]:
            cells.pop()
        rows.append((number, cells))
    return rows


def as_word(cell: str) -> str:
    return "_".join(unicodedata.normalize("NFC", cell.lower()).split())


def _read_targets(path: Path) -> dict[str, list[str]]:
    lines = numbered_lines(table_lines(path))
    try:
        rows = _without_row_labels(split_rows(lines))
    except csv.Error as error:
        raise InputError(f"{path}: is not a table of pairs ({error}).") from error
    targets: dict[str, dict[str, None]] = {}
    skipped = []
    for number, cells in _below_header(rows, path):
        if len(cells) > 2 or not (cells and cells[0]):
            found = f"{len(cells)} columns" if len(cells) > 2 else "no source word"
            raise InputError(f"{path}, line {number}: has {found}. {_REMEDY}")
        if words := [word for cell in cells[1:] for part in cell.split("/") if (word := as_word(part))]:
            targets.setdefault(as_word(cells[0]), {}).update(dict.fromkeys(words))
        else:
            skipped.append(number)
    if not targets:
        raise InputError(f"{path}: has no pairs. {_REMEDY}")
    # A stray one, such as "24/7", is a word.
    lists = sum("/" in source for source in targets)
    if 10 * lists > len(targets) and not any("/" in cell for _, cells in rows for cell in cells[1:]):
        raise InputError(f"{path}: has its lists of targets in the first column. {_REMEDY}")
    if skipped:
        more = f", with {len(skipped) - 1} more like it" if skipped[1:] else ""
        log.warning("%s, line %d: has no second column, so it is left out%s.", path, skipped[0], more)
    return {source: list(words) for source, words in targets.items()}


def _without_row_labels(rows: list[Row]) -> list[Row]:
    """Spreadsheets add an empty first column, and pandas a column of row numbers."""
    full = [cells for _, cells in rows if len(cells) > 1]
    labelled = any(len(cells) > 2 for cells in full) and all(c[0] == "" or c[0].isdecimal() for c in full)
    return [(number, cells[1:] or cells) for number, cells in rows] if labelled else rows


def _below_header(rows: list[Row], path: Path) -> list[Row]:
    """The rows without a header, and with the source first where a header puts it second."""
    number, cells = next((row for row in rows if len(row[1]) > 1), (0, []))
    titles = list(map(as_word, cells))
    if len(titles) != 2 or not all(map(_TITLE.fullmatch, titles)):
        return rows
    log.info("%s, line %d: is read as a header.", path, number)
    order = -1 if titles[1].startswith(("source", "question", "pergunta")) else 1
    return [(line, cells[::order]) for line, cells in rows if line > number]
