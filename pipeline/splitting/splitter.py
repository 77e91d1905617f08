"""From blocks of input to sentences and their tokens."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, groupby
from operator import attrgetter

import numpy as np

from wordkiln.arrays import ceil_div, starts_of
from wordkiln.formats.shards import Origin, Tokens
from wordkiln.normalization import WordSettings
from wordkiln.settings import FirstReading, Reading

from ..inputs.blocks import Block
from ..tally import KEPT_CHARACTERS, Loss, Tally
from ..text.sentences.abbreviations import Abbreviations
from ..text.sentences.boundaries import Mended, mended, mended_after_exclaiming
from ..text.sentences.sentence_ends import SentenceEnds, Span
from ..text.tokens.pieces import PieceCutter
from ..text.tokens.rules import token_rules
from ..text.tokens.word_tokenizer import WordTokenizer
from .languages import LanguageCheck
from .paragraphs import Paragraph, read_paragraphs

MAX_TOKENS = 5000
# Text with no sentence ends, such as text8, is cut into sentences of this many words.
MAX_WORDS = 1000
# Such text is first cut into spans of this length.
_MAX_SPAN_CHARACTERS = 50_000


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
        language_of: LanguageCheck | None = None,
    ) -> None:
        self._punkt = punkt
        self._reading = reading
        self._language_of = language_of
        self._abbreviations = Abbreviations.of(reading.lang)
        self._tokenize = tokenize or sentence_tokenizer(reading)

    def __call__(self, blocks: Iterable[Block], tally: Tally) -> Sentences:
        texts, paragraphs = self._sentences(self._paragraphs(blocks, tally))
        # A word and its space are two characters at least.
        if max(map(len, texts), default=0) >= 2 * MAX_WORDS:
            parts = [_within_limit(text, tally) for text in texts]
            paragraphs = [paragraph for paragraph, own in zip(paragraphs, parts, strict=True) for _ in own]
            texts = list(chain.from_iterable(parts))
        tally["read"] += len(texts)
        tokens = self._tokenize(texts)
        is_short, is_overlong = tokens.lengths < self._reading.min_tokens, tokens.lengths > MAX_TOKENS
        for number in np.flatnonzero(is_short).tolist():
            self._drop_short(texts[number], paragraphs[number].language, tally)
        for number in np.flatnonzero(is_overlong).tolist():
            tally.drop_overlong(
                "sentences", paragraphs[number].overlong(texts[number], f"over {MAX_TOKENS:,} tokens")
            )
        is_kept = ~(is_short | is_overlong)
        characters = np.fromiter(map(len, texts), np.int64, len(texts))
        tally[KEPT_CHARACTERS] += int(characters[is_kept].sum())
        tally.lose(Loss.OVERLONG, int(characters[is_overlong].sum()))
        forms = tokens.forms.take(np.repeat(is_kept, tokens.lengths))
        kept = is_kept.tolist()
        return Sentences(
            texts=list(compress(texts, kept)),
            origins=[paragraph.origin for paragraph in compress(paragraphs, kept)],
            tokens=Tokens(forms.trimmed(), starts_of(tokens.lengths[is_kept])),
        )

    def _paragraphs(self, blocks: Iterable[Block], tally: Tally) -> Iterator[Paragraph]:
        for paragraph in read_paragraphs(blocks, self._reading, tally):
            language = self._language_of(paragraph.text, tally) if self._language_of else None
            if language is None:
                yield paragraph
            elif self._reading.only_lang:
                tally[f"dropped.paragraphs.in {language}"] += 1
            else:
                yield paragraph._replace(language=language)

    def _drop_short(self, sentence: str, language: str | None, tally: Tally) -> None:
        """Chinese has no spaces, so in an English run each of its sentences is one token."""
        kind = "in another language, " if language else ""
        tally[f"dropped.sentences.{kind}under {self._reading.min_tokens} tokens"] += 1
        tally.lose(Loss.SHORT_FOREIGN if language else Loss.SHORT, len(sentence))

    def _sentences(self, paragraphs: Iterable[Paragraph]) -> tuple[list[str], list[Paragraph]]:
        """The sentences, and the paragraph of each."""
        sentences: list[str] = []
        sources: list[Paragraph] = []
        for is_sentence, group in groupby(paragraphs, attrgetter("is_sentence")):
            alike = [paragraph for paragraph in group if paragraph.text]
            lines = [paragraph.text for paragraph in alike]
            if is_sentence:
                sentences += lines
                sources += alike
                continue
            found = self._by_punkt("\n".join(lines))
            line_ends = np.cumsum([len(line) + 1 for line in lines])
            sentences += found.sentences
            sources += [alike[line] for line in np.searchsorted(line_ends, found.starts, "right").tolist()]
        return sentences, sources

    def _by_punkt(self, text: str) -> Mended:
        spans = _bounded(text, self._punkt.spans(text))
        if self._reading.has_first_rules:
            return mended_after_exclaiming(text, spans)
        return mended(text, spans, self._abbreviations)


def _bounded(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    for start, end in spans:
        while end - start > _MAX_SPAN_CHARACTERS:
            space = text.rindex(" ", start, start + _MAX_SPAN_CHARACTERS)
            yield start, space
            start = space + 1
        yield start, end


def _within_limit(sentence: str, tally: Counter[str]) -> list[str]:
    """The sentence, in equal parts if it has too many words."""
    if len(sentence) < MAX_WORDS or sentence.count(" ") < MAX_WORDS:
        return [sentence]
    tally["cut.sentences"] += 1
    words = sentence.split(" ")
    parts = ceil_div(len(words), MAX_WORDS)
    size = ceil_div(len(words), parts)
    return [" ".join(words[first : first + size]) for first in range(0, len(words), size)]


def reading_for(words: WordSettings) -> Reading:
    """How text from outside a run is read. A title or a query is worth keeping, however short it is."""
    kind = FirstReading if words.has_first_rules else Reading
    return kind(lang=words.lang, clean=words.clean, min_tokens=1)


def sentence_tokenizer(reading: Reading) -> Callable[[Sequence[str]], Tokens]:
    if reading.lang == "zh" and not reading.has_first_rules:
        # Its segmenter comes with an extra.
        from ..text.tokens.chinese import chinese_tokens

        return chinese_tokens
    rules = token_rules(reading.lang)
    if rules is None:
        from ..text.tokens.languages import blank_language
        from ..text.tokens.spacy_tokenizer import CachedTokenizer

        segmenter = CachedTokenizer(blank_language(reading.lang))
        return lambda sentences: segmenter(sentences).tokens
    if not reading.has_first_rules:
        abbreviations = {each: [each] for each in Abbreviations.of(reading.lang).tokens}
        rules = rules._replace(special_cases=abbreviations | rules.special_cases)
    return WordTokenizer(rules, PieceCutter(rules, whole_tokens=not reading.has_first_rules))
