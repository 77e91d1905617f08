"""From blocks of input to sentences and their tokens."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import spacy
from nltk.tokenize.punkt import PunktSentenceTokenizer
from spacy.language import Language

from wordkiln.arrays import starts_of
from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.shards import Origin, Strings, Tokens
from wordkiln.pipeline.blocks import PARSED_FORMATS, Block, file_blocks
from wordkiln.pipeline.cleaning import clean_paragraphs, standardize
from wordkiln.pipeline.readers import read_documents
from wordkiln.pipeline.tokenizing import CachedTokenizer
from wordkiln.settings import Reading

MIN_TOKENS = 4
# Text with no sentence ends, such as text8, is cut into sentences of this many words.
MAX_WORDS = 1000
# spaCy's tokenizer is quadratic in the length of an unbroken run.
MAX_WORD_CHARACTERS = 500
SAMPLE_CHARACTERS = 1_000_000
_SAMPLE_FILES = 8
_PUNKT_CHARACTERS = 50_000

_OVERLONG_WORD = re.compile(rf"(?<![^ ])[^ ]{{{MAX_WORD_CHARACTERS + 1},}}")
# Full stops that Punkt does not know, and that never mark an abbreviation.
_OTHER_STOPS = "。！？।؟۔።"
_AFTER_OTHER_STOP = re.compile(rf"(?<=[{_OTHER_STOPS}])(?![{_OTHER_STOPS}」』）\"')]) ?")


@dataclass(frozen=True)
class Sentences:
    texts: list[str]
    origins: list[Origin]
    tokens: Tokens


def blank_language(code: str) -> Language:
    """spaCy's rules for a language, or its multilingual ones where it has none."""
    try:
        spacy.util.get_lang_class(code)
    except ImportError:
        return spacy.blank("xx")
    try:
        return spacy.blank(code)
    except ImportError as error:
        raise SettingsError(f"spaCy's tokenizer for {code!r} needs another package: {error}") from error


def sample_paragraphs(files: Sequence[Path], reading: Reading) -> list[str]:
    """A fixed sample of the corpus: the openings of files picked from all over it."""
    share = SAMPLE_CHARACTERS // min(len(files), _SAMPLE_FILES)
    small_blocks = reading.model_copy(update={"shard_size": share})
    sample: list[str] = []
    total = 0
    for path in random.Random(0).sample(list(files), len(files)):
        limit = min(total + share, SAMPLE_CHARACTERS)
        for _, paragraph in _paragraphs(file_blocks(path, small_blocks), reading, Counter()):
            sample.append(paragraph[:share])
            total += len(paragraph)
            if total >= limit:
                break
        if total >= SAMPLE_CHARACTERS:
            break
    return sample


class Splitter:
    def __init__(self, punkt: PunktSentenceTokenizer, reading: Reading) -> None:
        self._punkt = punkt
        self._reading = reading
        self._tokenizer = CachedTokenizer(blank_language(reading.lang), whole_words=True)

    def __call__(self, blocks: Iterable[Block], tally: Counter[str]) -> Sentences:
        texts, origins = [], []
        for origin, paragraph in _paragraphs(blocks, self._reading, tally):
            for sentence in self._sentences(paragraph, tally):
                texts.append(sentence)
                origins.append(origin)
        tally["read"] += len(texts)
        tokens = self._tokenizer(texts).tokens
        long_enough = tokens.lengths >= MIN_TOKENS
        tally["dropped.sentences.under 4 tokens"] += int((~long_enough).sum())
        used, ids = np.unique(tokens.forms.ids[np.repeat(long_enough, tokens.lengths)], return_inverse=True)
        kept = np.flatnonzero(long_enough).tolist()
        return Sentences(
            [texts[number] for number in kept],
            [origins[number] for number in kept],
            Tokens(Strings([tokens.forms.table[i] for i in used], ids), starts_of(tokens.lengths[kept])),
        )

    def _sentences(self, paragraph: str, tally: Counter[str]) -> Iterator[str]:
        for sentence in self._punkt_sentences(paragraph):
            if sentence.count(" ") < MAX_WORDS:
                yield sentence
                continue
            tally["cut.sentences"] += 1
            words = sentence.split(" ")
            size = -(-len(words) // -(-len(words) // MAX_WORDS))
            yield from (" ".join(words[first : first + size]) for first in range(0, len(words), size))

    def _punkt_sentences(self, paragraph: str) -> Iterator[str]:
        """Punkt gives up after five seconds on one text, so it sees a huge paragraph a stretch at a time."""
        start = 0
        while start + _PUNKT_CHARACTERS < len(paragraph):
            stretch = paragraph[start : paragraph.rindex(" ", start, start + _PUNKT_CHARACTERS)]
            spans = list(self._punkt.span_tokenize(stretch))
            # The last sentence may go on past the stretch, so the next stretch begins with it.
            start += spans.pop()[0] if len(spans) > 1 else len(stretch) + 1
            yield from (stretch[first:end] for first, end in spans)
        yield from self._punkt.tokenize(paragraph[start:])


def _paragraphs(
    blocks: Iterable[Block], reading: Reading, tally: Counter[str]
) -> Iterator[tuple[Origin, str]]:
    for block in blocks:
        if block.format in PARSED_FORMATS:
            raise InputError(
                f"{block.path}: is {block.format.value}, among raw text. Give each kind a run of its own."
            )
        for document in read_documents(block, reading.text_field, tally):
            origin = Origin(str(block.path), " ".join(standardize(document.title).split()))
            text = document.text
            if any(stop in text for stop in _OTHER_STOPS):
                text = _AFTER_OTHER_STOP.sub("\n", text)
            for paragraph in clean_paragraphs(text, tally):
                if len(paragraph) > MAX_WORD_CHARACTERS and _has_overlong_word(paragraph):
                    paragraph, words = _OVERLONG_WORD.subn("", paragraph)
                    paragraph = " ".join(paragraph.split())
                    tally[f"dropped.spans.over {MAX_WORD_CHARACTERS} characters without a space"] += words
                yield origin, paragraph


def _has_overlong_word(paragraph: str) -> bool:
    """A quick, cautious test: an overlong word covers at least one whole half-limit stretch."""
    half = MAX_WORD_CHARACTERS // 2
    return any(paragraph.find(" ", at, at + half) < 0 for at in range(0, len(paragraph) - half + 1, half))
