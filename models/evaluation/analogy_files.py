"""Reads analogy questions: Google's format of four words a line, and BATS files and folders."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.tables import Row, is_number, read_rows
from wordkiln.progress import log

from ..relations.pair_files import name_of, read_pair_sets
from .benchmarks import names_a_score

_LINES_TO_TELL = 40
# `a b c d`, `a a* b b*` or `word1 word2 word3 word4`, which all sort into the order of an analogy.
_TITLE = re.compile(r"[a-d][*']?|(word|w|term|palavra)[ _-]?[1-4a-d]")
_ANSWER_TITLES = ("target", "answer", "expected")
_SECTION_TITLES = ("type", "section", "category", "relation", "subject")
_MOST_TITLE_ROWS = 5


class _Header(NamedTuple):
    # Among the rows.
    place: int
    width: int
    # The columns of the four words, in an analogy's order.
    words: list[int]
    section: int | None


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
    """What most of the first rows have, where a row that has a score counts as 0."""
    rows = read_rows(path, most_lines=_LINES_TO_TELL)
    if _find_header(rows):
        return 4
    if any(map(names_a_score, (cells for _, cells in rows[: _MOST_TITLE_ROWS + 1]))):
        return 0
    widths = [0 if _has_score(cells) else len(cells) for _, cells in rows if not _is_section(cells)]
    return max(sorted(set(widths)), key=widths.count, default=0)


def _is_section(cells: list[str]) -> bool:
    return cells[0].startswith(":")


def _has_score(cells: list[str]) -> bool:
    first, *others = " ".join(cells).split()
    # A whole number may well be an analogy's first word.
    return any(map(is_number, others)) or (is_number(first) and not first.isdecimal())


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


def _find_header(rows: list[Row]) -> _Header | None:
    """A row among the first, above any section, that names four columns of words."""
    for at, (_, cells) in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        if _is_section(cells):
            break
        titles = [cell.lower() for cell in cells]
        words = sorted(title for title in titles if _TITLE.fullmatch(title))
        if len(words) == 3:
            words += [title for title in titles if title in _ANSWER_TITLES]
        if len(set(words)) == len(words) == 4:
            section = next((titles.index(title) for title in _SECTION_TITLES if title in titles), None)
            return _Header(at, len(titles), [titles.index(word) for word in words], section)
    return None


def _below_header(rows: list[Row], path: Path) -> Iterator[Row]:
    """The rows as Google's format has them, with their words in the order that a header gives."""
    header = _find_header(rows)
    if header is None:
        if sum(len(cell) > 2 and bool(_TITLE.fullmatch(cell.lower())) for cell in rows[0].cells) > 1:
            raise InputError(f"{path}, line {rows[0].line}: this header does not name four columns of words.")
        yield from rows
        return
    log.info("%s, line %d: is read as a header.", path, rows[header.place].line)
    for line, cells in rows[header.place + 1 :]:
        # A last column of row numbers has no title.
        if len(cells) <= max(header.words) or not all(map(is_number, cells[header.width :])):
            yield Row(line, cells if _is_section(cells) else [""])
            continue
        if header.section is not None and header.section < len(cells):
            yield Row(line, [":", cells[header.section]])
        yield Row(line, [cells[at] for at in header.words])
