"""Reads texts that were not in a run as the run read its own, from what a model has kept of it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordkiln.arrays import starts_of
from wordkiln.errors import InputError, encodable
from wordkiln.formats.shards import Strings, Tokens
from wordkiln.formats.text_tables import TextTables
from wordkiln.normalization import WordSettings

from .inputs.blocks import Block, Record
from .joining import join_tokens
from .phrases.list_file import phrase_table
from .phrases.matching import PhraseList
from .splitting.splitter import Splitter, reading_for
from .tally import Tally
from .text.casing import UsualCase
from .text.sentences.sentence_ends import SentenceEnds
from .text.tokens.languages import blank_language
from .text.tokens.spacy_tokenizer import CachedTokenizer

_BATCH_CHARACTERS = 2_000_000


class NewTextReader:
    def __init__(
        self,
        settings: WordSettings,
        tables: TextTables,
        *,
        lemmas: Mapping[str, str],
        normalizes: bool,
        has_parser_tokens: bool,
        lemmatizer: Path | None = None,
    ) -> None:
        """`lemmas` stand in for the parser, unless a spaCy pipeline is given as the `lemmatizer`.

        With `has_parser_tokens`, `well-known` is three words.
        """
        self._rule, self._lemmas, self._normalizes = settings.rule, lemmas, normalizes
        if tables.punkt:
            punkt = SentenceEnds(**tables.punkt.model_dump())
        else:
            from .text.sentences.punkt import learn_parameters, splitter_of

            punkt = splitter_of(learn_parameters([], settings.lang))
        tokenize = None
        if lemmatizer:
            tokenize = _lemmas_by_parser(lemmatizer)
        elif has_parser_tokens:
            tokenize = _tokens_of_parser(settings.lang)
        self._split = Splitter(punkt, reading_for(settings), tokenize)
        self._phrases = None
        if tables.phrases:
            phrases, tokens = zip(*tables.phrases, strict=True)
            self._phrases = PhraseList(pa.table({"phrase": phrases, "tokens": tokens}), self._rule)
        self._usual_case = (
            UsualCase(pa.table({"word": tables.openers}), self._rule) if tables.openers else None
        )

    def __call__(self, texts: Iterable[str]) -> Iterator[Tokens]:
        """A batch at a time, with each text's words as one sentence."""
        batch: list[str] = []
        characters = 0
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise InputError(
                    f'Text {number}: is of type {type(text).__name__}. Give a string, "" for none.'
                )
            batch.append(encodable(text))
            characters += len(text) + 1
            if characters > _BATCH_CHARACTERS:
                yield self._words(batch)
                batch, characters = [], 0
        if batch:
            yield self._words(batch)

    def _words(self, texts: list[str]) -> Tokens:
        records = [Record(None, "", text, is_extracted=False, id=str(at)) for at, text in enumerate(texts)]
        sentences = self._split([Block(Path("texts"), "jsonl", None, "", records=records)], Tally())
        tokens = sentences.tokens
        if self._phrases and len(tokens):
            lemmas = self._lemmatized(tokens) if self._lemmas else None
            tokens = join_tokens(tokens, self._phrases.find(tokens, lemmas))
        if self._usual_case and len(tokens):
            tokens = self._usual_case.applied(tokens, tokens)
        forms = tokens.forms.trimmed()
        if self._normalizes:
            words = [self._lemmas.get(word, word) for word in map(self._rule.normalize, forms.table)]
            forms = Strings(words, forms.ids)
        text_of_sentence = np.array([int(origin.id) for origin in sentences.origins], np.int64)
        lengths = np.bincount(text_of_sentence, tokens.lengths, minlength=len(texts))
        return Tokens(forms, starts_of(lengths.astype(np.int64)))

    def _lemmatized(self, tokens: Tokens) -> Tokens:
        lemmas = [self._lemmas.get(self._rule.normalize(form), form) for form in tokens.forms.table]
        return Tokens(Strings(lemmas, tokens.forms.ids), tokens.starts)


def _tokens_of_parser(lang: str) -> Callable[[Sequence[str]], Tokens]:
    tokenizer = CachedTokenizer(blank_language(lang))
    return lambda sentences: tokenizer(sentences).tokens


def _lemmas_by_parser(pipeline: Path) -> Callable[[Sequence[str]], Tokens]:
    from .parsers.loading import load_parser

    parser = load_parser(pipeline, ["lemma"])
    no_tokens = Tokens(Strings.of([]), np.zeros(1, np.int64))
    return lambda sentences: parser.parse(sentences, math.inf).words(lemmas=True) if sentences else no_tokens


def tables_from_vocabulary(words: Sequence[str], settings: WordSettings) -> TextTables:
    """The nearest to a run's tables that a model without them can give. Its most frequent word is first."""
    phrases = []
    if settings.phrases:
        entries = [" ".join(word.split("_")) for word in words if "_" in word and all(word.split("_"))]
        if entries:
            phrases = list(zip(*phrase_table(entries, settings).to_pydict().values(), strict=True))
    openers = []
    if settings.keep_case:
        commonest = {settings.rule.lower(word): word for word in reversed(words)}
        openers = [word for word in commonest.values() if word[:1].islower()]
    return TextTables(wordkiln_text=1, phrases=phrases, openers=openers)
