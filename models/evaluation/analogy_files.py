"""Reads analogy questions: Google's format of four words a line, and BATS files and folders."""

import re
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.tables import Row, is_number, read_rows
from wordkiln.progress import log

from ..relations.pair_files import name_of, read_pair_sets

_LINES_TO_TELL = 40
# `a b c d`, `a a* b b*` or `word1 word2 word3 word4`, which all sort into the order of an analogy.
_TITLE = re.compile(r"[a-d][*']?|(word|w|term|palavra)[ _-]?[1-4a-d]")


@dataclass(frozen=True)
class Analogy:
    """`a` is to `a_targets` as `b` is to `b_targets`. Google's format has one target on each side."""

    a: str
    a_targets: list[str]
    b: str
    b_targets: list[str]

    @property
    def pairs(self) -> tuple[str, str]:
        """Its two pairs. A benchmark's many questions are made from few of these."""
        first, second = ([self.a, *self.a_targets], [self.b, *self.b_targets])
        return " ".join(first).lower(), " ".join(second).lower()


@dataclass(frozen=True)
class AnalogySet:
    name: str
    sections: dict[str, list[Analogy]]


def is_analogy_set(given: str | Path) -> bool:
    """Whether this is a folder, or a file that opens with rows of two or four words and no scores."""
    path = Path(given).expanduser()
    return path.is_dir() or (path.is_file() and _words_per_row(path) in (2, 4))


def read_analogies(given: str | Path) -> AnalogySet:
    """In BATS, each file is a section, and each pair is asked from each other pair of its file."""
    path = Path(given).expanduser()
    if path.is_file() and _words_per_row(path) == 4:
        return AnalogySet(name_of(path), _google_sections(path))
    sections = {
        each.name: [Analogy(*example, *asked) for example, asked in permutations(each.targets.items(), 2)]
        for each in read_pair_sets([path])
    }
    return AnalogySet(path.resolve().name if path.is_dir() else name_of(path), sections)


def _words_per_row(path: Path) -> int:
    """What most of the first rows have, where a row that has a score after its first word counts as 0."""
    rows = [row.cells for row in read_rows(path, most_lines=_LINES_TO_TELL) if not _is_section(row.cells)]
    widths = [0 if _has_score(cells) else len(cells) for cells in rows]
    return max(sorted(set(widths)), key=widths.count, default=0)


def _is_section(cells: list[str]) -> bool:
    return cells[0].startswith(":")


def _has_score(cells: list[str]) -> bool:
    return any(map(is_number, " ".join(cells).split()[1:]))


def _google_sections(path: Path) -> dict[str, list[Analogy]]:
    sections: dict[str, list[Analogy]] = {}
    section = name_of(path)
    for number, cells in _below_header(read_rows(path), path):
        if _is_section(cells):
            section = " ".join(cells).lstrip(": ") or section
        elif len(cells) == 4 and all(cells):
            a, a_target, b, b_target = ("_".join(cell.split()) for cell in cells)
            sections.setdefault(section, []).append(Analogy(a, [a_target], b, [b_target]))
        else:
            raise InputError(f"{path}, line {number}: expected four words, or a colon and a section's name.")
    return sections


def _below_header(rows: list[Row], path: Path) -> list[Row]:
    """The rows without a header, and with their words in the order that it gives."""
    titles = [cell.lower() for cell in rows[0].cells]
    if len(titles) != 4 or not all(map(_TITLE.fullmatch, titles)):
        return rows
    log.info("%s, line %d: is read as a header.", path, rows[0].line)
    order = sorted(range(4), key=titles.__getitem__)
    return [Row(line, [cells[at] for at in order] if len(cells) == 4 else cells) for line, cells in rows[1:]]
