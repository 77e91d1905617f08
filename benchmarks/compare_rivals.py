"""The methods that `compare` was chosen over. Each gives a word's cosine distance between two groups."""

import os
from pathlib import Path

import numpy as np
from compare_trials import MIN_COUNT, Corpus
from gensim.models import Word2Vec
from scipy.linalg import orthogonal_procrustes

from wordkiln.arrays import to_unit_length
from wordkiln.models.training.blend.ppmi import NONE, Uses, ppmi_vectors

DIM, WORDS = 100, 40_000


def write_halves(corpus: Corpus, groups: np.ndarray, folder: Path) -> list[Path]:
    """A sentence a line, with each word as its id. That is gensim's fastest input."""
    spellings = np.array([f"{word} " for word in range(len(corpus.vocabulary.names))] + ["\n"], dtype=object)
    paths = [folder / f"{half}.txt" for half in (0, 1)]
    for half, path in enumerate(paths):
        path.write_text("".join(spellings[corpus.ids[corpus.of_tokens(groups == half)]]))
    return paths


def aligned_spaces(halves: list[Path], is_skipgram: bool) -> dict[int, float]:
    """A word2vec model for each group, with gensim's defaults, rotated onto each other."""
    models = [
        Word2Vec(corpus_file=str(path), sg=is_skipgram, min_count=MIN_COUNT, workers=os.cpu_count()).wv
        for path in halves
    ]
    shared = [word for word in models[0].index_to_key if word in models[1]]
    units = [to_unit_length(model[shared]) for model in models]
    first, second = (to_unit_length(each - each.mean(axis=0)) for each in units)
    rotation, _ = orthogonal_procrustes(first, second)
    return dict(zip(map(int, shared), 1 - ((first @ rotation) * second).sum(axis=1), strict=True))


def shared_contexts(corpus: Corpus, groups: np.ndarray) -> dict[int, float]:
    """One factorised PPMI matrix, in which a word has a row for each group and the contexts are shared."""
    words = min(WORDS, len(corpus.vocabulary.names))
    ids = np.where(corpus.ids < words, corpus.ids, NONE)
    rows = np.where(ids == NONE, NONE, 2 * ids + corpus.of_tokens(groups.astype(np.int32)))
    offsets = np.array([offset for offset in range(-5, 6) if offset])
    uses = Uses(rows, ids, offsets, ((6 - np.abs(offsets)) / 5).astype(np.float32))
    vectors = ppmi_vectors(uses, np.ones(2 * words, np.float32), DIM, seed=0, threads=1)
    units = to_unit_length(vectors - vectors.mean(axis=0))
    return dict(enumerate(1 - (units[0::2] * units[1::2]).sum(axis=1)))
