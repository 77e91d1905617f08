"""From blocks of input to sentences and their tokens."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from wordkiln.arrays import ceil_div, starts_of
from wordkiln.formats.shards import Origin, Tokens
from wordkiln.settings import Reading

from ..inputs.blocks import Block
from ..tally import KEPT_CHARACTERS, Loss, Tally
from .abbreviations import Abbreviations
from .boundaries import Span, carefully_mended, mended
from .paragraphs import Paragraph, read_paragraphs
from .pieces import PieceCutter
from .sentence_ends import SentenceEnds
from .token_rules import token_rules
from .word_tokenizer import WordTokenizer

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
        punkt: SentenceEnds,
        reading: Reading,
        tokenize: Callable[[Sequence[str]], Tokens] | None = None,
    ) -> None:
        self._punkt = punkt
        self._reading = reading
        self._abbreviations = Abbreviations.of(reading.lang)
        self._tokenize = tokenize or sentence_tokenizer(reading)

    def __call__(self, blocks: Iterable[Block], tally: Tally) -> Sentences:
        texts: list[str] = []
        paragraphs: list[Paragraph] = []
        for paragraph in read_paragraphs(blocks, self._reading, tally):
            sentences = self._sentences(paragraph, tally)
            texts += sentences
            paragraphs += [paragraph] * len(sentences)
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
        kept = is_kept.tolist()
        return Sentences(
            texts=list(compress(texts, kept)),
            origins=[paragraph.origin for paragraph in compress(paragraphs, kept)],
            tokens=Tokens(forms.trimmed(), starts_of(tokens.lengths[is_kept])),
        )

    def _sentences(self, paragraph: Paragraph, tally: Counter[str]) -> list[str]:
        text = paragraph.text
        if paragraph.is_sentence:
            sentences = [text] if text else []
        elif self._reading.clean == "careful":
            sentences = carefully_mended(text, self._spans(text), self._abbreviations)
        else:
            sentences = mended(text, self._spans(text))
        # A word and its space are two characters at least.
        if len(text) < 2 * MAX_WORDS:
            return sentences
        return [part for sentence in sentences for part in _within_limit(sentence, tally)]

    def _spans(self, paragraph: str) -> list[Span]:
        """Punkt sees a huge paragraph a window at a time, and a window with no sentence end is a sentence."""
        if len(paragraph) <= _PUNKT_CHARACTERS:
            return self._punkt.span_tokenize(paragraph)
        all_spans, start = [], 0
        while start < len(paragraph):
            limit = start + _PUNKT_CHARACTERS
            stop = paragraph.rindex(" ", start, limit) if limit < len(paragraph) else len(paragraph)
            window = paragraph[start:stop]
            spans = [(start + first, start + end) for first, end in self._punkt.span_tokenize(window)]
            # The last sentence may go on past the window, so the next window begins with it.
            start = spans.pop()[0] if len(spans) > 1 and stop < len(paragraph) else stop + 1
            all_spans += spans
        return all_spans


def _within_limit(sentence: str, tally: Counter[str]) -> list[str]:
    """The sentence, in equal parts if it has too many words."""
    if sentence.count(" ") < MAX_WORDS:
        return [sentence]
    tally["cut.sentences"] += 1
    words = sentence.split(" ")
    parts = ceil_div(len(words), MAX_WORDS)
    size = ceil_div(len(words), parts)
    return [" ".join(words[first : first + size]) for first in range(0, len(words), size)]


def sentence_tokenizer(reading: Reading) -> Callable[[Sequence[str]], Tokens]:
    is_careful = reading.clean == "careful"
    if is_careful and reading.lang == "zh":
        # Its segmenter comes with an extra.
        from .chinese import chinese_tokens

        return chinese_tokens
    rules = token_rules(reading.lang)
    if rules is None:
        from .tokenizing import CachedTokenizer, blank_language

        segmenter = CachedTokenizer(blank_language(reading.lang))
        return lambda sentences: segmenter(sentences).tokens
    if is_careful:
        abbreviations = {each: [each] for each in Abbreviations.of(reading.lang).tokens}
        rules = rules._replace(special_cases=abbreviations | rules.special_cases)
    return WordTokenizer(rules, PieceCutter(rules, whole_tokens=is_careful))
