"""GloVe (Pennington et al. 2014): weighted least squares on the log co-occurrences, by AdaGrad."""

from dataclasses import replace

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import (
    WIDTH,
    load,
    multiply_add,
    over_root,
    padded_matrix,
    prefetch,
    splat,
    store,
    total,
)
from wordkiln.compute.threads import in_order
from wordkiln.settings import Training

from ..vectors import Vectors
from . import sampling
from .corpus import Corpus
from .earlier import Earlier
from .learner import Batch, Learner, Work, slabs
from .stripes import MOST_STRIPES, Striping, as_items, into_tiles, stripe_bits
from .tasks import NONE, Tasks, TaskState, claim, finish, in_sequence

# A word's four rows lie together: its vector and that one's AdaGrad sums, then the same as a context.
WORD, WORD_SUMS, CONTEXT, CONTEXT_SUMS = range(4)
_WEIGHT_POWER = np.float32(0.75)
_LOOKAHEAD = 3
_ZERO = np.float32(0)


class Glove(Learner):
    """Its corpus holds co-occurrence records, whose words are already matrix rows."""

    def __init__(self, corpus: Corpus, training: Training, threads: int) -> None:
        super().__init__(corpus, training, threads)
        # A tile holds two stripes of the one matrix, so it takes twice as many to keep the threads busy.
        self._bits = stripe_bits(len(self.words), 2 * self._size_batches(1, 2), 2, 2 * MOST_STRIPES)
        self._rows = padded_matrix(4 * len(self.words), training.dim).reshape(len(self.words), 4, -1)
        # A cache line each, or threads would fight over neighbouring words' biases.
        self._biases = padded_matrix(len(self.words), 4)
        for vector, sums in ((WORD, WORD_SUMS), (CONTEXT, CONTEXT_SUMS)):
            self._randomize(self._rows[:, vector], 0.5 / training.dim)
            self._biases[:, sums] = 1
        list(in_order(lambda rows: self._rows[rows, WORD_SUMS::2].fill(1), slabs(self._rows), threads))
        self.state = {"rows": self._rows, "biases": self._biases[:, :4]}

    def prepare(self, batch: Batch) -> Work:
        read = np.concatenate([chunk.read() for chunk in batch.chunks]).reshape(-1, 3)
        records = np.empty_like(read)
        tasks = in_sequence([into_tiles(read, Striping(self._bits, batch.seed), records, is_symmetric=True)])
        sampling.shuffle_each(as_items(records), tasks, sampling.state_of(batch.seed))
        counts = np.ascontiguousarray(records[:, 2]).view(np.float32)
        logs = np.log(counts)
        weights = np.exp(np.minimum(logs - np.log(np.float32(self.training.x_max or 1)), 0) * _WEIGHT_POWER)
        cells = len(records) + int(np.count_nonzero(records[:, 0] != records[:, 1]))
        arguments = self._rows, self._biases, records, logs, weights, self.training.learning_rate
        return Work.of(_fit_tiles, tasks, *arguments, examples=cells)

    def start_from(self, earlier: Earlier) -> Flags:
        """A vector is the sum of two. Where the context's is not known, each takes half."""
        words, contexts = self._rows[:, WORD], self._rows[:, CONTEXT]
        is_known = earlier.fill_words(self.words.names, words)
        is_halved = is_known & ~earlier.fill_contexts(self.words.names, contexts)
        contexts[is_halved] = words[is_halved] / 2
        words[is_known] -= contexts[is_known]
        return is_known

    def vectors(self) -> Vectors:
        contexts = self._as_vectors(self.words.names, self._rows[:, CONTEXT])
        summed = self._rows[:, WORD, : self.training.dim] + contexts.matrix
        return replace(contexts, matrix=summed, counts=self.words.counts, read_contexts=lambda: contexts)


@exact_kernel
def _fit_tiles(
    task_state: TaskState,
    tasks: Tasks,
    rows: Floats,
    biases: Floats,
    records: Ints,
    logs: Floats,
    weights: Floats,
    learning_rate: float,
) -> None:
    number = claim(task_state)
    while number != NONE:
        tile = slice(tasks[number]["first"], tasks[number]["end"])
        finish(
            task_state,
            number,
            fit_records(rows, biases, records[tile], logs[tile], weights[tile], learning_rate),
        )
        number = claim(task_state)


@exact_kernel
def fit_records(
    rows: Floats, biases: Floats, records: Ints, logs: Floats, weights: Floats, learning_rate: float
) -> float:
    """A step for each cell that a record stands for. Returns the summed loss.

    As in Stanford's program, a vector's sums grow by its squared steps, and a bias has a rate of 1.
    """
    width = rows.shape[2]
    loss = 0.0
    for record in range(len(records)):
        ahead = min(record + _LOOKAHEAD, len(records) - 1)
        for side in range(1 + (records[record, 0] != records[record, 1])):
            word, context = records[record, side], records[record, 1 - side]
            w, c = (4 * word + WORD) * width, (4 * context + CONTEXT) * width
            prefetch(biases, biases.shape[1] * records[ahead, side])
            # Asked for all at once, a word's rows would stall the processor.
            coming = 4 * width * records[ahead, side]
            products = splat(_ZERO)
            for at in range(0, width, WIDTH):
                prefetch(rows, coming + WORD * width + at)
                products = multiply_add(load(rows, w + at), load(rows, c + at), products)
            error = total(products) + biases[word, WORD] + biases[context, CONTEXT] - logs[record]
            slope = weights[record] * error
            loss += float(slope * error) / 2
            scale = splat(-np.float32(learning_rate) * slope)
            for at in range(0, width, WIDTH):
                for kind in (WORD_SUMS, CONTEXT, CONTEXT_SUMS):
                    prefetch(rows, coming + kind * width + at)
                x, y = load(rows, w + at), load(rows, c + at)
                for row, value, other in ((w + at, x, y), (c + at, y, x)):
                    step, sums = scale * other, load(rows, row + width)
                    store(rows, row, value + over_root(step, sums))
                    store(rows, row + width, multiply_add(step, step, sums))
            for owner, bias in ((word, WORD), (context, CONTEXT)):
                biases[owner, bias] -= slope / np.sqrt(biases[owner, bias + 1])
                biases[owner, bias + 1] += slope * slope
    return loss
