"""GloVe's co-occurrence counts, by map and reduce in bounded memory.

The matrix is symmetric, so a record is (rarer word, commoner word, float32 weight) as three int32. A map
counts one chunk of the corpus and files its records by partition; a reduce sums one partition of all maps.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wordkiln.arrays import Ints, starts_of
from wordkiln.compute.kernels import exact_kernel
from wordkiln.compute.threads import in_order
from wordkiln.formats.array_files import write_ids
from wordkiln.formats.counts import SENTENCE_END

from .corpus import Corpus, IdFile
from .learner import Chunk, chunks_of

# The most pairs that a map counts, and that a reduce sums on average. At 12 bytes each, they bound memory.
PAIRS_PER_JOB = 24_000_000


def plan(files: Sequence[IdFile], window: int) -> tuple[list[Chunk], int]:
    """The chunk of each map, and the number of partitions."""
    size = max(PAIRS_PER_JOB // window, 1)
    return chunks_of(files, size), max(math.ceil(sum(file.rows for file in files) / size), 1)


def count_chunk(chunk: Chunk, rows: Ints | None, window: int, partitions: int, path: Path) -> None:
    """Write where each partition starts, and then the records. `rows` renumbers ids; -1 leaves one out."""
    # Words that are left out take no place in a window, so it may reach further back than its size.
    start = max(chunk.first - (window if rows is None else 50 * window), 0)
    ids, own = chunk.file.read(start, chunk.end), chunk.first - start
    if rows is not None:
        renumbered = np.where(ids == SENTENCE_END, SENTENCE_END, rows[ids])
        is_kept = (ids == SENTENCE_END) | (renumbered >= 0)
        ids, own = renumbered[is_kept], int(is_kept[:own].sum())
    table = np.empty((partitions + 1 + (len(ids) - own) * window + 1, 3), np.int32)
    end = _count(np.array(ids, np.int32), own, window, partitions, table)
    write_ids(path, table[:end], durable=rows is None)


def sum_partition(maps: Sequence[Path], partition: int, path: Path, durable: bool = True) -> int:
    parts = []
    for file in map(IdFile.of_array, maps):
        first, end = file.read(partition, partition + 2)[::3].tolist()
        parts.append(file.read(first, end))
    records = np.concatenate(parts).reshape(-1, 3)
    summed = _sum(records, starts_of([len(part) // 3 for part in parts]))
    write_ids(path, summed, durable=durable)
    return len(summed)


def count_on_threads(corpus: Corpus, rows: Ints, window: int, scratch: Path, threads: int) -> Corpus:
    """The corpus with its co-occurrences, counted in this process into the folder `scratch`."""
    chunks, partitions = plan(corpus.files, window)
    maps = [scratch / f"map-{number}.npy" for number in range(len(chunks))]
    sums = [scratch / f"sum-{number}.npy" for number in range(partitions if maps else 0)]
    list(
        in_order(
            lambda n: count_chunk(chunks[n], rows, window, partitions, maps[n]),
            range(len(maps)),
            threads,
        )
    )
    list(in_order(lambda n: sum_partition(maps, n, sums[n], durable=False), range(len(sums)), threads))
    for path in maps:
        path.unlink()
    return replace(corpus, files=list(map(IdFile.of_array, sums)))


@exact_kernel
def _count(ids: Ints, own: int, window: int, partitions: int, table: Ints) -> int:
    """Count the pairs whose later token is in `ids[own:]`, one word at a time over all its positions."""
    words = max(ids.max() + 1, 0) if len(ids) else 0
    starts = np.zeros(words + 2, np.int64)
    for word in ids:
        if word != SENTENCE_END:
            starts[word + 2] += 1
    starts = np.cumsum(starts)
    positions = np.empty(len(ids), np.int32)
    for position, word in enumerate(ids):
        if word != SENTENCE_END:
            positions[starts[word + 1]] = position
            starts[word + 1] += 1

    weights = table.view(np.float32)
    closeness = (1 / np.arange(1, window + 1)).astype(np.float32)
    # Doubles, because a float32 stops growing once it is 16 million times what is added.
    sums = np.zeros(words, np.float64)
    size = partitions + 1
    table[:size] = 0
    for partition in range(partitions):
        table[partition, 0] = size
        for word in range(partition, words, partitions):
            first = size
            for position in positions[starts[word] : starts[word + 1]]:
                for step in (-1, 1):
                    for distance in range(1, window + 1):
                        at = position + step * distance
                        if at < 0 or at >= len(ids) or ids[at] == SENTENCE_END:
                            break
                        # Without a branch, which would be a coin toss.
                        other = min(ids[at], word)
                        counts = (ids[at] <= word) & (max(at, position) >= own)
                        table[size, 1] = other
                        size += counts & (sums[other] == 0)
                        sums[other] += closeness[distance - 1] * counts
            for record in range(first, size):
                other = table[record, 1]
                table[record, 0], weights[record, 2], sums[other] = word, sums[other], 0
    table[partitions, 0] = size
    return size


@exact_kernel
def _sum(records: Ints, starts: Ints) -> Ints:
    """Merge runs of records that are each in order of their first word."""
    summed = np.empty((len(records) + 1, 3), np.int32)
    weights, summed_weights = records.view(np.float32), summed.view(np.float32)
    words = records[:, 0].max() + 1 if len(records) else 0
    sums = np.zeros(words, np.float64)
    cursors, size, word = starts[:-1].copy(), 0, 0
    while word < words:
        first, following = size, words
        for run in range(len(cursors)):
            at = cursors[run]
            while at < starts[run + 1] and records[at, 0] == word:
                other = summed[size, 1] = records[at, 1]
                size += sums[other] == 0
                sums[other] += weights[at, 2]
                at += 1
            cursors[run] = at
            if at < starts[run + 1]:
                following = min(following, records[at, 0])
        for record in range(first, size):
            other = summed[record, 1]
            summed[record, 0], summed_weights[record, 2], sums[other] = word, sums[other], 0
        word = following
    return summed[:size]
