"""A corpus's windows and dependencies as uses of lemmas, sampled down to a size that fits in memory."""

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.formats.counts import SENTENCE_END

from ..corpus import IdFile
from ..learner import Chunk, chunks_of
from .ppmi import NONE, Uses

# Past this, the most frequent lemmas lose uses first: they have more than they need.
MOST_USES = 60_000_000
_ROWS_PER_READ = 4_000_000
_WINDOW, _WINDOW_CONTEXTS, _SUBSAMPLING = 5, 20_000, 1e-4
_NEIGHBOR_OFFSETS, _NEIGHBOR_CONTEXTS = (-2, -1, 1, 2), 10_000
_LEAST_DEPENDENCY_COUNT = 10
_NEVER_SUBSAMPLED_COUNT = 100


def gentle_enough(subsampling: float, counts: Floats) -> float:
    """In a very small corpus every word is frequent, and the usual threshold would leave next to nothing."""
    return max(subsampling, _NEVER_SUBSAMPLED_COUNT / float(counts.sum()))


def window_uses(files: list[IdFile], lemma_of_id: Ints, counts: Floats, seed: int) -> Uses:
    """The words around a word, the nearer the weightier. They say what it is related to.

    Frequent words are subsampled, as in word2vec, and a window reaches into the next sentence.
    """
    keep = np.minimum(np.sqrt(gentle_enough(_SUBSAMPLING, counts) * counts.sum() / counts), 1)
    tokens = _tokens(files, lemma_of_id, keep * _within_limit(counts * keep), seed)
    offsets = np.array([offset for offset in range(-_WINDOW, _WINDOW + 1) if offset])
    weights = (_WINDOW + 1 - np.abs(offsets)) / _WINDOW
    return Uses(tokens, _first(tokens, _WINDOW_CONTEXTS), offsets, weights.astype(np.float32))


def neighbor_uses(files: list[IdFile], lemma_of_id: Ints, counts: Floats, seed: int) -> Uses:
    """The words next to a word, each by its side and distance. Without a parser, they stand for syntax."""
    tokens = _tokens(files, lemma_of_id, _within_limit(counts), seed)
    offsets = np.array(_NEIGHBOR_OFFSETS)
    weights = (1 / np.abs(offsets)).astype(np.float32)
    return Uses(tokens, _first(tokens, _NEIGHBOR_CONTEXTS), offsets, weights, is_positional=True)


def dependency_uses(
    files: list[IdFile], lemma_of_id: Ints, counts: Floats, context_of_id: Ints, seed: int
) -> Uses:
    """A word's dependency contexts. They say what it is similar to."""
    # A token takes part in about two pairs.
    keep, random = np.append(_within_limit(2 * counts), 0), np.random.default_rng(seed)
    rows: list[Ints] = [np.zeros(0, np.int32)]
    contexts = rows.copy()
    for pairs in map(Chunk.read, chunks_of(files, _ROWS_PER_READ)):
        lemmas = lemma_of_id.take(pairs[0::2])
        is_kept = random.random(len(lemmas), np.float32) < keep.take(lemmas)
        rows.append(lemmas[is_kept])
        contexts.append(context_of_id.take(pairs[1::2][is_kept]))
    return Uses(np.concatenate(rows), np.concatenate(contexts), np.array([0]), np.ones(1, np.float32))


def contexts_of_lemmas(relations: Ints, lemmas: Ints, counts: Ints) -> Ints:
    """Number contexts by their relation and their word's lemma. The rare ones get `NONE`."""
    keys, merged = np.unique(relations.astype(np.int64) << 32 | lemmas + 1, return_inverse=True)
    is_frequent = np.bincount(merged, counts * (lemmas != NONE), len(keys)) >= _LEAST_DEPENDENCY_COUNT
    return np.where(is_frequent, is_frequent.cumsum() - 1, NONE).astype(np.int32)[merged]


def _tokens(files: list[IdFile], lemma_of_id: Ints, keep: Floats, seed: int) -> Ints:
    """A sentence's end takes a place, and has no lemma."""
    random, keep = np.random.default_rng(seed), np.append(keep, 1).astype(np.float32)
    parts = [np.zeros(0, np.int32)]
    for ids in map(Chunk.read, chunks_of(files, _ROWS_PER_READ)):
        lemmas = np.where(ids == SENTENCE_END, np.int32(NONE), lemma_of_id.take(ids))
        kept = lemmas[random.random(len(lemmas), np.float32) < keep.take(lemmas)]
        # One gap stands for many, or a large corpus would keep little but its sentences' ends.
        parts.append(kept[(kept != NONE) | (np.roll(kept, 1) != NONE)])
    return np.concatenate(parts)


def _first(tokens: Ints, count: int) -> Ints:
    return np.where(tokens < count, tokens, np.int32(NONE))


def _within_limit(counts: Floats) -> Floats:
    """The share of each count to keep, so that they sum to `MOST_USES` at most."""
    ascending = np.sort(counts).astype(np.float64)
    totals_if_capped_here = ascending.cumsum() + ascending * np.arange(len(counts))[::-1]
    cap = np.interp(MOST_USES, np.append(0, totals_if_capped_here), np.append(0, ascending))
    return np.asarray(np.minimum(cap / counts, 1), np.float32)
