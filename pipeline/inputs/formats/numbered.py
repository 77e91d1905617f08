"""Numbered sentence lists, such as the Leipzig collections': a number, a tab and a sentence on each line."""

import re
from collections.abc import Iterator

from wordkiln.settings import Reading

from ...tally import Tally
from ..blocks import Block, Document, unless_empty
from ..corpus_file import CorpusFile
from ..cutting import cut_text

# A spreadsheet may have saved the number as "12" in quotes, or as 12.0.
_NUMBER = r"""\s*+ "? (\d++) (?:\.0)? "?"""
_NUMBER_AND_TAB = re.compile(rf"{_NUMBER} [ ]*\t", re.VERBOSE)
# `--format` also takes "12. A sentence" and "12 A sentence".
_NUMBER_AND_SPACE = re.compile(rf"{_NUMBER} [.):]? (?:\s+|$)", re.VERBOSE)
_QUOTED_CELL = re.compile(r'"((?:[^"]++|"")*)"')
# A list may have a title, or lines that have lost their numbers.
_LEAST_NUMBERED_SHARE = 0.6


def recognize(file: CorpusFile) -> bool:
    lines = [line for line in file.head_lines if line.strip()]
    numbers = [found[1] for found in map(_NUMBER_AND_TAB.match, lines) if found]
    if file.has_suffix(".csv", ".tsv"):
        # With a header or more columns, it is a table.
        is_a_list = len(numbers) == len(lines) and all(line.strip().count("\t") <= 1 for line in lines)
    else:
        is_a_list = len(numbers) >= _LEAST_NUMBERED_SHARE * len(lines)
    # Numbers that repeat are labels or years.
    return is_a_list and len(set(numbers)) > 0.9 * len(numbers)


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    return cut_text(file, format_name, ["\n"])


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    for line, text in enumerate(block.text.split("\n"), block.first_line or 1):
        if not text.strip():
            continue
        tally["documents"] += 1
        number = _NUMBER_AND_SPACE.match(text)
        sentence, own_id = (text[number.end() :], number[1]) if number else (text, f"line-{line}")
        if (cell := _QUOTED_CELL.fullmatch(sentence.rstrip())) and ('""' in cell[1] or text.startswith('"')):
            sentence = cell[1].replace('""', '"')
        yield from unless_empty(Document(block.path.name, sentence, line=line, id=own_id), tally)
