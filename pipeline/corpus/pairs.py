"""The word-context pairs of a corpus's selected documents. A run's own files of pairs know no documents."""

from collections.abc import Iterator

import numpy as np

from wordkiln.arrays import Ints

from ..contexts.recipes import PairSettings
from ..counting.ids import ContextIds, WordIds, find_pairs
from .reader import Corpus


def selected_pairs(corpus: Corpus, product: str) -> Iterator[Ints]:
    """For each shard, rows of a word's id and a context's, as that product of the run numbers them."""
    settings = PairSettings.of(corpus.require(product, verify=False).settings)
    counts, reader = corpus.folder.counts(product), corpus.word_reader()
    word_ids, context_ids = WordIds(counts.words), ContextIds(counts.contexts)
    for number, shard in enumerate(corpus.shards(parsed=True, corrected=False)):
        if not (is_kept := corpus.selected_sentences(number)).any():
            yield np.zeros((0, 2), np.int32)
            continue
        trees = reader.trees(shard.name)
        found = find_pairs(trees, word_ids, context_ids, settings)
        pairs = np.column_stack([found.word_ids, context_ids(found.context_keys)])
        yield pairs[is_kept[trees.tokens.sentence_of_token[found.tokens]] & (pairs[:, 1] >= 0)]
