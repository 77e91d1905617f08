"""Turns texts into a model's words, and into the mean of their vectors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Flags, Floats
from wordkiln.formats.text_tables import StoredText
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.new_text import NewTextReader, tables_from_vocabulary
from wordkiln.progress import log
from wordkiln.resources.pipelines import choose_default_parser, find_pipeline
from wordkiln.settings import ModelSettings, language_code

from .word_lookup import WordFinder


def reader_for(
    finder: WordFinder, provenance: Mapping[str, Any], text: StoredText | None, lang: str | None
) -> NewTextReader:
    corpus = provenance.get("corpus", {})
    lang = language_code(lang or corpus.get("lang") or "en")
    settings = WordSettings(lang=lang, clean="careful")
    if finder.normalized:
        settings = replace(
            WordSettings.of(corpus | {"lang": lang}),
            keep_case=finder.rule.keep_case,
            keep_numbers=finder.rule.keep_numbers,
        )
    if text is None and (settings.phrases or settings.keep_case):
        log.warning("This model has not kept its run's phrases and casing, so they are taken from its words.")
    # The first rules do not join what a parser has cut up.
    training = ModelSettings.model_construct(**provenance.get("training", {}))
    has_pair_words = "recipe" in corpus and training.kind.has_words_of_pairs
    return NewTextReader(
        settings,
        text.parsed() if text else tables_from_vocabulary(finder.words, settings),
        lemmas=finder.lemmas.usual if finder.lemmas and finder.lemmas.answers_for_forms else {},
        normalizes=finder.normalized,
        has_parser_tokens=settings.has_first_rules and (settings.lemmas or has_pair_words),
        lemmatizer=_lemmatizer(settings) if corpus.get("lemmas") and not finder.lemmas else None,
    )


def _lemmatizer(settings: WordSettings) -> Path | None:
    """For a model of lemmas without a table of forms. Release 0.1.0 took a parser's lemmas as they came."""
    name = choose_default_parser(settings.lang) if settings.has_first_rules else None
    if name is None:
        log.warning("This model has no table of forms, so inflected words are missed. Train it again.")
        return None
    log.info("This model has no table of forms, so the texts are lemmatised by %s.", name)
    return find_pipeline(name)


def words_of(reader: NewTextReader, texts: Iterable[str]) -> list[list[str]]:
    lists = []
    for batch in reader(texts):
        words = batch.forms.to_list()
        lists += [words[first:end] for first, end in batch.spans()]
    return lists


def mean_vectors(
    look_up: Callable[[Sequence[str]], tuple[Floats, Flags]], reader: NewTextReader, texts: Iterable[str]
) -> Floats:
    no_rows, _ = look_up([])
    means = [no_rows]
    without_words = 0
    for batch in reader(texts):
        matrix, is_known = look_up(batch.forms.table)
        weights = is_known[batch.forms.ids].astype(np.float32)
        uses = csr_array((weights, batch.forms.ids, batch.starts), shape=(len(batch.lengths), len(matrix)))
        # Adding a word once, with its count, keeps a long text's rounding error small.
        uses.sum_duplicates()
        known = uses.sum(axis=1)
        means.append(uses @ matrix / np.maximum(known, 1)[:, None])
        without_words += int((known == 0).sum())
    embedded = np.concatenate(means, dtype=np.float32)
    if without_words:
        log.warning("%d of %d texts have no known word, and so a zero vector.", without_words, len(embedded))
    return embedded
