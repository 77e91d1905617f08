"""Looks at every new input before a run starts: its format, or why it is no corpus, and how it begins."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from wordkiln.compute.threads import in_order
from wordkiln.errors import InputError, MissingFieldError, NotCorpusError, SettingsError
from wordkiln.formats.manifest import FileFormat
from wordkiln.formats.output_marks import is_marked_output
from wordkiln.settings import Reading
from wordkiln.settings.base import listed, some_of

from ..inputs.corpus_file import CorpusFile
from ..inputs.detection import format_of
from ..inputs.fields import TEXT_OPTION, folded, label_fields
from ..inputs.own_output import own_content
from ..inputs.table import FORMATS, Archive, InputFormat
from .first_sentence import read_opening

_THREADS = 8
_ARCHIVE_NAME = re.compile(r"\.(zip|tar|tar\.\w+|tgz|tbz2|txz)$", re.IGNORECASE)
_ABOUT_THE_CORPUS = re.compile(
    r"(?:readme|licen[cs]e|copying|contributing|changelog|citation)(?:\.(?:txt|md|rst|html?|pdf|cff))?",
    re.IGNORECASE,
)
_ABOUT_A_TABLES_PARTS = re.compile(r"_(?:common_)?metadata|_(?:started|committed)_\d+")


class Survey:
    """A file that is no corpus is refused if the user named it, and left out if it was found."""

    def __init__(self, reading: Reading, named: Collection[Path], all_paths: Sequence[Path]) -> None:
        self._reading, self._named = reading, named
        # Alone, exports are meant. Among other files, they are what a shell's glob has picked up.
        self._wants_exports = all(path.resolve() in named and is_marked_output(path) for path in all_paths)
        self.formats: dict[Path, FileFormat] = {}
        self.first_sentences: dict[str, str] = {}
        self.is_parsed = False
        self._left_out: list[NotCorpusError] = []
        # By format, a file that has it, and the error of a table that has it but lacks the text field.
        self._examples: dict[str, Path] = {}
        self._without_text: dict[str, MissingFieldError] = {}
        self._unused_patterns = list(reading.include)
        self._unseen_fields = list(reading.keep_field)

    def examine(self, paths: Sequence[Path]) -> None:
        wanted = [path for path in paths if path.resolve() in self._named or self._may_hold_picked(path)]
        for file in in_order(self._with_head, wanted, _THREADS):
            own, *members = self._visit(file, is_named=file.path.resolve() in self._named)
            runs = [(name, len(list(same))) for name, same in groupby(members)]
            if own and (any(members) or not isinstance(FORMATS[own], Archive)):
                self.formats[file.path] = FileFormat(name=own, members=runs)

    def require_corpus(self, inputs: Sequence[str]) -> None:
        """For a new run: that there is something to read, and that each option has an effect."""
        if not self.formats and self._left_out:
            raise self._left_out[0]
        if self._unused_patterns:
            raise SettingsError(
                f"--include {self._unused_patterns[0]!r} picks no file in a folder or an archive among the "
                "inputs. Correct it, or leave it out."
            )
        if not self.formats:
            raise InputError(f"{inputs[0]}: holds no text. Give corpus files, folders or a quoted glob.")
        reading = self._reading
        if reading.record and "xml" not in self._examples:
            self._refuse_unused(f"--record {reading.record}")
        has_own_text_field = reading.text_field != Reading.defaults()["text_field"]
        if has_own_text_field and not any(row.has_text_field for row in self._rows):
            self._refuse_unused(f"--text-field {reading.text_field}")
        if "xml" in self._examples and "xml" not in self.first_sentences:
            self._refuse_absent(f"--text-field {reading.text_field}")
        self.require_fields()

    def require_fields(self) -> None:
        """Some formats among the inputs may lack a field, but not all."""
        for name, option in label_fields(self._reading).items():
            able = [row.name for row in self._rows if row.may_have_field(folded(name))]
            if not able:
                self._refuse_unused(f"{option} {name}")
            if able == ["xml"] and name in self._unseen_fields:
                self._refuse_absent(f"{option} {name}")

    def require_one_kind(self, is_parsed: bool | None, earlier_formats: Collection[str | None]) -> None:
        """The arguments describe the files that the run already has."""
        for name, error in self._without_text.items():
            # Among tables that have it, this one is a part of the corpus that would be lost.
            if name in self._examples or name in earlier_formats:
                raise InputError(f"{error}\nIf that file is no part of the corpus, pick with --include.")
        rows = self._rows
        self.is_parsed = is_parsed = any(row.is_parsed for row in rows) if is_parsed is None else is_parsed
        for row in rows:
            if row.is_parsed != is_parsed:
                kinds = "raw text, among parses" if is_parsed else f"{row.description}, among raw text"
                raise InputError(
                    f"{self._examples[row.name]}: is {kinds}. "
                    "Give each kind a run of its own, or pick with --include."
                )

    def left_out_lines(self) -> list[str]:
        """One for each reason."""
        paths: dict[tuple[str, str], list[str]] = defaultdict(list)
        for error in self._left_out:
            paths[error.reason, error.remedy].append(str(error.path))
        return [
            f"{some_of(names)}: {'each ' if names[1:] else ''}{reason}, so it is left out. {remedy}"
            for (reason, remedy), names in paths.items()
        ]

    def _with_head(self, path: Path) -> CorpusFile:
        """Decompressing takes most of the time, and threads can share that."""
        file = CorpusFile(path, self._reading)
        with suppress(InputError):
            _ = file.head_bytes
        return file

    def _visit(self, file: CorpusFile, is_named: bool = False, is_picked: bool = False) -> list[str | None]:
        """The format of the file and then of all that is inside it, with None for what is not read."""
        is_picked |= not is_named and self._is_picked(file.path)
        is_wanted = is_named or is_picked or not self._reading.include
        if not (is_wanted or _ARCHIVE_NAME.search(file.path.name)):
            return [None]
        try:
            self._require_not_by_product(file, is_named)
            row = format_of(file)
            if isinstance(row, Archive):
                inside = (self._visit(member, is_picked=is_picked) for member in row.members(file))
                return [row.name, *(name for names in inside for name in names)]
            if file.head_bytes.strip():
                self._read_opening(file, row, is_named)
                self._examples.setdefault(row.name, file.path)
        except NotCorpusError as error:
            if is_named:
                raise
            self._left_out.append(error)
            return [None]
        return [row.name]

    def _may_hold_picked(self, path: Path) -> bool:
        return not self._reading.include or self._is_picked(path) or bool(_ARCHIVE_NAME.search(path.name))

    def _is_picked(self, path: Path) -> bool:
        """An archive is picked whole only by a pattern for archives, such as `*.zip`."""
        is_archive = bool(_ARCHIVE_NAME.search(path.name))
        matching = [
            pattern
            for pattern in self._reading.include
            if _matches(path, pattern) and (not is_archive or _ARCHIVE_NAME.search(pattern))
        ]
        self._unused_patterns = [pattern for pattern in self._unused_patterns if pattern not in matching]
        return bool(matching)

    def _require_not_by_product(self, file: CorpusFile, is_named: bool) -> None:
        """Neither what wordkiln made of a corpus, nor what its makers wrote about it."""
        if is_named and self._reading.format:
            return
        is_export = not file.is_member and not self._wants_exports and is_marked_output(file.path.resolve())
        if is_export or own_content(file.head_bytes):
            raise NotCorpusError(
                file.path, "is wordkiln's own output", "To read it all the same, name it and give --format."
            )
        name = file.path.name
        if _ABOUT_A_TABLES_PARTS.fullmatch(name):
            raise NotCorpusError(file.path, "describes a Parquet table's parts", "Their folder is enough.")
        if _ABOUT_THE_CORPUS.fullmatch(name) and not is_named:
            spelt_out = [pattern for pattern in self._reading.include if not pattern.startswith("*")]
            if not any(_matches(Path(name), pattern) for pattern in spelt_out):
                raise NotCorpusError(file.path, "describes the corpus", "To read it, name it with --include.")

    def _read_opening(self, file: CorpusFile, row: InputFormat, is_named: bool) -> None:
        """Of each table, which may lack the text field, and of other files until a format has a sentence."""
        if row.name in self.first_sentences and not row.has_text_field:
            return
        # Only XML may go on for many files without a field. The other readers refuse a file that lacks one.
        fields = self._unseen_fields if row.name == "xml" else []
        try:
            opening = read_opening(file, row, row.name not in self.first_sentences, fields)
        except MissingFieldError as error:
            is_in_some_rows = f'"{self._reading.text_field}"'.lower().encode() in file.head_bytes.lower()
            if is_named or is_in_some_rows or error.option != TEXT_OPTION:
                raise
            self._without_text.setdefault(row.name, error)
            raise NotCorpusError(file.path, f"has {error.problem}", "Choose with --text-field.") from error
        except InputError as error:
            # Splitting names the corpus's first fault. The checks of XML's fields cannot wait for that.
            if isinstance(error, NotCorpusError) or row.name == "xml":
                raise
            return
        self._unseen_fields = [name for name in self._unseen_fields if name not in opening.seen_fields]
        if opening.sentence:
            self.first_sentences.setdefault(row.name, opening.sentence)

    def _refuse_unused(self, option: str) -> None:
        """Empty files have no format to speak of, and splitting says that they are empty."""
        if self._examples:
            kinds = listed([row.description for row in self._rows])
            raise InputError(
                f"{next(iter(self._examples.values()))}: the inputs are {kinds}, so {option} has no effect. "
                "Leave it out or, if they are something else, give --format."
            )

    def _refuse_absent(self, option: str) -> None:
        raise InputError(
            f"{self._examples['xml']}: no <{self._reading.record}> in the inputs has a value for {option}. "
            "Name one of its elements or attributes."
        )

    @property
    def _rows(self) -> list[InputFormat]:
        return [row for row in map(FORMATS.__getitem__, self._examples) if not isinstance(row, Archive)]


def _matches(path: Path, pattern: str) -> bool:
    """A pattern is for a file's name or, if it has a slash, for the end of its path."""
    pattern = pattern.removeprefix("./").removeprefix("**/").replace("/**/", "/*")
    if "/" not in pattern:
        return fnmatch.fnmatchcase(path.name, pattern)
    return fnmatch.fnmatchcase(f"/{path}", f"*/{pattern.lstrip('/')}")
