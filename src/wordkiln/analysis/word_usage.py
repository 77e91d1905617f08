"""Reads a run's tags and sentences for the estimate of which senses it uses."""

import numpy as np
from scipy.sparse import csr_array, vstack

from wordkiln.arrays import ceil_div
from wordkiln.models.senses.usage import WordUsage
from wordkiln.models.vectors import UNKNOWN, Vectors
from wordkiln.models.wordnet.matrices import pair_matrix
from wordkiln.models.wordnet.synsets import PARTS_OF_SPEECH
from wordkiln.pipeline.corpus.reader import Corpus

# A name is a noun to WordNet.
_PARTS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}
# Of a larger corpus, evenly spaced shards are read.
_MOST_TOKENS = 5_000_000


def read_word_usage(corpus: Corpus, vectors: Vectors) -> WordUsage:
    """The vectors need not be the run's own. The time that it takes does not grow with the corpus."""
    reader, has_trees = corpus.word_reader(), corpus.has_trees
    shards = corpus.shards(parsed=has_trees, verify=False, corrected=False)
    parts = np.zeros((len(vectors), len(PARTS_OF_SPEECH)), np.float32)
    sentences = []
    for shard in shards[:: max(ceil_div(corpus.token_count, _MOST_TOKENS), 1)]:
        trees = reader.trees(shard.name, ["upos"]) if has_trees else None
        tokens = trees.words(reader.settings.lemmas) if trees else reader.tokens(shard.name)
        rows_of_forms = np.array(list(map(vectors.finder.answering_row, tokens.forms.table)), np.int64)
        rows = rows_of_forms[tokens.forms.ids]
        sentences.append(pair_matrix(tokens.sentence_of_token, rows, (len(tokens.lengths), len(vectors))))
        if trees and (tags := trees.annotations.get("upos")):
            for tag, part in _PARTS.items():
                tagged = rows[tags.is_one_of(tag) & (rows != UNKNOWN)]
                parts[:, PARTS_OF_SPEECH.index(part)] += np.bincount(tagged, minlength=len(vectors))
    return WordUsage(parts, csr_array(vstack(sentences), dtype=np.float32))
