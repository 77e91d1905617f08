"""Tells running text from markup, code and tables, in a file that no format has recognised.

It looks for what is plainly something else, so verse, word lists and any script pass as text.
"""

import re
from collections import Counter
from collections.abc import Sequence

from wordkiln.errors import NotCorpusError
from wordkiln.formats.tables import is_number

from .corpus_file import CorpusFile

_OVERRIDE = "If it is running text, give --format text."
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 50, 400

_XML_SUFFIXES = (".xml", ".nxml", ".tei", ".sgm", ".sgml", ".svg", ".rdf", ".tmx")
_PROLOG = re.compile(r"\s*+<(?:\?xml|!doctype)", re.IGNORECASE)
_OPENING_TAG = re.compile(r"\s*+<(?:[A-Za-z][\w:.-]*+[\s/>]|!--)")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w:.-]*+)>")
# Text is often left with these, which cleaning removes.
_TAGS_IN_TEXT = re.compile(r"[abipqsu]|h\d|br|em|strong|span|font|div|li|[ou]l|su[bp]|ref|blockquote|o:p")
_CODE_SUFFIXES = (
    *(".bib", ".cfg", ".cpp", ".css", ".dtd", ".ini", ".ipynb", ".java", ".js", ".py", ".rnc", ".rtf"),
    *(".sql", ".tex", ".toml", ".yaml", ".yml"),
)
_CODE_OPENING = re.compile(r"\#!/|\{\\rtf|%!PS|%PDF-|<\?php|(?>(?:\s*+%.*+)*)\s*+\\documentclass")

_SENTENCE_END = re.compile(r"""[^\s\d] ?[.!?…。！？।؟]["'”’»」]?$""")
# From Thai to Myanmar, Khmer, and Chinese and Japanese.
_CLAUSE_WITHOUT_SPACES = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff0c]{8}")
_WORD_AFTER_SPACE = re.compile(r" [^\W\d]")
# A file in which this share of the lines have running text is no table of words or numbers.
_LEAST_RUNNING_SHARE = 0.3
# In prose, a space follows a comma or a semicolon.
_DELIMITERS = [re.compile(r"\t"), re.compile(r",(?! )"), re.compile(r";(?! )")]
_CELL = re.compile(r'[^\s,;|"]+')
_VECTOR = re.compile(r"\S+(?: -?\d+\.\d+(?:e[-+]?\d+)?){2}")
_LEAST_NUMBERS = 6


def require_prose(file: CorpusFile) -> None:
    """Raise `NotCorpusError` if the file's head is something else."""
    if _is_markup(file):
        raise NotCorpusError(
            file.path,
            "is XML or other markup",
            "Give --record and --text-field with the tags of its documents and their text, or --format text.",
        )
    if file.has_suffix(*_CODE_SUFFIXES) or _CODE_OPENING.match(file.head):
        raise NotCorpusError(file.path, "is code, or a format that wordkiln does not read", _OVERRIDE)
    lines = _sample(file)
    openings = [line[:_SAMPLED_CHARACTERS] for line in lines]
    if sum(map(_has_running_text, openings)) >= _LEAST_RUNNING_SHARE * len(lines):
        if len(lines) > 2 and _columns(lines, _DELIMITERS[0]) > 2:
            raise NotCorpusError(
                file.path, "is a table", "Give --format csv and --text-field, or --format text for all of it."
            )
    elif sum(bool(_VECTOR.match(line)) for line in openings) >= len(lines) / 2:
        raise NotCorpusError(file.path, "holds vectors or other rows of numbers", _OVERRIDE)
    elif any(_columns(lines, delimiter) > 1 for delimiter in _DELIMITERS) or _is_mostly_numbers(openings):
        raise NotCorpusError(file.path, "is a table of words or numbers", _OVERRIDE)


def has_text_column(file: CorpusFile) -> bool:
    """Whether it opens with a table's header in which the text field is one of several columns."""
    header = file.head.partition("\n")[0].lower()
    return any(
        file.reading.text_field.lower() in (name.strip('"') for name in delimiter.split(header))
        for delimiter in _DELIMITERS
        if delimiter.search(header)
    )


def _is_markup(file: CorpusFile) -> bool:
    if _PROLOG.match(file.head):
        return True
    if not _OPENING_TAG.match(file.head):
        return False
    names = set(_CLOSING_TAG.findall(file.head))
    return file.has_suffix(*_XML_SUFFIXES) or not all(_TAGS_IN_TEXT.fullmatch(name.lower()) for name in names)


def _sample(file: CorpusFile) -> list[str]:
    """Lines from all over the head, since a text may open with a table of contents."""
    lines = list(filter(None, map(str.strip, file.head_lines or [file.head])))
    return lines[:: len(lines) // _SAMPLED_LINES + 1]


def _has_running_text(line: str) -> bool:
    has_three_words = len(_WORD_AFTER_SPACE.findall(line)) >= 2
    return has_three_words or bool(_SENTENCE_END.search(line) or _CLAUSE_WITHOUT_SPACES.search(line))


def _columns(lines: Sequence[str], delimiter: re.Pattern[str]) -> int:
    """The number of cells that nearly all the lines have, or else 1."""
    width, count = Counter(len(delimiter.split(line)) for line in lines).most_common(1)[0]
    return width if count > 1 and count >= 0.9 * len(lines) else 1


def _is_mostly_numbers(lines: Sequence[str]) -> bool:
    """Or addresses. A list of words with their counts is half numbers."""
    cells = [cell for line in lines for cell in _CELL.findall(line)]
    numbers = sum(is_number(cell) or "://" in cell or _is_date_or_time(cell) for cell in cells)
    return numbers >= max(len(cells) / 2, _LEAST_NUMBERS)


def _is_date_or_time(cell: str) -> bool:
    return cell[0].isdigit() and not any(map(str.isalpha, cell))
