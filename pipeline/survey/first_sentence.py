"""Reads as little of a file as shows its first sentence, so that a user sees what a format made of it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from wordkiln.errors import encodable

from ..inputs.corpus_file import CorpusFile
from ..inputs.table import InputFormat
from ..inputs.treebank import FORM
from ..splitting.paragraphs import read_paragraphs
from ..tally import Tally

_BLOCK_CHARACTERS = 2000
_SHOWN_CHARACTERS = 200
# A title page may come first. After this many short lines, the text has no others.
_MOST_SHORT_LINES = 100
# The run's sentence splitter is not learned yet. This passes over "Mr." and "J.".
_SENTENCE_END = re.compile(r"""(?:\w{4}|\b[a-z]{2,3})\ ?[.!?]+["'”’)]*(?=\ [^a-z])|[。！？।؟][」』”]?""")
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\w\S*")


@dataclass
class Opening:
    sentence: str = ""
    # The kept fields for which a document had a value.
    seen_fields: set[str] = field(default_factory=set)


def read_opening(
    file: CorpusFile, row: InputFormat, needs_sentence: bool, needed_fields: Collection[str] = ()
) -> Opening:
    """It reads the first block, and goes on until it has what is needed or the file ends."""
    file.reading = file.reading.model_copy(update={"shard_size": _BLOCK_CHARACTERS})
    opening, lines = Opening(), list[str]()
    for texts in _texts_by_block(file, row, opening.seen_fields):
        if needs_sentence and not opening.sentence:
            lines += texts
            opening.sentence = _first_sentence(lines, file.reading.min_tokens)
        if (opening.sentence or not needs_sentence) and opening.seen_fields.issuperset(needed_fields):
            break
    opening.sentence = opening.sentence or _first_sentence(lines, least_words=0)
    return opening


def _texts_by_block(file: CorpusFile, row: InputFormat, seen_fields: set[str]) -> Iterator[list[str]]:
    for block in row.cut(file, row.name):
        if row.is_parsed:
            sentences = row.read(block, Tally())
            yield [each.text or " ".join(word[FORM] for word in each.words) for each in sentences]
            continue
        paragraphs = list(read_paragraphs([block], file.reading, Tally()))
        for paragraph in paragraphs:
            values = zip(file.reading.keep_field, paragraph.origin.fields, strict=False)
            seen_fields.update(name for name, value in values if value is not None)
        yield [paragraph.text for paragraph in paragraphs]


def _first_sentence(lines: list[str], least_words: int) -> str:
    """The first that is long enough for the run to keep."""
    for number, line in enumerate(lines):
        ends = (found.end() for found in _SENTENCE_END.finditer(line, 0, _SHOWN_CHARACTERS))
        for end in [*ends, len(line)]:
            if len(_WORD.findall(line, 0, end)) >= least_words or number >= _MOST_SHORT_LINES:
                is_cut = end > _SHOWN_CHARACTERS
                return encodable(line[: _SHOWN_CHARACTERS - 1] + "…" if is_cut else line[:end])
    return ""
