"""Runs the epochs: threads take jobs of chunks in a seeded order and update the shared matrices unlocked."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.errors import TrainingError
from wordkiln.formats.counts import Vocabulary
from wordkiln.models.training import sampling
from wordkiln.models.training.corpus import Corpus, IdFile
from wordkiln.models.training.step import logistic_table, padded_matrix, train_pairs
from wordkiln.models.vectors import Vectors
from wordkiln.progress import meter
from wordkiln.settings import Training

# The learning rate falls in a line to this share of its start.
_FINAL_RATE = 0.004
# A negative, once drawn, serves this many pairs in a row, and so is read from memory once for all of them.
_PAIRS_A_NEGATIVE = 5
_CHUNK_ROWS = 8192
# A job's dependency pairs are shuffled together, so it takes more chunks; a token makes several pairs.
_TOKEN_CHUNKS_A_JOB, _PAIR_CHUNKS_A_JOB = 8, 32
# A small corpus gets smaller chunks, so that it is still shuffled and shared between threads.
_MIN_CHUNKS = 512


class _Chunk(NamedTuple):
    file: IdFile
    first: int
    end: int


class _Job(NamedTuple):
    chunks: list[_Chunk]
    rows: int
    first_rate: float
    last_rate: float
    seed: int


class _Side:
    """The words or the contexts of a model: those frequent enough, as matrix rows from the most frequent."""

    def __init__(self, vocabulary: Vocabulary, training: Training) -> None:
        by_count = np.argsort(-vocabulary.counts, kind="stable")
        self.ids = by_count[: np.count_nonzero(vocabulary.counts >= training.min_count)]
        self.counts = vocabulary.counts[self.ids]
        self.keep = sampling.keep_chances(vocabulary.counts, training.sample, training.min_count)
        self.row_of_id = np.zeros(len(vocabulary.counts), np.int32)
        self.row_of_id[self.ids] = np.arange(len(self.ids))


class _Trainer:
    def __init__(self, corpus: Corpus, training: Training) -> None:
        self._training = training
        self._from_windows = corpus.contexts is None
        self.words = _Side(corpus.words, training)
        self._contexts = _Side(corpus.contexts, training) if corpus.contexts else self.words
        if min(len(self.words.ids), len(self._contexts.ids)) < 2:
            raise TrainingError(
                f"The corpus is too small to train {training.model}: under two words or contexts occur "
                f"{training.min_count} times. Add text, or lower --min-count."
            )
        self._random = np.random.default_rng(training.seed)
        self.inputs = padded_matrix(len(self.words.ids), training.dim)
        self._outputs = padded_matrix(len(self._contexts.ids), training.dim)
        for rows in np.array_split(self.inputs[:, : training.dim], 1 + self.inputs.size // 2**22):
            rows[:] = (self._random.random(rows.shape, np.float32) * 2 - 1) / training.dim
        self._noise = sampling.noise_table(self._contexts.counts)
        self._logistic = logistic_table()

        self.rows = sum(file.rows for file in corpus.files)
        size = min(_CHUNK_ROWS, max(self.rows // _MIN_CHUNKS, 64))
        self._chunks = [
            _Chunk(file, first, min(first + size, file.rows))
            for file in corpus.files
            for first in range(0, file.rows, size)
        ]

    def chunk_order(self) -> Ints:
        return self._random.permutation(len(self._chunks))

    def jobs(self, epoch: int) -> Iterator[_Job]:
        order = self.chunk_order()
        done = epoch * self.rows
        size = _TOKEN_CHUNKS_A_JOB if self._from_windows else _PAIR_CHUNKS_A_JOB
        for first in range(0, len(order), size):
            chunks = [self._chunks[number] for number in order[first : first + size]]
            rows = sum(chunk.end - chunk.first for chunk in chunks)
            yield _Job(
                chunks, rows, self._rate(done), self._rate(done + rows), int(self._random.integers(2**63))
            )
            done += rows

    def work(self, job: _Job) -> tuple[float, int]:
        """Train on a job; return its summed loss and its number of pairs."""
        state = np.array([job.seed], np.uint64)
        pairs = self._pairs(job.chunks, state)
        sampling.renumber(pairs, self.words.row_of_id, self._contexts.row_of_id)
        count = self._training.negative
        fresh = -(-count // _PAIRS_A_NEGATIVE)
        negatives = np.empty(len(pairs) * fresh + count, np.int32)
        sampling.draw_negatives(self._noise, state, negatives)
        rates = job.first_rate, job.last_rate
        loss = train_pairs(self.inputs, self._outputs, pairs, negatives, count, fresh, *rates, self._logistic)
        return loss, len(pairs)

    def _pairs(self, chunks: list[_Chunk], state: sampling.State) -> Ints:
        if not self._from_windows:
            pairs = np.concatenate([file.read(first, end) for file, first, end in chunks]).reshape(-1, 2)
            return sampling.shuffled_sample(pairs, self.words.keep, self._contexts.keep, state)
        window = self._training.window
        # Windows reach past the chunk's ends, and further still once frequent words are skipped.
        margin = 8 * window
        parts = []
        for file, first, end in chunks:
            start = max(first - margin, 0)
            ids = file.read(start, end + margin)
            parts.append(
                sampling.window_pairs(ids, first - start, end - start, self.words.keep, window, state)
            )
        return np.concatenate(parts)

    def _rate(self, rows_done: int) -> float:
        progress = rows_done / (self.rows * self._training.epochs)
        return self._training.learning_rate * (1 - (1 - _FINAL_RATE) * progress)


def train_model(corpus: Corpus, training: Training, threads: int) -> Vectors:
    """Train a model. With one thread, the same corpus and settings give the same vectors to the bit."""
    started = time.monotonic()
    trainer = _Trainer(corpus, training)
    losses = []
    pool = ThreadPoolExecutor(threads)
    unit = "pairs" if corpus.contexts else "tokens"
    done, total = 0, trainer.rows * training.epochs
    try:
        with meter(f"train {training.name}", total, unit=unit) as progress:
            for epoch in range(training.epochs):
                jobs = list(trainer.jobs(epoch))
                loss, pairs = 0.0, 0
                for job, (job_loss, job_pairs) in zip(jobs, pool.map(trainer.work, jobs), strict=True):
                    loss, pairs, done = loss + job_loss, pairs + job_pairs, done + job.rows
                    progress.update(done, total, job.rows)
                if not np.isfinite(trainer.inputs.sum(dtype=np.float64)):
                    raise TrainingError(
                        f"{training.name} diverged in epoch {epoch + 1}. Lower --learning-rate."
                    )
                losses.append(loss / pairs if pairs else None)
    finally:
        pool.shutdown(cancel_futures=True)
    if not any(losses):
        raise TrainingError(f"The corpus is too small to train {training.model}: it gave no pairs. Add text.")
    provenance = {
        "corpus": corpus.origin,
        "training": training.model_dump(),
        "losses": losses,
        "seconds": time.monotonic() - started,
    }
    matrix: Floats = np.ascontiguousarray(trainer.inputs[:, : training.dim])
    words = [corpus.words.names[number] for number in trainer.words.ids]
    return Vectors(words, matrix, normalized=corpus.normalized, provenance=provenance)
