"""From blocks of input to sentences and their tokens."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from nltk.tokenize.punkt import PunktSentenceTokenizer

from wordkiln.arrays import ceil_div, starts_of
from wordkiln.formats.shards import Origin, Tokens
from wordkiln.settings import Reading

from ..inputs.blocks import Block
from ..tally import KEPT_CHARACTERS, Loss, Tally
from .abbreviations import Abbreviations
from .boundaries import carefully_mended, mended
from .paragraphs import Paragraph, read_paragraphs
from .tokenizing import CachedTokenizer, blank_language

MAX_TOKENS = 5000
# Text with no sentence ends, such as text8, is cut into sentences of this many words.
MAX_WORDS = 1000
_PUNKT_CHARACTERS = 50_000


@dataclass(frozen=True)
class Sentences:
    texts: list[str]
    origins: list[Origin]
    tokens: Tokens


class Splitter:
    def __init__(
        self,
        punkt: PunktSentenceTokenizer,
        reading: Reading,
        tokenize: Callable[[Sequence[str]], Tokens] | None = None,
    ) -> None:
        self._punkt = punkt
        self._reading = reading
        self._abbreviations = Abbreviations.of(reading.lang)
        self._tokenize = tokenize or sentence_tokenizer(reading)

    def __call__(self, blocks: Iterable[Block], tally: Tally) -> Sentences:
        texts, paragraphs = [], []
        for paragraph in read_paragraphs(blocks, self._reading, tally):
            for sentence in self._sentences(paragraph, tally):
                texts.append(sentence)
                paragraphs.append(paragraph)
        tally["read"] += len(texts)
        tokens = self._tokenize(texts)
        is_short, is_overlong = tokens.lengths < self._reading.min_tokens, tokens.lengths > MAX_TOKENS
        tally[f"dropped.sentences.under {self._reading.min_tokens} tokens"] += int(is_short.sum())
        for number in np.flatnonzero(is_overlong).tolist():
            tally.drop_overlong(
                "sentences", paragraphs[number].overlong(texts[number], f"over {MAX_TOKENS:,} tokens")
            )
        is_kept = ~(is_short | is_overlong)
        characters = np.fromiter(map(len, texts), np.int64, len(texts))
        tally[KEPT_CHARACTERS] += int(characters[is_kept].sum())
        tally.lose(Loss.SHORT, int(characters[is_short].sum()))
        tally.lose(Loss.OVERLONG, int(characters[is_overlong].sum()))
        forms = tokens.forms.take(np.repeat(is_kept, tokens.lengths))
        kept = np.flatnonzero(is_kept).tolist()
        return Sentences(
            texts=[texts[number] for number in kept],
            origins=[paragraphs[number].origin for number in kept],
            tokens=Tokens(forms.trimmed(), starts_of(tokens.lengths[kept])),
        )

    def _sentences(self, paragraph: Paragraph, tally: Counter[str]) -> Iterator[str]:
        for sentence in self._whole_sentences(paragraph):
            if sentence.count(" ") < MAX_WORDS:
                yield sentence
                continue
            tally["cut.sentences"] += 1
            words = sentence.split(" ")
            parts = ceil_div(len(words), MAX_WORDS)
            size = ceil_div(len(words), parts)
            yield from (" ".join(words[first : first + size]) for first in range(0, len(words), size))

    def _whole_sentences(self, paragraph: Paragraph) -> Iterable[str]:
        if paragraph.is_sentence:
            return [paragraph.text] if paragraph.text else []
        sentences = self._punkt_sentences(paragraph.text)
        if self._reading.clean == "careful":
            return carefully_mended(paragraph.text, sentences, self._abbreviations)
        return mended(sentences)

    def _punkt_sentences(self, paragraph: str) -> Iterator[str]:
        """Punkt gives up after five seconds on one text, so it sees a huge paragraph a window at a time."""
        start = 0
        while start + _PUNKT_CHARACTERS < len(paragraph):
            window = paragraph[start : paragraph.rindex(" ", start, start + _PUNKT_CHARACTERS)]
            spans = list(self._punkt.span_tokenize(window))
            # The last sentence may go on past the window, so the next window begins with it.
            start += spans.pop()[0] if len(spans) > 1 else len(window) + 1
            yield from (window[first:end] for first, end in spans)
        yield from self._punkt.tokenize(paragraph[start:])


def sentence_tokenizer(reading: Reading) -> Callable[[Sequence[str]], Tokens]:
    is_careful = reading.clean == "careful"
    if is_careful and reading.lang == "zh":
        # Its segmenter comes with an extra.
        from .chinese import chinese_tokens

        return chinese_tokens
    abbreviations = Abbreviations.of(reading.lang).tokens if is_careful else []
    tokenizer = CachedTokenizer(
        blank_language(reading.lang, abbreviations), whole_words=True, whole_tokens=is_careful
    )
    return lambda sentences: tokenizer(sentences).tokens
