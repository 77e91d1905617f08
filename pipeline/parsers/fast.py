"""The compiled path: a spaCy CNN parser's weights, run with numba and BLAS."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id
from thinc.api import NumpyOps

from wordkiln.arrays import Floats, Ints
from wordkiln.formats.shards import Strings, Trees
from wordkiln.pipeline.parsers.decoder import decode
from wordkiln.pipeline.parsers.encoder import add_maxout_norm, encode
from wordkiln.pipeline.parsers.weights import read_weights
from wordkiln.pipeline.tokenizing import CachedTokenizer, Keys, Tokenized

# Large enough for BLAS to run at full speed; larger blocks only take more memory.
_BLOCK_TOKENS = 800
_BLOCK_TYPES = 512


class CompiledParser:
    def __init__(self, nlp: Language) -> None:
        self._weights = read_weights(nlp)
        self._vectors: Any = nlp.vocab.vectors
        attributes = [table.attribute for table in self._weights.embedding.tables]
        self._lexical = [name for name in attributes if name != "SPACY"]
        self._sees_spaces = "SPACY" in attributes
        self._tokenizer = CachedTokenizer(nlp, self._lexical)

    def __call__(self, sentences: Sequence[str]) -> Trees:
        tokenized = self._tokenizer(sentences)
        tokens, weights = tokenized.tokens, self._weights
        embeddings, type_of_token = self._embed_types(tokenized)
        heads, labels = np.empty((2, len(tokens)), np.int32)

        gap = weights.encoder.gap
        row_of_token = np.arange(len(tokens)) + gap * (tokens.sentence_of_token.astype(np.int64) + 1)
        row_ids = np.full(len(tokens) + gap * (len(sentences) + 1), -1, np.int32)
        row_ids[row_of_token] = type_of_token
        for starts in _blocks(tokens.starts):
            block = slice(starts[0], starts[-1])
            rows = row_of_token[block]
            first = rows[0] - gap
            encoded = encode(embeddings, row_ids[first : rows[-1] + gap + 1], weights.encoder)[rows - first]
            decode(encoded, starts - starts[0], weights.scorer, weights.moves, heads[block], labels[block])
        return Trees(tokens, tokenized.space_after, heads, Strings(weights.labels, labels))

    def _embed_types(self, tokenized: Tokenized) -> tuple[Floats, Ints]:
        """Run the first layer once for each kind of token, since it looks at nothing else."""
        forms, rows = tokenized.tokens.forms, tokenized.row_of_token
        spaces = tokenized.space_after & self._sees_spaces
        kinds = forms.ids.astype(np.int64) * 2 + spaces
        if "NORM" in self._lexical:
            # The only attribute that a tokenizer rule can set apart from the spelling.
            _, norms = np.unique(tokenized.attributes[:, self._lexical.index("NORM")], return_inverse=True)
            kinds += norms[rows] * (2 * len(forms.table))
        _, examples, type_of_token = np.unique(kinds, return_index=True, return_inverse=True)

        keys = dict(zip(self._lexical, tokenized.attributes[rows[examples]].T, strict=True))
        keys["SPACY"] = spaces[examples].astype(np.uint64)
        layer = self._weights.embedding
        vector_rows = self._vector_rows(forms.table)[forms.ids[examples]]
        embeddings = np.zeros((len(examples), len(layer.gain)), np.float32)
        for first in range(0, len(examples), _BLOCK_TYPES):
            block = slice(first, first + _BLOCK_TYPES)
            parts = [_hashed(table.rows, keys[table.attribute][block], table.seed) for table in layer.tables]
            if layer.static_projection is not None:
                known = vector_rows[block, None] >= 0
                parts.append((self._vectors.data[vector_rows[block]] * known) @ layer.static_projection)
            pieces = np.hstack(parts) @ layer.weights
            pieces += layer.bias
            add_maxout_norm(pieces, layer.gain, layer.shift, embeddings[block])
        return embeddings, type_of_token

    def _vector_rows(self, forms: list[str]) -> Ints:
        if self._weights.embedding.static_projection is None:
            return np.full(len(forms), -1)
        row_of_key = self._vectors.key2row
        return np.array([row_of_key.get(get_string_id(form), -1) for form in forms], np.int64)


def _hashed(table: Floats, keys: Keys, seed: int) -> Floats:
    """A Bloom embedding: the sum of the four rows that each key hashes to."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    hashes: Any = NumpyOps().hash(distinct, seed)
    first, second, third, fourth = hashes.T % len(table)
    summed: Floats = table[first] + table[second] + table[third] + table[fourth]
    return summed[inverse]


def _blocks(starts: Ints) -> Iterator[Ints]:
    """Cut sentence boundaries into runs of whole sentences."""
    sentence = 0
    while sentence < len(starts) - 1:
        end = min(int(np.searchsorted(starts, starts[sentence] + _BLOCK_TOKENS)), len(starts) - 1)
        yield starts[sentence : end + 1]
        sentence = end
