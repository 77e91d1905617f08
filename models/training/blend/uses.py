"""The uses of words in windows and dependencies, sampled down to a size that fits in memory."""

from collections.abc import Iterator

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.formats.counts import SENTENCE_END

from ..corpus import IdFile
from ..learner import Chunk, chunks_of
from .lemmas import Lemmas
from .ppmi import NONE, Uses

# Past this, the most frequent words lose uses first: they have more than they need.
MOST_USES = 60_000_000
_ROWS_PER_READ = 4_000_000
_WINDOW, _WINDOW_CONTEXTS, _SUBSAMPLING = 5, 20_000, 1e-4
_NEIGHBOR_OFFSETS, _NEIGHBOR_CONTEXTS = (-2, -1, 1, 2), 10_000
# A sampled use keeps its neighbours too, and so takes several places.
_PLACES_PER_SAMPLED_USE = 3
_LEAST_DEPENDENCY_COUNT, _DEPENDENCY_CONTEXTS = 10, 250_000
_NEVER_SUBSAMPLED_COUNT = 100


def gentle_enough(subsampling: float, counts: Floats) -> float:
    """In a very small corpus every word is frequent, and the usual threshold would leave next to nothing."""
    return max(subsampling, _NEVER_SUBSAMPLED_COUNT / float(counts.sum()))


def window_uses(files: list[IdFile], row_of_id: Ints, lemmas: Lemmas, seed: int) -> Uses:
    """The words around a word, the nearer the weightier. They say what it is related to.

    Frequent words are subsampled, as in word2vec, and a window reaches into the next sentence.
    """
    counts = lemmas.counts
    keep = np.minimum(np.sqrt(gentle_enough(_SUBSAMPLING, counts) * counts.sum() / counts), 1)[lemmas.of_word]
    keep *= _within_limit(lemmas.word_counts * keep, MOST_USES)
    parts = [np.zeros(0, np.int32)]
    for rows, is_drawn in _drawn_tokens(files, row_of_id, keep, seed):
        kept = rows[is_drawn | (rows == NONE)]
        # One gap stands for many, or a large corpus would keep little but its sentences' ends.
        parts.append(kept[(kept != NONE) | (np.roll(kept, 1) != NONE)])
    tokens = np.concatenate(parts)
    lemma_of_row = _first(np.append(lemmas.of_word, np.int32(NONE)), _WINDOW_CONTEXTS)
    offsets = np.array([offset for offset in range(-_WINDOW, _WINDOW + 1) if offset])
    weights = (_WINDOW + 1 - np.abs(offsets)) / _WINDOW
    return Uses(tokens, lemma_of_row[tokens], offsets, weights.astype(np.float32))


def neighbor_uses(files: list[IdFile], row_of_id: Ints, counts: Floats, seed: int) -> Uses:
    """The words next to a word, each by its side and distance. Without a parser, they stand for syntax."""
    most_uses = MOST_USES if counts.sum() <= MOST_USES else MOST_USES // _PLACES_PER_SAMPLED_USE
    offsets = np.array(_NEIGHBOR_OFFSETS)
    uses: list[Ints] = [np.zeros(0, np.int32)]
    contexts = uses.copy()
    for rows, is_drawn in _drawn_tokens(files, row_of_id, _within_limit(counts, most_uses), seed):
        # A token that is not drawn stays as a context while it is within reach of one that is.
        is_needed = np.logical_or.reduce([np.roll(is_drawn, offset) for offset in (0, *_NEIGHBOR_OFFSETS)])
        uses.append(np.where(is_drawn, rows, np.int32(NONE))[is_needed])
        contexts.append(_first(rows[is_needed], _NEIGHBOR_CONTEXTS))
    weights = (1 / np.abs(offsets)).astype(np.float32)
    return Uses(np.concatenate(uses), np.concatenate(contexts), offsets, weights, is_positional=True)


def dependency_uses(
    files: list[IdFile], row_of_id: Ints, counts: Floats, context_of_id: Ints, seed: int
) -> Uses:
    """A word's dependency contexts. They say what it is similar to."""
    # A token takes part in about two pairs.
    keep, random = np.append(_within_limit(2 * counts, MOST_USES), 0), np.random.default_rng(seed)
    uses: list[Ints] = [np.zeros(0, np.int32)]
    contexts = uses.copy()
    for pairs in map(Chunk.read, chunks_of(files, _ROWS_PER_READ)):
        rows = row_of_id.take(pairs[0::2])
        is_kept = random.random(len(rows), np.float32) < keep.take(rows)
        uses.append(rows[is_kept])
        contexts.append(context_of_id.take(pairs[1::2][is_kept]))
    return Uses(np.concatenate(uses), np.concatenate(contexts), np.array([0]), np.ones(1, np.float32))


def contexts_of_lemmas(relations: Ints, lemmas: Ints, counts: Ints) -> Ints:
    """Number contexts by their relation and their word's lemma. The rare ones get `NONE`."""
    keys, merged = np.unique(relations.astype(np.int64) << 32 | lemmas + 1, return_inverse=True)
    totals = np.bincount(merged, counts * (lemmas != NONE), len(keys))
    is_frequent = totals >= _LEAST_DEPENDENCY_COUNT
    is_frequent[np.argsort(-totals, kind="stable")[_DEPENDENCY_CONTEXTS:]] = False
    return np.where(is_frequent, is_frequent.cumsum() - 1, NONE).astype(np.int32)[merged]


def _drawn_tokens(
    files: list[IdFile], row_of_id: Ints, keep: Floats, seed: int
) -> Iterator[tuple[Ints, Flags]]:
    """Stretches of text as rows, and which of them are drawn. A sentence's end has no row, and never is."""
    random, keep = np.random.default_rng(seed), np.append(keep, 0).astype(np.float32)
    for ids in map(Chunk.read, chunks_of(files, _ROWS_PER_READ)):
        rows = np.where(ids == SENTENCE_END, np.int32(NONE), row_of_id.take(ids))
        yield rows, random.random(len(rows), np.float32) < keep.take(rows)


def _first(tokens: Ints, count: int) -> Ints:
    return np.where(tokens < count, tokens, np.int32(NONE))


def _within_limit(counts: Floats, limit: int) -> Floats:
    """The share of each count to keep, so that they sum to `limit` at most."""
    ascending = np.sort(counts).astype(np.float64)
    totals_if_capped_here = ascending.cumsum() + ascending * np.arange(len(counts))[::-1]
    cap = np.interp(limit, np.append(0, totals_if_capped_here), np.append(0, ascending))
    return np.asarray(np.minimum(cap / counts, 1), np.float32)
