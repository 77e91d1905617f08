"""Training that starts from earlier vectors, and whose model keeps what the new corpus lacks."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wordkiln.arrays import Flags, Floats, batches
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.settings import ModelSettings

from ..marks import REFINED
from ..subwords import Subwords
from ..vectors import Vectors

_WORDS_PER_LOOK_UP = 50_000


@dataclass(frozen=True)
class Earlier:
    vectors: Vectors
    # Its context vectors, if they mean what the new model's do.
    contexts: Vectors | None
    source: str | None

    @classmethod
    def of(cls, vectors: Vectors, source: str | None, training: ModelSettings) -> "Earlier":
        is_same_kind = vectors.provenance.get("training", {}).get("model") == training.model
        return cls(vectors, vectors.contexts if is_same_kind else None, source)

    @cached_property
    def key(self) -> str:
        """Changes whenever anything that training starts from does."""
        tables = [each for each in (self.vectors, self.contexts) if each is not None]
        matrices = [each.matrix for each in (*tables, self.vectors.subwords) if each is not None]
        digests = [hashlib.sha256(np.ascontiguousarray(matrix).data).hexdigest() for matrix in matrices]
        return fingerprint([each.words for each in tables], digests)

    def fill_words(self, names: list[str], matrix: Floats) -> Flags:
        """Give each word the vector that a look-up finds for it. Returns which words have one."""
        is_known = np.zeros(len(names), bool)
        for rows in batches(len(names), _WORDS_PER_LOOK_UP):
            found, is_known[rows] = self.vectors.look_up(names[rows])
            np.copyto(matrix[rows, : found.shape[1]], found, where=is_known[rows, None])
        return is_known

    def fill_contexts(self, names: list[str], matrix: Floats) -> Flags:
        if self.contexts is None:
            return np.zeros(len(names), bool)
        return Earlier(replace(self.contexts, subwords=None), None, None).fill_words(names, matrix)

    def fill_ngrams(self, subwords: Subwords) -> None:
        earlier = self._subwords_like(subwords)
        if earlier:
            _, rows, earlier_rows = np.intersect1d(
                subwords.buckets, earlier.buckets, True, return_indices=True
            )
            subwords.matrix[rows] = earlier.matrix[earlier_rows]

    def added_to(self, trained: Vectors) -> Vectors:
        """The trained vectors, and after them the earlier ones that the new corpus lacks, as they were."""
        whole, contexts = _joined(trained, self.vectors), self.contexts
        kept = len(whole) - len(trained)
        origin: dict[str, Any] = {"source": self.source, "checksum": self.key, "untrained_words": kept}
        whole = replace(whole, provenance=trained.provenance | {"init": origin})
        if sources := self.vectors.provenance.get(REFINED):
            # More training does not make a model forget what it was refined with.
            whole = replace(whole, provenance=whole.provenance | {REFINED: sources})
        if trained.counts is not None:
            whole = replace(whole, counts=np.pad(trained.counts, (0, kept)))
        if contexts is not None and (read_contexts := trained.read_contexts):
            whole = replace(whole, read_contexts=lambda: _joined(read_contexts(), contexts))
        if (own := trained.subwords) and (earlier := self._subwords_like(own)):
            buckets = np.union1d(own.buckets, earlier.buckets)
            matrix = np.empty((len(buckets), own.matrix.shape[1]), np.float32)
            for each in (earlier, own):
                matrix[np.searchsorted(buckets, each.buckets)] = each.matrix
            whole = replace(whole, subwords=Subwords(own.hashing, buckets, matrix))
        return whole

    def _subwords_like(self, subwords: Subwords) -> Subwords | None:
        earlier = self.vectors.subwords
        return earlier if earlier and earlier.hashing == subwords.hashing else None


def _joined(trained: Vectors, earlier: Vectors) -> Vectors:
    known = set(trained.words)
    rows = [row for row, word in enumerate(earlier.words) if word not in known]
    words = trained.words + [earlier.words[row] for row in rows]
    return replace(
        trained, words=words, matrix=np.concatenate([trained.matrix, earlier.matrix[rows]], dtype=np.float32)
    )
