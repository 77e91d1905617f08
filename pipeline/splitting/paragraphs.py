"""From blocks of input to cleaned paragraphs."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from wordkiln.formats.manifest import FileFormat
from wordkiln.formats.shards import Origin
from wordkiln.settings import Reading

from ..inputs.blocks import Block, Document
from ..inputs.detection import file_blocks
from ..inputs.documents import read_documents
from ..inputs.formats.wikipedia.wiki_markup import close_holes, remove_stray_brackets
from ..tally import Loss, Overlong, Tally
from ..text.cleaning.characters import MAX_WORD_CHARACTERS, standardize
from ..text.cleaning.cleaner import clean_paragraphs

SAMPLE_CHARACTERS = 1_000_000
_SAMPLE_FILES = 8
_SEARCHED_CHARACTERS = 60

_OVERLONG_WORD = re.compile(rf"(?<![^ ])[^ ]{{{MAX_WORD_CHARACTERS + 1},}}")
# Full stops that Punkt does not know, and that never mark an abbreviation.
_OTHER_STOPS = "。！？।؟۔።"
_AFTER_OTHER_STOP = re.compile(rf"(?<=[{_OTHER_STOPS}])(?![{_OTHER_STOPS}」』）\"')]) ?")
# A stop with the quotes that it closes, in text with or without spaces between its words.
_OTHER_STOP_AND_CLOSERS = re.compile(rf"[{_OTHER_STOPS}]++(?: ?[」』）》”’)]|[\"'])*")


class Paragraph(NamedTuple):
    text: str
    origin: Origin
    block: Block
    line: int | None
    is_sentence: bool = False
    # The name of its language, if that is known not to be the run's.
    language: str | None = None

    def overlong(self, text: str, reason: str) -> Overlong:
        """Cleaning loses the line of most text, so this looks for it again."""
        block, line = self.block, self.line
        if line is None and block.first_line:
            at = block.text.find(text[:_SEARCHED_CHARACTERS])
            if at >= 0:
                line = block.first_line + block.text.count("\n", 0, at)
        return Overlong(
            source=self.origin.source, line=line, document=self.origin.document, reason=reason, opening=text
        )


def read_paragraphs(blocks: Iterable[Block], reading: Reading, tally: Tally) -> Iterator[Paragraph]:
    for block in blocks:
        for document in read_documents(block, reading, tally):
            title = " ".join(standardize(document.title).split())
            origin = Origin(str(block.path), title, document.id, document.fields, document.own_fields)
            for text in _cleaned(document, reading, tally):
                paragraph = Paragraph(text, origin, block, document.line, document.is_split)
                if len(text) > MAX_WORD_CHARACTERS and _may_have_overlong_word(text):
                    paragraph = _without_overlong_words(paragraph, tally)
                yield paragraph


def _cleaned(document: Document, reading: Reading, tally: Tally) -> list[str]:
    text, is_careful = document.text, reading.clean == "careful"
    if not document.is_split and any(stop in text for stop in _OTHER_STOPS):
        if reading.has_first_rules:
            text = _AFTER_OTHER_STOP.sub("\n", text)
        else:
            text = _OTHER_STOP_AND_CLOSERS.sub("\\g<0>\n", text)
    if is_careful and document.has_holes:
        text = remove_stray_brackets(text)
    paragraphs = clean_paragraphs(text, tally, is_careful, document.has_markup, reading.has_first_readers)
    return close_holes(paragraphs) if document.has_holes else paragraphs


def sample_paragraphs(
    files: Sequence[Path], reading: Reading, formats: Mapping[Path, FileFormat | None] | None = None
) -> list[str]:
    """A fixed sample of the corpus: the openings of files picked from all over it."""
    share = SAMPLE_CHARACTERS // min(len(files), _SAMPLE_FILES)
    small_blocks = reading.model_copy(update={"shard_size": share})
    sample: list[str] = []
    total = 0
    for path in random.Random(0).sample(list(files), len(files)):
        limit = min(total + share, SAMPLE_CHARACTERS)
        blocks = file_blocks(path, small_blocks, formats[path] if formats else None)
        for paragraph in read_paragraphs(blocks, reading, Tally()):
            sample.append(paragraph.text[:share])
            total += len(paragraph.text)
            if total >= limit:
                break
        if total >= SAMPLE_CHARACTERS:
            break
    return sample


def _may_have_overlong_word(paragraph: str) -> bool:
    """A quick, cautious test: an overlong word covers at least one whole window of half the limit."""
    half = MAX_WORD_CHARACTERS // 2
    return any(paragraph.find(" ", at, at + half) < 0 for at in range(0, len(paragraph) - half + 1, half))


def _without_overlong_words(paragraph: Paragraph, tally: Tally) -> Paragraph:
    reason = f"over {MAX_WORD_CHARACTERS} characters without a space"
    for word in _OVERLONG_WORD.findall(paragraph.text):
        tally.drop_overlong("spans", paragraph.overlong(word, reason))
        tally.lose(Loss.UNBROKEN, len(word))
    return paragraph._replace(text=" ".join(_OVERLONG_WORD.sub("", paragraph.text).split()))
