"""How much memory a model and its batches take, known before any is asked for."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from wordkiln.arrays import Ints
    from wordkiln.settings import ModelSettings

# Under this, finding the limit would take longer than it is worth.
_SURELY_FITS = 500_000_000
# Fewer dimensions are advised only if half as many would need under this share of the memory.
_WORTHWHILE_SHARE = 0.75
# The more words, the larger a batch must be for its tiles to meet a row again while it is in cache.
_RECORDS_PER_WORD, _MIN_RECORDS, _MOST_RECORDS = 100, 2**16, 6_000_000
# A pair, its negative, and its unsorted copy while the batch is prepared.
_BYTES_PER_RECORD = 20
# A step's ends cut windows short.
_MIN_WINDOWS_PER_STEP = 16
_PPMI_ENTRIES_PER_WORD, MOST_PPMI_ENTRIES = 500, 50_000_000
# About how many distinct n-grams a word brings in a large vocabulary.
_NGRAMS_PER_WORD = 8
# For each word: while a source is made and whitened, and while the sources are joined, beside two vectors.
_BLEND_SOURCE_FLOATS, _BLEND_JOINING_FLOATS = 800, 200
_BLEND_DEPS_FLOATS = 112


def batch_records(words: int) -> int:
    """The most pairs, or their like, that a batch has."""
    return min(max(words * _RECORDS_PER_WORD, _MIN_RECORDS), _MOST_RECORDS)


def least_step_tokens(window: int) -> int:
    """The fewest tokens that CBOW, CWindow and fastText train on in one step."""
    return _MIN_WINDOWS_PER_STEP * (2 * window + 1)


def batches_ahead(threads: int) -> int:
    """Preparing is under half of the work, so this many batches at a time keep the other threads fed."""
    return threads // 2 + 1


def records_of_batches(words: int, threads: int) -> int:
    """Two batches are under way, beside those that are prepared ahead."""
    return (2 + batches_ahead(threads)) * batch_records(words)


def records_of_ppmi(words: int, threads: int) -> int:
    """A sparse matrix and its transpose, in place of batches."""
    return min(words * _PPMI_ENTRIES_PER_WORD, MOST_PPMI_ENTRIES)


def word_and_context_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    return words + contexts


def fasttext_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    return words + contexts + min(training.bucket or 0, _NGRAMS_PER_WORD * words)


def wang2vec_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    return words + contexts * 2 * (training.window or 0)


def cwindow_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    """Each token of a step holds its whole window side by side."""
    return wang2vec_rows(training, words, contexts + least_step_tokens(training.window or 0))


def glove_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    """Each vector has its AdaGrad sums."""
    return 2 * (words + contexts)


def hybrid_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    """Words are contexts too."""
    return 2 * words + contexts


def blend_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    """Its sources wait on disk, so it takes as much as the largest of its steps."""
    joining = words * (2 * training.dim + _BLEND_JOINING_FLOATS)
    training_deps = (2 * words + contexts) * min(training.dim, _BLEND_DEPS_FLOATS)
    floats = max(words * _BLEND_SOURCE_FLOATS, training_deps, joining)
    # The caller adds the finished vectors, and pads each row.
    return floats // _padded(training.dim) - words


def training_bytes(training: "ModelSettings", words: int, contexts: int = 0, threads: int = 1) -> int:
    # The finished vectors are a copy.
    rows = words + training.kind.rows_in_memory(training, words, contexts or words)
    records = training.kind.records_in_memory(words, threads)
    return rows * 4 * _padded(training.dim) + records * _BYTES_PER_RECORD


def _padded(dim: int) -> int:
    # Late, since it imports numba, which a run does not need until it trains.
    from wordkiln.compute.simd import WIDTH

    return math.ceil(dim / WIDTH) * WIDTH


class TrainingSize(NamedTuple):
    """A training, with the counts of its words and of its contexts, if it has any of its own."""

    training: "ModelSettings"
    word_counts: "Ints"
    context_counts: "Ints"
    threads: int

    def needed_bytes(self, **changes: int) -> int:
        """With these changes to its settings."""
        training = self.training.model_copy(update=changes)
        words = int((self.word_counts >= training.min_count).sum())
        contexts = int((self.context_counts >= training.min_count).sum())
        return training_bytes(training, words, contexts, self.threads)

    def shortage(self, name: str, free_bytes: Callable[[], int]) -> str:
        """Why it cannot be trained here and what would help, or nothing if it can."""
        needed = self.needed_bytes()
        if needed <= _SURELY_FITS or needed <= (free := free_bytes()):
            return ""
        counts = range(self.training.min_count, int(self.word_counts.max()) + 2)
        fitting = bisect_left(counts, True, key=lambda count: self.needed_bytes(min_count=count) <= free)
        remedy = f"Raise --min-count to {counts.start + fitting}"
        if self.needed_bytes(dim=self.training.dim // 2 + 1) < _WORTHWHILE_SHARE * needed:
            remedy += ", or lower --dim"
        return (
            f"{name} needs {needed / 1e9:,.1f} GB of memory to train, and {free / 1e9:,.1f} GB is free. "
            f"{remedy}."
        )
