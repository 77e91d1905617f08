"""Reads a run's shards as its models see them: whole words, phrases as one, first words in their usual case.

What is left is the `WordRule`, which needs no context and so is applied to each distinct token.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.array_files import read_table
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Strings, Tokens, Trees
from wordkiln.normalization import WordSettings

from ..joining import Spans, join_tokens, join_trees, split_words
from ..phrases.matching import PhraseList
from ..text.casing import UsualCase
from .shard import Shard


class _Phrased(NamedTuple):
    """Sentences in which each phrase is one token."""

    forms: Tokens
    # The forms again, or their lemmas.
    words: Tokens
    # The tokens that are phrases.
    phrases: Ints


class WordReader:
    def __init__(self, run: RunFolder, settings: WordSettings, corrections: pa.Table | None = None) -> None:
        self.run, self.settings, self._corrections = run, settings, corrections

    def shard(self, name: str) -> Shard:
        return Shard(self.run, name, self._corrections)

    def tokens(self, shard: str) -> Tokens:
        """What window models train on."""
        forms, words, _ = self._phrased(shard)
        return self._recased(words, forms)

    def forms_and_words(self, shard: str) -> tuple[Tokens, Tokens]:
        """Those same `tokens`, after the form that each one stands for."""
        forms, words, _ = self._phrased(shard)
        return self._recased(forms, forms), self._recased(words, forms)

    def written_tokens(self, shard: str) -> Tokens:
        """Their forms, with first words in the case that they were written in."""
        return self._phrased(shard).forms

    def parsed_tokens(self, shard: str) -> Tokens:
        """The words of `trees`, without the work of joining their arcs."""
        if self.settings.lemmas:
            return self.tokens(shard)
        forms = self.shard(shard).parsed_tokens()
        if not self.settings.has_first_rules:
            forms = join_tokens(forms, split_words(forms, self.shard(shard).tokens()))
        if self.settings.phrases:
            forms = join_tokens(forms, self._phrases.find(forms))
        return self._recased(forms, forms)

    def trees(self, shard: str, annotations: Sequence[str] | None = None) -> Trees:
        """With all the shard's lemmas and tags, or only the `annotations` named and those that words need."""
        trees = self._trees_of_whole_words(shard, annotations)
        if self.settings.phrases:
            lemmas = trees.words(lemmas=True) if self.settings.lemmas else None
            trees = join_trees(trees, self._phrases.find(trees.tokens, lemmas))
        if not self.settings.keep_case:
            return trees
        words = self._recased(trees.words(self.settings.lemmas), trees.tokens)
        if self.settings.lemmas:
            return replace(trees, annotations=trees.annotations | {"lemma": words.forms})
        return replace(trees, tokens=words)

    def phrase_counts(self, shard: str, is_counted: Flags) -> Counter[str]:
        """Of the phrases in the `tokens` of the flagged sentences, as the vocabulary spells them."""
        forms, words, places = self._phrased(shard)
        places = places[is_counted[forms.sentence_of_token[places]]]
        phrases = self._recased(words, forms).forms.take(places).trimmed()
        names = list(map(self.settings.rule.normalize, phrases.table))
        return Counter(Strings(names, phrases.ids).to_list())

    @cached_property
    def _phrases(self) -> PhraseList:
        return PhraseList(read_table(self.run.phrases), self.settings.rule)

    @cached_property
    def _usual_case(self) -> UsualCase:
        return UsualCase(read_table(self.run.casing), self.settings.rule)

    def _phrased(self, shard: str) -> _Phrased:
        if self.settings.lemmas:
            trees = self._trees_of_whole_words(shard, annotations=())
            forms, lemmas = trees.tokens, trees.words(lemmas=True)
        else:
            forms, lemmas = self.shard(shard).tokens(), None
        if not self.settings.phrases:
            return _Phrased(forms, forms if lemmas is None else lemmas, np.zeros(0, np.int64))
        spans = self._phrases.find(forms, lemmas)
        forms = join_tokens(forms, spans)
        return _Phrased(forms, forms if lemmas is None else join_tokens(lemmas, spans), spans.places())

    def _trees_of_whole_words(self, shard: str, annotations: Sequence[str] | None) -> Trees:
        if annotations is not None and self.settings.lemmas:
            annotations = [*annotations, "lemma", "upos"]
        trees = self.shard(shard).trees(annotations)
        if self.settings.has_first_rules:
            return trees
        spans = split_words(trees.tokens, self.shard(shard).tokens())
        return join_trees(trees, spans, _whole_lemmas(trees, spans) if self.settings.lemmas else None)

    def _recased(self, words: Tokens, forms: Tokens) -> Tokens:
        return self._usual_case.applied(words, forms) if self.settings.keep_case else words


def _whole_lemmas(trees: Trees, spans: Spans) -> Strings | None:
    """Only a noun at the end loses its inflection: `by-products` is `by-product`, but `well-known` stays."""
    if "upos" not in trees.annotations:
        return None
    lasts = spans.ends - 1
    ends_in_noun = trees.annotations["upos"].take(lasts).is_one_of("NOUN").tolist()
    forms, lemmas = trees.tokens.forms.take(lasts), trees.annotations["lemma"].take(lasts)
    pieces = zip(spans.words.to_list(), forms.to_list(), lemmas.to_list(), ends_in_noun, strict=True)
    return Strings.of(
        [
            word.removesuffix(form) + lemma if is_noun and lemma not in ("_", form.lower()) else word
            for word, form, lemma, is_noun in pieces
        ]
    )
