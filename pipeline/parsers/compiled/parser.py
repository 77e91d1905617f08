"""The compiled path: a spaCy CNN parser's weights, run with numba."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id
from thinc.api import NumpyOps

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.simd import padded_matrix
from wordkiln.formats.shards import Strings, Trees

from ...text.tokens.spacy_tokenizer import CachedTokenizer, Keys, Tokenized
from .annotator import Annotator
from .classifier import classify
from .decoder import decode
from .encoder import TILE, embed, encode, project
from .matmul import Precision
from .weights import HashTable, read_weights

# Enough to pay for bringing each layer's weights into the cache.
_TOKENS_PER_PASS = 2000
_TYPES_PER_PASS = 50 * TILE
_VECTOR = "static vector"


class CompiledParser:
    def __init__(self, nlp: Language, columns: Sequence[str], precision: Precision) -> None:
        """`columns` names the annotations that are wanted."""
        self._weights = read_weights(nlp, precision)
        self._vectors: Any = nlp.vocab.vectors
        self._columns = columns
        self._annotator = Annotator(nlp, list(self._weights.classifiers)) if columns else None
        attributes = [table.attribute for table in self._weights.embedding.tables]
        self._sees_spaces = "SPACY" in attributes
        computed: dict[str, Callable[[str], int]] = dict(
            self._annotator.attributes if self._annotator else {}
        )
        if self._weights.embedding.static_projection is not None:
            computed[_VECTOR] = self._vector_number
        self._tokenizer = CachedTokenizer(nlp, [name for name in attributes if name != "SPACY"], computed)

    def __call__(self, sentences: Sequence[str]) -> Trees:
        tokenized = self._tokenizer(sentences)
        tokens, weights = tokenized.tokens, self._weights
        embeddings, type_of_token = self._embed_types(tokenized)
        heads, labels = np.empty((2, len(tokens)), np.int32)
        classes = {name: np.empty(len(tokens), np.int32) for name in weights.classifiers}

        for starts in _passes(tokens.starts):
            encoded = encode(embeddings, type_of_token, starts, weights.encoder)
            decode(encoded, starts, weights.scorer, weights.moves, heads, labels)
            for name, (panels, bias) in weights.classifiers.items():
                classify(encoded, panels, bias, classes[name][starts[0] : starts[-1]])
        arcs = Strings(weights.labels, labels)
        annotations = self._annotator(tokenized, arcs, classes) if self._annotator else {}
        return Trees(
            tokens=tokens,
            space_after=tokenized.space_after,
            heads=heads,
            labels=arcs,
            annotations={name: annotations[name] for name in self._columns},
        )

    def _embed_types(self, tokenized: Tokenized) -> tuple[Floats, Ints]:
        """Run the first layer once for each kind of token, since it looks at nothing else."""
        rows, layer = tokenized.row_of_token, self._weights.embedding
        spaces = tokenized.space_after & self._sees_spaces
        is_used = np.zeros((len(tokenized.attributes["NORM"]), 2), np.bool_)
        is_used[rows, spaces.view(np.uint8)] = True
        used_rows, used_spaces = np.nonzero(is_used)
        type_of_token = (is_used.ravel().cumsum() - 1)[2 * rows + spaces]

        keys = {name: column.take(used_rows) for name, column in tokenized.attributes.items()}
        keys["SPACY"] = used_spaces.astype(np.uint64)
        row_ids = np.hstack([_hashed(table, keys[table.attribute]) for table in layer.tables])
        embeddings = padded_matrix(len(used_rows) + TILE, len(layer.gain))
        for first in range(0, len(used_rows), _TYPES_PER_PASS):
            span = slice(first, first + _TYPES_PER_PASS)
            starts = layer.bias[None]
            if layer.static_projection is not None:
                vector_rows = keys[_VECTOR][span].astype(np.int64) - 1
                starts = project(self._vectors.data, vector_rows, layer.static_projection, layer.bias)
            embed(
                table=layer.rows,
                row_ids=row_ids[span],
                starts=starts,
                gain=layer.gain,
                shift=layer.shift,
                units=self._weights.encoder.units,
                out=embeddings[first:],
            )
        return embeddings, type_of_token

    def _vector_number(self, form: str) -> int:
        """From 1, or 0 if the form has no static vector."""
        return int(self._vectors.key2row.get(get_string_id(form), -1)) + 1


def _hashed(table: HashTable, keys: Keys) -> Ints:
    """A Bloom embedding is the sum of the four rows that its key hashes to."""
    hashes: Any = NumpyOps().hash(np.ascontiguousarray(keys), table.seed)
    return np.asarray(hashes % table.size + table.first, np.int32)


def _passes(starts: Ints) -> Iterator[Ints]:
    """Cut sentence boundaries into runs of whole sentences."""
    sentence = 0
    while sentence < len(starts) - 1:
        end = min(int(np.searchsorted(starts, starts[sentence] + _TOKENS_PER_PASS)), len(starts) - 1)
        yield starts[sentence : end + 1]
        sentence = end
