"""The negative-sampling models. They share `train_pairs`, and differ in the rows that they give it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Flags, Ints, ceil_div, starts_of
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import padded_matrix
from wordkiln.settings import Training

from ..vectors import Vectors
from . import sampling
from .copies import Copies, choose_copies
from .corpus import Corpus
from .earlier import Earlier
from .learner import Batch, Chunk, Learner, VocabularyRows, Work
from .noise import Noise, draw_negatives
from .stripes import Striping, as_items, into_tiles, stripe_bits
from .tasks import Tasks, in_sequence
from .tiles import Examples, train_tiles, with_copying

# The learning rate falls in a line to this share of its start.
_FINAL_LEARNING_RATE_SHARE = 0.004
# A negative, once drawn, serves this many pairs in a row, and so is read from memory once for all of them.
_PAIRS_PER_NEGATIVE = 5


class _Section(NamedTuple):
    """One of a model's output matrices. They lie end to end, and after them lie their copies."""

    rows: int
    copies: Copies
    noise: Noise
    first_row: int
    first_copy: int

    def place(self, rows: Ints) -> None:
        """Turn its own numbers into those of the whole."""
        if self.first_row or self.first_copy != self.rows:
            _shift(rows, self.rows, self.first_row, self.first_copy - self.rows)


class _Sample(NamedTuple):
    """The pairs of a batch for one section."""

    pairs: Ints
    section: _Section
    is_shuffled: bool = False


class NegativeSampling(Learner):
    # wang2vec has an output row for each word in each place of the window.
    is_positional = False
    # Whether an input is one row, and not several joined.
    is_pairwise = True

    def __init__(self, corpus: Corpus, training: Training, threads: int) -> None:
        super().__init__(corpus, training, threads)
        self._contexts = VocabularyRows(corpus.contexts, training) if corpus.contexts else self.words
        self._window, self._negatives = training.window or 0, training.negative or 0
        self._fresh = ceil_div(self._negatives, _PAIRS_PER_NEGATIVE)
        self._offsets = [o for o in range(-self._window, self._window + 1) if o] if self.is_positional else []
        self._bits = self._plan_batches()
        self._sections = self._lay_out(self._section_contexts())
        self._output_copies = np.concatenate(
            [section.copies.originals + np.array([section.first_row, 0]) for section in self._sections]
        )
        self._input_copies = Copies.of(self.words.loads, 1 << self._bits if self.is_pairwise else 1)
        inputs, outputs = self._count_inputs(), self._sections[0].first_copy
        # CWindow's output rows are as wide as its window.
        places = 1 if self.is_pairwise else len(self._offsets) or 1
        self._all_inputs = padded_matrix(inputs + len(self._input_copies.originals), training.dim)
        all_outputs = padded_matrix((outputs + len(self._output_copies)) * places, training.dim)
        self._all_outputs = all_outputs.reshape(-1, places * all_outputs.shape[1])
        self._inputs, self._outputs = self._all_inputs[:inputs], all_outputs[: outputs * places]
        self._randomize(self._inputs, 1 / training.dim)
        self.state = {"inputs": self._inputs, "outputs": self._outputs}
        # Twice the loss of a model that guesses.
        self.hopeless_loss = 2 * (1 + self._negatives) * np.log(2)

    def start_from(self, earlier: Earlier) -> Flags:
        earlier.fill_contexts(self._context_names(), self._outputs)
        return self._start_words_from(earlier)

    def vectors(self) -> Vectors:
        return replace(
            self._as_vectors(self.words.names, self._inputs),
            counts=self.words.counts,
            read_contexts=lambda: self._as_vectors(self._context_names(), self._outputs),
        )

    def _start_words_from(self, earlier: Earlier) -> Flags:
        return earlier.fill_words(self.words.names, self._inputs)

    def _plan_batches(self) -> int:
        """Size the batches, and return the bits of the stripes."""
        pairs = self._size_batches(self._pairs_per_row(), (2 + self._fresh) / 3)
        return stripe_bits(self._fewest_rows(), pairs / (len(self._offsets) or 1), 2)

    def _pairs_per_row(self) -> float:
        return self.words.kept_share * (len(self._offsets) or self._window + 1)

    def _fewest_rows(self) -> int:
        return min(len(self.words), len(self._contexts))

    def _count_inputs(self) -> int:
        return len(self.words)

    def _section_contexts(self) -> list[VocabularyRows]:
        return [self._contexts]

    def _context_names(self) -> list[str]:
        return self._contexts.names

    def _lay_out(self, contexts: list[VocabularyRows]) -> list[_Section]:
        sections, first_row, first_copy = [], 0, sum(map(len, contexts))
        for rows, same in groupby(contexts):
            weights = rows.counts.astype(np.float64) ** self.training.kind.noise_power
            copies = Copies.of(np.maximum(rows.loads, weights / weights.sum()), 1 << self._bits)
            noise = Noise.of(copies.shared_out(weights), self._bits)
            for _ in same:
                sections.append(_Section(len(rows), copies, noise, first_row, first_copy))
                first_row, first_copy = first_row + len(rows), first_copy + len(copies.originals)
        return sections

    def _windows(self, chunks: Sequence[Chunk], state: sampling.State) -> tuple[Ints, Ints]:
        """The rows of the tokens that subsampling keeps, and each one's window among them."""
        # Windows reach past a chunk's ends, and further still once frequent words are skipped.
        margin = 8 * self._window
        tokens, spans, offset = [], [], 0
        for file, first, end in chunks:
            start = max(first - margin, 0)
            ids = file.read(start, end + margin)
            choice = self.words.keep, self.words.row_of_id, self._window, not self._offsets, state
            rows, windows = sampling.windows(ids, first - start, end - start, *choice)
            tokens.append(rows)
            spans.append(windows + offset)
            offset += len(rows)
        return np.concatenate(tokens), np.concatenate(spans)

    def _examples(
        self, batch: Batch, pairs: Ints, tables: Sequence[tuple[Tasks, _Section]], state: sampling.State
    ) -> Examples:
        """Draw the negatives of each section's tasks, and note in the tasks where they start."""
        ends = [0]
        for tasks, _ in tables:
            sizes = tasks["end"] - tasks["first"]
            starts = ends[-1] + starts_of(sizes * self._fresh + self._negatives * (sizes > 0))
            tasks["first_negative"] = starts[:-1]
            ends.append(int(starts[-1]))
        negatives, striping = np.empty(ends[-1], np.int32), Striping(self._bits, batch.seed)
        for (tasks, section), (first, end) in zip(tables, pairwise(ends), strict=True):
            draw_negatives(section.noise, striping, tasks, self._negatives, self._fresh, state, negatives)
            section.place(negatives[first:end])
        first_rate, last_rate = (
            self.training.learning_rate * (1 - (1 - _FINAL_LEARNING_RATE_SHARE) * share)
            for share in (batch.first_share, batch.last_share)
        )
        copies = self._input_copies.originals, self._output_copies
        return Examples(pairs, negatives, self._negatives, self._fresh, first_rate, last_rate, *copies)


class _Pairs(NegativeSampling):
    """A model whose input is one row."""

    def prepare(self, batch: Batch) -> Work:
        state, striping = sampling.state_of(batch.seed), Striping(self._bits, batch.seed)
        samples = self._samples(batch.chunks, state)
        starts = starts_of([len(sample.pairs) for sample in samples]).tolist()
        pairs, tables = np.empty((starts[-1], 2), np.int32), []
        for number, (unsorted, section, is_shuffled) in enumerate(samples):
            choose_copies(self._input_copies, unsorted, 0, state)
            choose_copies(section.copies, unsorted, 1, state)
            tiled = pairs[starts[number] : starts[number + 1]]
            tasks = into_tiles(unsorted, striping, tiled)
            section.place(tiled[:, 1])
            if is_shuffled:
                sampling.shuffle_each(as_items(tiled), tasks, state)
            tasks["first"] += starts[number]
            tasks["end"] += starts[number]
            tasks["output_stripe"] += number * striping.stripes
            tables.append((tasks, section))
        examples = self._examples(batch, pairs, tables, state)
        tasks = with_copying(in_sequence([tasks for tasks, _ in tables]))
        return Work.of(train_tiles, tasks, self._all_inputs, self._all_outputs, examples, examples=len(pairs))

    @abstractmethod
    def _samples(self, chunks: Sequence[Chunk], state: sampling.State) -> list[_Sample]: ...


def _dependency_pairs(
    chunks: Sequence[Chunk], words: VocabularyRows, contexts: VocabularyRows, state: sampling.State
) -> Ints:
    ids, filled = np.empty(2 * sum(chunk.end - chunk.first for chunk in chunks), np.int32), 0
    for file, first, end in chunks:
        filled += file.read_into(ids[filled : filled + 2 * (end - first)], first)
    pairs = ids[:filled].reshape(-1, 2)
    return sampling.sample_pairs(pairs, words.choices, contexts.choices, state)


class Deps(_Pairs):
    def _pairs_per_row(self) -> float:
        return self.words.kept_share * self._contexts.kept_share

    def _samples(self, chunks: Sequence[Chunk], state: sampling.State) -> list[_Sample]:
        pairs = _dependency_pairs(chunks, self.words, self._contexts, state)
        return [_Sample(pairs, self._sections[0], is_shuffled=True)]


class Skipgram(_Pairs):
    def _samples(self, chunks: Sequence[Chunk], state: sampling.State) -> list[_Sample]:
        tokens, spans = self._windows(chunks, state)
        pairs = sampling.window_pairs(tokens, tokens, spans, -self._window, self._window)
        return [_Sample(pairs, self._sections[0])]


class Hybrid(Skipgram):
    """Komninos and Manandhar (2016): a word's vector predicts its window and its dependency contexts."""

    def __init__(self, corpus: Corpus, training: Training, threads: int) -> None:
        assert corpus.text and corpus.contexts
        self._pair_words = VocabularyRows(corpus.words, training)
        self._dependencies = VocabularyRows(corpus.contexts, training)
        super().__init__(replace(corpus.text, files=corpus.text.files + corpus.files), training, threads)
        self._pair_words.take_rows_from(self.words)
        self.state["outputs"], self.state["dependencies"] = np.split(self._outputs, [len(self.words)])

    def _pairs_per_row(self) -> float:
        """A text has about as many dependency pairs as tokens."""
        return (super()._pairs_per_row() + self._pair_words.kept_share * self._dependencies.kept_share) / 2

    def _fewest_rows(self) -> int:
        return min(len(self.words), len(self._dependencies))

    def _section_contexts(self) -> list[VocabularyRows]:
        return [self.words, self._dependencies]

    def _context_names(self) -> list[str]:
        return [f"window_{word}" for word in self.words.names] + self._dependencies.names

    def _samples(self, chunks: Sequence[Chunk], state: sampling.State) -> list[_Sample]:
        of_tokens = [chunk for chunk in chunks if chunk.file.columns == 1]
        of_pairs = [chunk for chunk in chunks if chunk.file.columns == 2]
        samples = super()._samples(of_tokens, state) if of_tokens else []
        if of_pairs:
            pairs = _dependency_pairs(of_pairs, self._pair_words, self._dependencies, state)
            samples.append(_Sample(pairs, self._sections[1], is_shuffled=True))
        return samples


class StructuredSkipgram(_Pairs):
    """Ling et al. (2015). One place of the window at a time, since each has its own output matrix."""

    is_positional = True

    def _samples(self, chunks: Sequence[Chunk], state: sampling.State) -> list[_Sample]:
        tokens, spans = self._windows(chunks, state)
        return [
            _Sample(sampling.window_pairs(tokens, tokens, spans, offset, offset), section)
            for offset, section in zip(self._offsets, self._sections, strict=True)
        ]

    def _section_contexts(self) -> list[VocabularyRows]:
        return [self.words] * len(self._offsets)

    def _context_names(self) -> list[str]:
        return [f"{-offset:+d}_{word}" for offset in self._offsets for word in self.words.names]


@exact_kernel
def _shift(rows: Ints, limit: int, below_limit: int, from_limit: int) -> None:
    for at in range(len(rows)):
        rows[at] += below_limit if rows[at] < limit else from_limit
