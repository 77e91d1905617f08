"""Reads what a lexicographer has accepted, from the review sheet as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wordkiln.analysis.propose.sheet import BASELINE_COLUMNS, EXAMPLE_COLUMNS, HYPERNYM_COLUMNS
from wordkiln.analysis.propose.synset_ids import id_ending
from wordkiln.errors import InputError, printable
from wordkiln.formats.spreadsheets import unguarded
from wordkiln.formats.tables import guess_delimiter
from wordkiln.formats.text import read_small_text
from wordkiln.models.wordnet.synsets import PARTS_OF_SPEECH, Synset, Wordnet

_NEEDED = ("word", "pos", "accept")
_YES = {"x", "y", "yes", "ok", "true", "sim", "verdadeiro", "✓", "✔"}
_NO = {"", "-", "0", "n", "no", "false", "não", "nao", "falso"}
_SAME, _NEW = ("same", "synset"), "new"
# A spreadsheet takes these words for truth values, and saves them in capitals.
_TRUTH_VALUES = ("TRUE", "FALSE", "VERDADEIRO", "FALSO")
_NUMBER = re.compile(r"(\d)(?:[.,]0+)?")
_SAME_AS_ID = re.compile(r"(?:same|synset) \S+")
# It has a letter, opens with a letter or digit, and has only the marks that WordNet's own words have.
_WORD = re.compile(r"(?=.*[^\W\d_])\w[\w .'’/&+-]*")
_CHOICES = "1 to 5, `head`, `neighbor`, `same`, `new` or a synset's id, or leave it empty"


@dataclass(frozen=True)
class Decision:
    """A word that is accepted: into an existing `synset`, or else into a new one under its `hypernym`.

    A new synset for an adjective or adverb has no hypernym.
    """

    word: str
    part_of_speech: str
    synset: Synset | None
    hypernym: Synset | None
    definition: str
    examples: tuple[str, ...]


class _BadRow(Exception):
    pass


def read_decisions(path: Path, wordnet: Wordnet) -> list[Decision]:
    """In the order of their words, whatever the order of the rows."""
    numbers = {synset_id: number for number, synset_id in enumerate(wordnet.synset_ids())}
    decisions: dict[tuple[str, str, str, str], Decision] = {}
    for number, row in _rows(path):
        try:
            decision = _decision(row, wordnet, numbers)
        except _BadRow as error:
            raise InputError(printable(f"{path}, row {number} ({row['word'][:60]}): {error}")) from None
        if decision:
            place = decision.synset or decision.hypernym
            meaning = "" if decision.synset else "new " + decision.definition
            decisions.setdefault(
                (decision.word, decision.part_of_speech, place.id if place else "", meaning), decision
            )
    if not decisions:
        raise InputError(
            f"{path}: no row is accepted. In the column `accept`, write 1 to 5 or `same`, and save it."
        )
    return [decisions[key] for key in sorted(decisions)]


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header, by column name, with the number that a spreadsheet shows for it."""
    text = unicodedata.normalize("NFC", read_small_text(path))
    reader = csv.reader(io.StringIO(text), delimiter=_delimiter(text, path), strict=True)
    header: list[str] = []
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if _is_header(cells):
                header = list(map(_column_name, cells))
                if twice := [name for name in _NEEDED if header.count(name) > 1]:
                    raise InputError(f"{path}: has two columns named `{twice[0]}`. Rename one.")
            elif header:
                row = dict.fromkeys(header, "") | dict(zip(header, map(_cleaned, cells), strict=False))
                yield number, row
            elif any(id_ending(cell.strip()) for cell in cells):
                raise InputError(f"{path}, row {number}: is above the header. Move the header to the top.")
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: has a stray quotation mark ({error}). Save it from a spreadsheet."
        ) from error


def _delimiter(text: str, path: Path) -> str:
    for line in text.split("\n"):
        if delimiter := guess_delimiter([line], lambda rows: _is_header(rows[0])):
            return delimiter
    raise InputError(
        f"{path}: has no header with the columns {', '.join(_NEEDED)}. "
        "Give the sheet that `wordkiln propose` wrote, saved as CSV or with tabs."
    )


def _is_header(cells: list[str]) -> bool:
    return set(_NEEDED) <= set(map(_column_name, cells))


def _column_name(cell: str) -> str:
    return _cleaned(cell).lower().replace(" ", "_")


def _cleaned(cell: str) -> str:
    """On one line, without invisible characters or the apostrophe that kept it from being a formula."""
    words = ("".join(filter(str.isprintable, word)) for word in cell.split())
    return unguarded(" ".join(filter(None, words)))


def _decision(row: dict[str, str], wordnet: Wordnet, numbers: dict[str, int]) -> Decision | None:
    answer = row["accept"].lower().removeprefix("'")
    if whole := _NUMBER.fullmatch(answer):
        answer = whole[1]
    if answer in _NO:
        return None
    word, part = row["word"].replace("_", " "), row["pos"].lower()
    if not _WORD.fullmatch(word):
        raise _BadRow("this is not a word. If letters were lost in saving, type it again and save as UTF-8.")
    if part not in tuple(PARTS_OF_SPEECH):
        raise _BadRow("its `pos` must be n, v, a or r.")

    synset = hypernym = None
    if answer != _NEW:
        column = _chosen_column(answer, row)
        found = _synset_in(row, column, wordnet, numbers)
        if found.part_of_speech != part:
            raise _BadRow(
                f"its `pos` is {part}, but {found.id} is {found.part_of_speech}. Choose another synset."
            )
        if column == "synset" or _SAME_AS_ID.fullmatch(answer):
            synset = found
        elif part in "ar":
            raise _BadRow(f"an adjective or adverb has no hypernym. Write `same {found.id}` or `new`.")
        else:
            hypernym = found
    elif part in "nv":
        raise _BadRow("a new noun or verb needs a hypernym. Write 1 to 5, or a synset's id.")
    return Decision(
        word=word.lower() if word in _TRUTH_VALUES else word,
        part_of_speech=part,
        synset=synset,
        hypernym=hypernym,
        definition=row.get("definition", ""),
        examples=tuple(dict.fromkeys(filter(None, map(row.get, EXAMPLE_COLUMNS)))),
    )


def _chosen_column(answer: str, row: dict[str, str]) -> str:
    """The one that has the synset's id."""
    if answer in _SAME:
        return "synset"
    if answer in _YES:
        if "kind" not in row:
            raise _BadRow(f"without the column `kind`, `{answer}` is unclear. Write {_CHOICES}.")
        is_member = row["kind"].lower() == "respelling" or row["pos"].lower() in "ar"
        return "synset" if is_member else HYPERNYM_COLUMNS[0]
    if f"hypernym_{answer}" in HYPERNYM_COLUMNS:
        return f"hypernym_{answer}"
    baseline = "by_" + re.sub("^by[ _]", "", answer).replace("neighbour", "neighbor")
    if baseline in BASELINE_COLUMNS:
        return baseline
    # A suggestion may be pasted whole. Of two bare ids, neither is the choice.
    if id_ending(answer) and len(re.findall(r"\d{8}", answer)) == 1:
        return "accept"
    raise _BadRow(f"`accept` has {row['accept'][:40]!r}. Write {_CHOICES}.")


def _synset_in(row: dict[str, str], column: str, wordnet: Wordnet, numbers: dict[str, int]) -> Synset:
    key = id_ending(row.get(column, "").lower())
    if not key:
        raise _BadRow(f"it has no synset in the column `{column}`. Accept another, or write a synset's id.")
    if key not in numbers:
        raise _BadRow(
            f"WordNet {wordnet.version}, which is used for {wordnet.lang}, has no synset {key}. "
            "Check the id, and that the sheet is this run's."
        )
    return wordnet.synset(numbers[key])
