"""The last step of `--phrases auto`: which of the counted candidates are phrases."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordkiln.arrays import Flags, Ints

from .candidates import SEPARATOR

# The least score of what is mostly written as a name, of a term, and of what a parser took for neither.
_NAME, _TERM, _UNPARSED = 0.3, 0.42, 0.6
# Chance can make a rare pair look tight. Under this count, each factor of e costs it this much of its score.
_SURE_COUNT, _DOUBT = 50, 0.08
# A pair is a fragment if one longer candidate has this share of it, as "gross domestic product" does.
_FRAGMENT_SHARE = 0.7


def choose(candidates: pa.Table, has_parses: bool) -> pa.Table:
    """From the summed counts of `CandidateCounter`: each `phrase`, its `tokens` and its `score`."""
    is_phrase = pc.match_substring(candidates["text"], SEPARATOR)
    words, phrases = candidates.filter(pc.invert(is_phrase)), candidates.filter(is_phrase)
    tokens = pc.split_pattern(phrases["text"].combine_chunks(), SEPARATOR)
    counts = phrases["count"].to_numpy()
    is_name = 2 * phrases["name_count"].to_numpy() >= counts
    is_term = 2 * phrases["term_count"].to_numpy() >= counts
    scores = _association(tokens, counts, words) - _DOUBT * np.log(np.maximum(_SURE_COUNT / counts, 1))
    least = np.select([is_name, is_term], [_NAME, _TERM], _UNPARSED if has_parses else _TERM)
    is_chosen = (scores >= least) & (is_name | ~_is_fragment(tokens, counts))
    table = pa.table({"phrase": pc.binary_join(tokens, " "), "tokens": tokens, "score": scores.round(4)})
    return table.filter(is_chosen)


def _association(tokens: pa.ListArray, counts: Ints, words: pa.Table) -> NDArray[np.float64]:
    """Normalised pointwise mutual information, for any number of words.

    It is 0 for words that meet by chance, and 1 for words that occur only together.
    """
    word_counts = words["count"].to_numpy()
    total = word_counts.sum()
    rows = pc.index_in(tokens.flatten(), words["text"].combine_chunks()).to_numpy()
    phrase_of_word = tokens.value_parent_indices().to_numpy()
    by_chance = np.bincount(phrase_of_word, np.log(word_counts[rows] / total), minlength=len(counts))
    together = np.log(counts / total)
    links = tokens.value_lengths().to_numpy() - 1
    scores: NDArray[np.float64] = (together - by_chance) / (links * -together)
    return scores


def _is_fragment(tokens: pa.ListArray, counts: Ints) -> Flags:
    texts, sizes = pc.binary_join(tokens, SEPARATOR), tokens.value_lengths().to_numpy()
    most_in_longer = np.zeros(len(counts), np.int64)
    for first in range(sizes.max(initial=0) - 1):
        longer = np.flatnonzero(sizes > max(first + 1, 2))
        pairs = pc.binary_join(pc.list_slice(tokens.take(longer), first, first + 2), SEPARATOR)
        rows = pc.index_in(pairs, texts).fill_null(-1).to_numpy()
        np.maximum.at(most_in_longer, rows[rows >= 0], counts[longer[rows >= 0]])
    return most_in_longer >= _FRAGMENT_SHARE * counts
