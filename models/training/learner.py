"""What the epoch loop asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Flags, Floats, Ints, batches
from wordkiln.compute.threads import in_order
from wordkiln.errors import TrainingError
from wordkiln.formats.counts import Vocabulary
from wordkiln.settings import ModelSettings, Training

from ..vectors import Vectors
from . import sampling
from .corpus import Corpus, IdFile
from .earlier import Earlier
from .memory import batch_records
from .tasks import Tasks, TaskState

# A small corpus gets smaller batches, so that it is still shuffled.
_MIN_BATCHES = 16
_FLOATS_PER_SLAB = 2**20


class Chunk(NamedTuple):
    file: IdFile
    first: int
    end: int

    def read(self) -> Ints:
        return self.file.read(self.first, self.end)


def chunks_of(files: Sequence[IdFile], size: int) -> list[Chunk]:
    return [Chunk(file, rows.start, rows.stop) for file in files for rows in batches(file.rows, size)]


class Batch(NamedTuple):
    """Chunks that one thread prepares, and all threads then train on."""

    chunks: list[Chunk]
    # The share of all the training that is done before it, and after it.
    first_share: float
    last_share: float
    seed: int


class Work(NamedTuple):
    """A prepared batch. Any number of threads may call `kernel(task_state, tasks, *arguments)` at once."""

    kernel: Callable[..., None]
    task_state: TaskState
    tasks: Tasks
    arguments: tuple[Any, ...]
    examples: int

    @classmethod
    def of(cls, kernel: Callable[..., None], tasks: Tasks, *arguments: Any, examples: int) -> "Work":
        return cls(kernel, TaskState.of(tasks), tasks, arguments, examples)


def slabs(matrix: Floats) -> list[slice]:
    """Ranges of rows that are each a thread's worth of work, whatever the number of threads."""
    return batches(len(matrix), max(_FLOATS_PER_SLAB // matrix[0].size, 1))


class VocabularyRows:
    """The words or the contexts of a model: those frequent enough, as matrix rows from the most frequent."""

    def __init__(self, vocabulary: Vocabulary, training: ModelSettings) -> None:
        by_count = np.argsort(-vocabulary.counts, kind="stable")
        ids = by_count[: np.count_nonzero(vocabulary.counts >= training.min_count)]
        if len(ids) < 2:
            remedy = "Add text, or lower --min-count."
            if len(ids) and vocabulary.names[ids[0]] == "0" and not vocabulary.rule.keep_numbers:
                remedy += " A run takes every number for the word 0, unless it has --keep-numbers."
            raise TrainingError(
                f"The corpus is too small to train {training.model}: under two words or contexts occur "
                f"{training.min_count} times. {remedy}"
            )
        self.counts = vocabulary.counts[ids]
        self.names = [vocabulary.names[number] for number in ids.tolist()]
        self.keep = sampling.keep_probabilities(vocabulary.counts, training.sample or 0, training.min_count)
        kept = self.keep[ids].astype(np.float64) * self.counts
        # The share of the corpus that subsampling keeps, and each row's share of that.
        self.kept_share, self.loads = float(kept.sum() / vocabulary.counts.sum()), kept / kept.sum()
        self.row_of_id = np.full(len(vocabulary.counts), -1, np.int32)
        self.row_of_id[ids] = np.arange(len(ids))

    def take_rows_from(self, other: "VocabularyRows") -> None:
        """Number the words as `other` does, and leave out those that it lacks."""
        row_of_name = dict(zip(other.names, range(len(other)), strict=True))
        rows = np.array([*(row_of_name.get(name, -1) for name in self.names), -1], np.int32)
        self.row_of_id = rows[self.row_of_id]
        self.keep *= self.row_of_id >= 0

    @cached_property
    def choices(self) -> NDArray[Any]:
        """`keep` and `row_of_id` side by side, so that a rare id costs one miss of the cache."""
        table = np.empty(len(self.keep), [("keep", np.float32), ("row", np.int32)])
        table["keep"], table["row"] = self.keep, self.row_of_id
        return table

    def __len__(self) -> int:
        return len(self.names)


class Learner(ABC):
    # A last epoch with a mean loss over this has learned nothing.
    hopeless_loss = np.inf
    # Every array that training changes, by name.
    state: dict[str, Floats]
    # The rows of its files that make a batch.
    batch_rows: int

    def __init__(self, corpus: Corpus, training: Training, threads: int) -> None:
        self.corpus, self.training, self.files, self.threads = corpus, training, corpus.files, threads
        self.words = VocabularyRows(corpus.words, training)
        self._seeds = np.random.SeedSequence(training.seed)

    @abstractmethod
    def prepare(self, batch: Batch) -> Work:
        """It runs while earlier batches are trained, so it may not read the state."""

    @abstractmethod
    def start_from(self, earlier: Earlier) -> Flags:
        """Take what it has in place of the random start. Returns which words it has vectors for."""

    @abstractmethod
    def vectors(self) -> Vectors: ...

    def _size_batches(self, records_per_row: float, record_size: float = 1) -> float:
        """Set `batch_rows`, and return about how many records a batch has. A pair's size is 1."""
        rows = sum(file.rows for file in self.files)
        most_rows = batch_records(len(self.words)) / (records_per_row * record_size)
        self.batch_rows = int(min(rows / _MIN_BATCHES, most_rows))
        return self.batch_rows * records_per_row

    def _randomize(self, matrix: Floats, reach: float) -> None:
        def fill(job: tuple[slice, np.random.SeedSequence]) -> None:
            rows = matrix[job[0], : self.training.dim]
            rows[:] = (np.random.default_rng(job[1]).random(rows.shape, np.float32) * 2 - 1) * np.float32(
                reach
            )

        parts = slabs(matrix)
        list(in_order(fill, zip(parts, self._seeds.spawn(len(parts)), strict=True), self.threads))

    def _as_vectors(self, names: list[str], matrix: Floats) -> Vectors:
        rule = self.corpus.words.rule
        return Vectors(names, matrix[:, : self.training.dim], self.corpus.normalized, rule=rule)
