"""Turns texts into a model's words, and into a weighted mean of their vectors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Doubles, Flags, Floats, Ints
from wordkiln.formats.text_tables import StoredText
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.new_text import NewTextReader, tables_from_vocabulary
from wordkiln.progress import log
from wordkiln.resources.pipelines import choose_default_parser, find_pipeline
from wordkiln.settings import ModelSettings, language_code

from .whitening import principal_axes, row_slabs, scatter
from .word_lookup import WordFinder

NO_KNOWN_WORD = "%d of %d texts have no known word, and so a zero vector."
# A word with this share of the corpus counts half, and a commoner one less (Arora et al. 2017).
_HALVING_SHARE = 1e-3
# In Mandelbrot's form of Zipf's law, a word's share falls as 1 / (its rank + this).
_RANK_OFFSET = 2.7
# A vocabulary is alphabetical if this share of its first words come in that order.
_FIRST_WORDS, _ALPHABETICAL_SHARE = 1000, 0.9
# The strongest axes are found from the first words, and are cut to this share of the mean variance.
_FITTED_WORDS, _MOST_VARIANCE = 20_000, 0.5


class Weighting(NamedTuple):
    """How a text's words are weighed. It depends on the model alone, and never on the other texts."""

    # A weight for each row, and last the weight of a word that has only its n-grams.
    weights: Floats
    # The weighted mean of the whole corpus, which is what all its texts share.
    center: Floats
    # It scales down the axes along which any two texts differ, whatever they say, such as number and tense.
    damping: Floats


def weighting_by_rarity(words: Sequence[str], matrix: Floats, counts: Ints | None) -> Weighting:
    shares = counts / counts.sum() if counts is not None and counts.any() else _shares_by_rank(words)
    weights = _HALVING_SHARE / (_HALVING_SHARE + shares)
    in_corpus = shares * weights / (shares @ weights)
    center = np.zeros(matrix.shape[1])
    for rows in row_slabs(len(matrix)):
        center += in_corpus[rows] @ matrix[rows]
    # These rows vary as the weighted mean of words that are drawn from the corpus at random does.
    spread = (matrix[:_FITTED_WORDS] - center) * (np.sqrt(shares) * weights)[:_FITTED_WORDS, None]
    variances, axes = principal_axes(scatter(spread.astype(np.float32)))
    scales = np.sqrt(np.minimum(_MOST_VARIANCE * variances.sum() / max(len(variances), 1) / variances, 1))
    damping = np.eye(len(center)) - (axes * (1 - scales)) @ axes.T
    return Weighting(*(each.astype(np.float32) for each in (np.append(weights, 1), center, damping)))


def _shares_by_rank(words: Sequence[str]) -> Doubles:
    """Most files list their words from the most frequent. An alphabetical one says nothing of frequency."""
    is_ascending = [first.lower() <= second.lower() for first, second in pairwise(words[:_FIRST_WORDS])]
    is_alphabetical = sum(is_ascending) >= _ALPHABETICAL_SHARE * len(is_ascending)
    sizes = np.ones(len(words)) if is_alphabetical else 1 / (np.arange(1, len(words) + 1) + _RANK_OFFSET)
    return np.asarray(sizes / sizes.sum())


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
    look_up: Callable[[Sequence[str]], tuple[Floats, Flags]],
    finder: WordFinder,
    reader: NewTextReader,
    texts: Iterable[str],
    weighting: Weighting | None,
) -> Floats:
    """Without a `weighting`, each text's plain mean."""
    no_rows, _ = look_up([])
    means = [no_rows]
    without_words = 0
    for batch in reader(texts):
        matrix, is_known = look_up(batch.forms.table)
        weights = is_known.astype(np.float32)
        if weighting:
            weights *= weighting.weights[[finder.answering_row(word) for word in batch.forms.table]]
            matrix -= weighting.center
        shape = (len(batch.lengths), len(matrix))
        uses = csr_array((np.ones(len(batch.forms.ids), np.float32), batch.forms.ids, batch.starts), shape)
        # Adding a word once, with its count, keeps a long text's rounding error small.
        uses.sum_duplicates()
        uses.data *= weights[uses.indices]
        totals = uses.sum(axis=1)
        mean = uses @ matrix / np.where(totals > 0, totals, 1)[:, None]
        means.append(mean @ weighting.damping if weighting else mean)
        without_words += int((totals == 0).sum())
    embedded = np.concatenate(means, dtype=np.float32)
    if without_words:
        log.warning(NO_KNOWN_WORD, without_words, len(embedded))
    return embedded
