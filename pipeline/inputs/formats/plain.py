"""Plain text: a paragraph or a sentence a line, or hard-wrapped with blank lines between paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wordkiln.settings import Reading

from ...tally import Tally
from ...text.cleaning.hyphens import join_broken_words
from ..blocks import Block, Document
from ..corpus_file import CorpusFile
from ..cutting import PROSE_BOUNDARIES, cut_text

_WIDEST_MARGIN = 200
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)]*$")
_BREAK_AT_HYPHEN = re.compile(
    r"""
    [-\u00ad] (?<=[^\s-].)      # a hyphen that ends a word, as in "well-⏎known"
    [^\S\n]*+ \n [^\S\n]*+      # one line break
    (?=\w)
    """,
    re.VERBOSE,
)
_BLANK_LINES = re.compile(r"\n[^\S\n]*+\n\s*+")


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    return cut_text(file, format_name, PROSE_BOUNDARIES)


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    tally["documents"] += block.is_first
    yield Document(block.path.name, block.text)


def recognize_wrapped(file: CorpusFile) -> bool:
    """Whether many lines of prose stop mid-sentence and go on in lower case below.

    Chat and titles do that too, but they have neither a common margin nor blank lines between paragraphs.
    """
    lines = [line.strip() for line in file.head.split("\n")]
    neighbors = [(above, below) for above, below in pairwise(lines) if above and below]
    broken_lengths = [
        len(above) for above, below in neighbors if below[0].islower() and not _SENTENCE_END.search(above)
    ]
    if len(broken_lengths) <= len(neighbors) / 4:
        return False
    if file.head.islower() or not any(map(_SENTENCE_END.search, lines)):
        return False
    margin = sorted(broken_lengths)[len(broken_lengths) * 9 // 10]
    near_margin = sum(length > 0.6 * margin for length in broken_lengths)
    has_common_margin = near_margin > 0.8 * len(broken_lengths)
    has_paragraphs = any(_SENTENCE_END.search(above) and not below for above, below in pairwise(lines[:-1]))
    return margin < _WIDEST_MARGIN and (has_common_margin or has_paragraphs)


def cut_wrapped(file: CorpusFile, format_name: str) -> Iterator[Block]:
    return cut_text(file, format_name, ["\n\n", ".\n", *PROSE_BOUNDARIES])


def read_wrapped(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    tally["documents"] += block.is_first
    yield Document(block.path.name, unwrapped(block.text, reading))


def unwrapped(text: str, reading: Reading) -> str:
    """A paragraph a line, from text that has blank lines between its paragraphs."""
    if reading.clean == "careful":
        text = join_broken_words(text, reading.lang)
    else:
        text = _BREAK_AT_HYPHEN.sub(lambda hyphen: hyphen[0][0], text)
    return "\n".join(paragraph.replace("\n", " ") for paragraph in _BLANK_LINES.split(text))
