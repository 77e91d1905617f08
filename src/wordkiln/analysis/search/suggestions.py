"""What a user may mean: the ways to finish a query, and the spellings that are close to one with no hits."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from wordkiln.analysis.search.counts import count_by
from wordkiln.formats.results import Results
from wordkiln.models.close_spellings import close_spellings, most_edits
from wordkiln.pipeline.corpus.index.lexicon import Lexicon
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.query.cql import quoted
from wordkiln.pipeline.corpus.query.phrases import cuttings, phrase_as_cql
from wordkiln.pipeline.corpus.query.query import Query, is_cql, standardized
from wordkiln.pipeline.corpus.reader import Corpus

_OPEN_VALUE = re.compile(r'(?P<attribute>\w+)\s*!?=\s*"(?P<opening>[^"\\]*)$')
# A word has a few spellings, such as `tax`, `Tax` and `TAX`, whose counts are added up.
_SPELLINGS_PER_WORD = 20


def completions(corpus: Corpus, index: Index, text: str, limit: int) -> Results:
    """The commonest ways to finish a word, a phrase, or the value that a CQL query has left open."""
    text, counts = standardized(text).lstrip(), Counter[str]()
    if value := _OPEN_VALUE.search(text):
        if lexicon := index.lexicons.get(value["attribute"]):
            before = text[: value.start("opening") - 1]
            for word, count in _starting_with(lexicon, value["opening"], limit).items():
                counts[before + quoted(word)] = count
    elif text and not is_cql(text):
        before, _, opening = text.rpartition(" ")
        if before:
            words = _following(corpus, index, before, opening, limit)
        else:
            words = _starting_with(index.lexicons["word"], opening, limit)
        for word, count in words.items():
            if any(map(str.isalnum, word)) and not is_cql(word):
                counts[f"{before} {word.lower()}".lstrip()] += count
    return Results(f"Ways to finish {text}", ["query", "count"], counts.most_common(limit))


def respellings(index: Index, phrase: str) -> list[str]:
    """The phrase with close spellings in place of its first word that the corpus lacks."""
    if is_cql(phrase := standardized(phrase)):
        return []
    lexicon, words = index.lexicons["word"], phrase.split()
    for at, word in enumerate(words):
        if not len(lexicon.find(cuttings(word, lexicon)[0][0])):
            close = close_spellings(word, _of_similar_length(lexicon, word))
            return [" ".join([*words[:at], each, *words[at + 1 :]]) for each in close]
    return []


def _starting_with(lexicon: Lexicon, opening: str, limit: int) -> dict[str, int]:
    ids = lexicon.starting_with(opening)
    best = ids[np.argsort(-lexicon.frequencies[ids], kind="stable")[: limit * _SPELLINGS_PER_WORD]]
    return {lexicon[at]: int(lexicon.frequencies[at]) for at in best.tolist()}


def _following(corpus: Corpus, index: Index, phrase: str, opening: str, limit: int) -> dict[str, int]:
    last = f'[word={quoted(opening)[:-1]}.*"%c]' if opening else "[]"
    query = Query(f"{phrase_as_cql(phrase, index.lexicons['word'])} next:{last}", index)
    rows = count_by(corpus, query, ["next.word"], limit * _SPELLINGS_PER_WORD)
    return {row["next.word"]: row["count"] for row in rows}


def _of_similar_length(lexicon: Lexicon, word: str) -> list[str]:
    """In lower case, the most frequent first."""
    lengths = pc.utf8_length(lexicon.strings).to_numpy()
    ids = np.flatnonzero(np.abs(lengths - len(word)) <= most_edits(word))
    ids = ids[np.argsort(-lexicon.frequencies[ids], kind="stable")]
    return list(pc.unique(lexicon.folded.take(ids)).to_pylist())
