"""CBOW, CWindow (Ling et al. 2015) and both fastText models: how a batch is cut into the steps of `bags`."""

from dataclasses import replace

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints, ceil_div, starts_of
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.simd import WIDTH, padded_matrix
from wordkiln.compute.threads import in_order
from wordkiln.settings import Training

from ..subwords import Hashing, Subwords
from ..vectors import Vectors
from . import bags, sampling
from .architectures import NegativeSampling
from .copies import choose_copies
from .corpus import Corpus
from .earlier import Earlier
from .learner import Batch, Work, slabs
from .memory import least_step_tokens
from .stripes import MOST_STRIPES, Striping, as_items, into_stripes, into_tiles, stripe_bits
from .tasks import Tasks, in_sequence, tasks_between
from .tiles import with_copying

# A step's joined windows should stay in the processor's shared cache.
_FLOATS_PER_STEP = 2**22
# A frequent row moves only so far in a step, so a small corpus needs short ones.
_MIN_STEPS_PER_EPOCH = 512
_WORDS_PER_HASHING = 10_000
# A word has some twenty n-grams, and takes them once however often it occurs in a step.
_NGRAM_RECORDS_PER_TOKEN = 4
# What preparing a token takes, in pairs: without n-grams, and with.
_TOKEN_SIZE, _NGRAM_TOKEN_SIZE = 5, 12


class _Bags(NegativeSampling):
    is_pairwise = False
    joining: int
    _buckets: Ints

    def __init__(self, corpus: Corpus, training: Training, threads: int) -> None:
        super().__init__(corpus, training, threads)
        word_rows = self._step_tokens if self._hashing else 0
        token_rows = 0 if self.joining == bags.EACH else self._step_tokens
        self._matrices = bags.Matrices(
            self._inputs,
            self._all_outputs,
            words=padded_matrix(word_rows, training.dim) if self._hashing else self._inputs,
            word_moves=padded_matrix(word_rows, training.dim),
            occurrences=np.zeros(word_rows, np.float32),
            hidden=padded_matrix(token_rows, self._all_outputs.shape[1]),
            token_moves=padded_matrix(token_rows, training.dim),
        )

    def prepare(self, batch: Batch) -> Work:
        state, [section] = sampling.state_of(batch.seed), self._sections
        words, spans = self._windows(batch.chunks, state)
        reaches, spans = _cut_at_steps(spans, len(words), self._step_tokens)
        steps = max(ceil_div(len(words), self._step_tokens), 1)
        step_starts = np.minimum(np.arange(steps + 1) * self._step_tokens, len(words))
        places = np.arange(len(words), dtype=np.int32) % np.int32(self._step_tokens)
        tokens, ngrams, phases = self._ngrams(words, step_starts, batch.seed)
        striping, span_starts = Striping(self._bits, batch.seed), np.searchsorted(spans[:, 1], step_starts)

        if self.joining == bags.EACH:
            unsorted = sampling.window_pairs(tokens, words, spans, -self._window, self._window)
            pair_starts = starts_of(spans[:, 2] - spans[:, 0] - 1)[span_starts]
            pairs, additions = np.empty_like(unsorted), unsorted[:0].copy()
            choose_copies(section.copies, unsorted, 1, state)
            phases[bags.TRAIN] = into_tiles(unsorted, striping, pairs, pair_starts)
        else:
            unsorted = np.column_stack([places[spans[:, 1]], words[spans[:, 1]]])
            pairs, additions = np.empty_like(unsorted), np.empty((len(words), 2), np.int32)
            phases[bags.JOIN], phases[bags.GATHER] = self._slices(step_starts), self._slices(step_starts)
            choose_copies(section.copies, unsorted, 1, state)
            phases[bags.TRAIN] = into_stripes(unsorted, striping, pairs, span_starts)
            sampling.shuffle_each(as_items(pairs), phases[bags.TRAIN], state)
            phases[bags.ADD_TO_WORDS] = into_stripes(
                np.column_stack([places, tokens]), striping, additions, step_starts
            )

        examples = self._examples(batch, pairs, [(phases[bags.TRAIN], section)], state)
        for phase, tasks in phases.items():
            tasks["phase"] = phase
        tasks = with_copying(in_sequence([phases[phase] for phase in sorted(phases)], steps))
        weights = self._sizes[words]
        windows = bags.Windows(
            self.joining, self._window, self._step_tokens, tokens, weights, reaches, additions, self._bits
        )
        return Work.of(bags.train_bags, tasks, self._matrices, windows, ngrams, examples, examples=len(pairs))

    def vectors(self) -> Vectors:
        vectors = super().vectors()
        if not self._hashing:
            return vectors
        return replace(vectors, matrix=self._word_means(), subwords=self._subwords())

    def _start_words_from(self, earlier: Earlier) -> Flags:
        subwords = self._subwords()
        if not subwords:
            return super()._start_words_from(earlier)
        earlier.fill_ngrams(subwords)
        means = self._word_means()
        wanted = means.copy()
        is_known = earlier.fill_words(self.words.names, wanted)
        # A word's own row makes up what its n-grams leave of its vector.
        self._inputs[: len(means), : self.training.dim] += (wanted - means) * self._sizes[:, None]
        return is_known

    def _subwords(self) -> Subwords | None:
        if not self._hashing or not len(self._buckets):
            return None
        return Subwords(self._hashing, self._buckets, self._inputs[len(self.words) :, : self.training.dim])

    def _word_means(self) -> Floats:
        means = padded_matrix(len(self.words), self.training.dim)
        words = np.arange(len(means), dtype=np.int32).repeat(2).reshape(-1, 2)

        def compose(rows: slice) -> None:
            bags.compose(self._inputs, self._parts, self._part_starts, words[rows], means)

        list(in_order(compose, slabs(means), self.threads))
        return means[:, : self.training.dim]

    def _plan_batches(self) -> int:
        training, is_each = self.training, self.joining == bags.EACH
        pairs_per_token = self._window + 1 if is_each else 1
        size = (_NGRAM_TOKEN_SIZE if training.maxn else _TOKEN_SIZE) + pairs_per_token * self._fresh / 3
        self._size_batches(self.words.kept_share, size)
        tokens = self.words.kept_share * sum(file.rows for file in self.files)
        floats = ceil_div(training.dim, WIDTH) * WIDTH * (len(self._offsets) or 1)
        longest = min(
            _FLOATS_PER_STEP / floats,
            tokens / _MIN_STEPS_PER_EPOCH,
            self.batch_rows * self.words.kept_share,
        )
        self._step_tokens = max(int(longest), least_step_tokens(self._window))
        # A phase ends with its slowest task, so it has more of them than there can be threads.
        # CWindow's wide rows make a task of a few tokens worth its while.
        records = self._step_tokens * (2 if self._offsets else 1)
        self._phase_bits = stripe_bits(len(self.words), records, 1, 2 * MOST_STRIPES)
        return (
            stripe_bits(len(self.words), self._step_tokens * pairs_per_token, 2)
            if is_each
            else self._phase_bits
        )

    def _count_inputs(self) -> int:
        """A row for each word, and then one for each bucket that an n-gram of some word falls in."""
        training, words = self.training, np.arange(len(self.words), dtype=np.int32)
        self._hashing = (
            Hashing(training.minn or 0, training.maxn, training.bucket or 0) if training.maxn else None
        )
        self._buckets, rows, sizes = (
            self._ngram_rows(self._hashing) if self._hashing else (words[:0], words[:0], words * 0)
        )
        self._parts = np.insert(rows + len(words), starts_of(sizes)[:-1], words).astype(np.int32)
        self._part_starts, self._sizes = starts_of(sizes + 1), (sizes + 1).astype(np.float32)
        return len(words) + len(self._buckets)

    def _ngram_rows(self, hashing: Hashing) -> tuple[Ints, Ints, Ints]:
        """The buckets in use, the place among those of each word's n-grams, and how many each word has."""
        names = self.words.names
        groups = (names[at : at + _WORDS_PER_HASHING] for at in range(0, len(names), _WORDS_PER_HASHING))
        buckets, sizes = zip(*in_order(hashing.buckets_of, groups, self.threads), strict=True)
        is_used = np.zeros(hashing.bucket, bool)
        for each in buckets:
            is_used[each] = True
        used = np.flatnonzero(is_used).astype(np.int32)
        rows = in_order(lambda each: np.searchsorted(used, each).astype(np.int32), buckets, self.threads)
        return used, np.concatenate(list(rows)), np.concatenate(sizes)

    def _ngrams(
        self, words: Ints, step_starts: Ints, seed: int
    ) -> tuple[Ints, bags.Ngrams, dict[int, Tasks]]:
        """Each token's row of the matrix `words`, and the n-grams' records and phases."""
        if not self._hashing:
            nothing = np.empty((0, 2), np.int32)
            return words, bags.Ngrams(self._parts, self._part_starts, nothing, nothing, self._bits), {}
        records = self._step_tokens * _NGRAM_RECORDS_PER_TOKEN
        striping = Striping(stripe_bits(len(self._inputs), records, 1, 2 * MOST_STRIPES), seed)
        tokens, distinct, starts = _distinct_words(words, step_starts, len(self.words))
        part_starts = starts_of(self._part_starts[distinct[:, 0] + 1] - self._part_starts[distinct[:, 0]])
        unsorted, additions = (np.empty((part_starts[-1], 2), np.int32) for _ in range(2))
        _fill_parts(distinct, self._parts, self._part_starts, unsorted)
        phases = {
            bags.COMPOSE: self._slices(starts),
            bags.SUBTRACT: self._slices(starts),
            bags.ADD_TO_NGRAMS: into_stripes(unsorted, striping, additions, part_starts[starts]),
        }
        return tokens, bags.Ngrams(self._parts, self._part_starts, distinct, additions, striping.bits), phases

    def _slices(self, step_starts: Ints) -> Tasks:
        """Tasks that share each step's records equally."""
        slices = 1 << self._phase_bits
        starts = step_starts[:-1, None] + np.diff(step_starts)[:, None] * np.arange(slices) // slices
        return tasks_between(np.append(starts, step_starts[-1]))

    def _context_names(self) -> list[str]:
        names = [f"{-offset:+d}_{word}" for word in self.words.names for offset in self._offsets]
        return names or self.words.names


class Cbow(_Bags):
    """With n-grams, this is fastText's CBOW."""

    joining = bags.MEAN


class CWindow(_Bags):
    joining, is_positional = bags.SIDE_BY_SIDE, True


class SubwordSkipgram(_Bags):
    joining = bags.EACH


@exact_kernel
def _cut_at_steps(spans: Ints, tokens: int, step_tokens: int) -> tuple[Ints, Ints]:
    """Each token's window as (first, end), which is empty if it is no centre, and the spans that are left."""
    reaches, count, step_first = np.zeros((tokens, 2), np.int32), 0, 0
    for span in range(len(spans)):
        centre = spans[span, 1]
        while centre >= step_first + step_tokens:
            step_first += step_tokens
        first, end = max(spans[span, 0], step_first), min(spans[span, 2], step_first + step_tokens)
        if end - first > 1:
            reaches[centre, 0], reaches[centre, 1] = first, end
            spans[count, 0], spans[count, 1], spans[count, 2] = first, centre, end
            count += 1
    return reaches, spans[:count]


@exact_kernel
def _distinct_words(words: Ints, step_starts: Ints, vocabulary: int) -> tuple[Ints, Ints, Ints]:
    """Each token's number among its step's words, those words as `Ngrams` has them, and each step's first."""
    tokens, distinct = np.empty_like(words), np.zeros((len(words) + 1, 3), np.int32)
    latest, starts, count = np.full(vocabulary, -1, np.int32), np.zeros_like(step_starts), 0
    for step in range(len(step_starts) - 1):
        first = count
        for at in range(step_starts[step], step_starts[step + 1]):
            word = words[at]
            is_new = latest[word] < first
            record = latest[word] = count if is_new else latest[word]
            count += is_new
            tokens[at] = distinct[record, 1] = record - first
            distinct[record, 0] = word
            distinct[record, 2] += 1
        starts[step + 1] = count
    return tokens, distinct[:count], starts


@exact_kernel
def _fill_parts(distinct: Ints, parts: Ints, part_starts: Ints, additions: Ints) -> None:
    count = 0
    for at in range(len(distinct)):
        for part in parts[part_starts[distinct[at, 0]] : part_starts[distinct[at, 0] + 1]]:
            additions[count, 0], additions[count, 1] = distinct[at, 1], part
            count += 1
