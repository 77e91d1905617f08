"""Cuts each epoch into batches. A batch depends on the corpus, the seed and its place alone."""

from collections.abc import Iterator

import numpy as np

from wordkiln.arrays import ceil_div
from wordkiln.progress import Advance

from .checkpoint import Position
from .learner import Batch, Learner, chunks_of

_CHUNKS_PER_BATCH = 32
_MIN_CHUNK_ROWS = 64
# How release 0.1.0 cut an epoch, which its checkpoints count in.
_RELEASED_CHUNK_ROWS, _RELEASED_MIN_CHUNKS = 8192, 512
_RELEASED_CHUNKS_PER_PORTION = {"deps": 32, "hybrid": 16}


class Schedule:
    def __init__(self, learner: Learner) -> None:
        self._training = learner.training
        self._rows = sum(file.rows for file in learner.files)
        size = max(learner.batch_rows // _CHUNKS_PER_BATCH, _MIN_CHUNK_ROWS)
        self._chunks = chunks_of(learner.files, size)
        self.batches_per_epoch = ceil_div(len(self._chunks), _CHUNKS_PER_BATCH)

    def batches_from(self, position: Position) -> Iterator[Batch]:
        """To the end of the last epoch."""
        first_epoch, done = position.epoch, position.batch
        for epoch in range(first_epoch, self._training.epochs if self._chunks else 0):
            yield from self._batches(epoch)[done if epoch == first_epoch else 0 :]

    def migrate(self, position: Position) -> None:
        """Go on from the same share of the epoch as a released checkpoint's portions came to."""
        chunk_rows = min(_RELEASED_CHUNK_ROWS, max(self._rows // _RELEASED_MIN_CHUNKS, _MIN_CHUNK_ROWS))
        rows = position.portion * _RELEASED_CHUNKS_PER_PORTION.get(self._training.model, 8) * chunk_rows
        position.batch = min(rows * self.batches_per_epoch // self._rows, self.batches_per_epoch - 1)
        position.portion = 0

    def advance(self, share: float, resumed_at: float, position: Position) -> Advance:
        units = round((share - resumed_at) * self._rows * self._training.epochs)
        return Advance(share, resumed_at, units, list(position.losses), self._training.epochs)

    def _batches(self, epoch: int) -> list[Batch]:
        random = np.random.default_rng([self._training.seed, 1, epoch])
        batches, done, whole = [], epoch * self._rows, self._rows * self._training.epochs
        for numbers in np.array_split(random.permutation(len(self._chunks)), self.batches_per_epoch):
            chunks = [self._chunks[number] for number in numbers.tolist()]
            before, done = done, done + sum(chunk.end - chunk.first for chunk in chunks)
            batches.append(Batch(chunks, before / whole, done / whole, int(random.integers(2**63))))
        return batches
