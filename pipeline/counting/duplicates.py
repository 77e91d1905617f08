"""Finds the sentences that repeat an earlier one, a partition of their hashes at a time.

Sentence ids ascend through the corpus, so the first of some identical sentences has the lowest.
"""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.array_files import read_table, write_array
from wordkiln.formats.atomic import published

from .counters import read_row_group, write_partitions

# Among ten billion sentences, two share 128 bits by chance with odds under 1 in 10^18.
_HASH_BYTES = 16


def write_hashes(sentence_files: Sequence[Path], partitions: int, path: Path) -> None:
    """Each sentence's id and the two halves of its hash, with a row group for each partition."""
    table = pa.concat_tables(map(_hashed, sentence_files))
    write_partitions(table, table["high"].to_numpy(), partitions, path)


def write_duplicates(hash_files: Sequence[Path], partition: int, path: Path) -> None:
    """The ids, in ascending order, of one partition's sentences that are not the first with their hash."""
    table = pa.concat_tables(read_row_group(file, partition) for file in hash_files)
    table = table.sort_by([(name, "ascending") for name in ("high", "low", "sentence")])
    high, low, ids = (table[name].to_numpy() for name in ("high", "low", "sentence"))
    is_repeat = (high[1:] == high[:-1]) & (low[1:] == low[:-1])
    with published(path) as draft:
        write_array(draft, np.sort(ids[1:][is_repeat]))


def first_occurrences(sentence_file: Path, duplicate_files: Sequence[Path]) -> Flags:
    """For each sentence of a shard, whether no partition lists it."""
    ids = read_table(sentence_file, ["sentence"])["sentence"].to_numpy()
    is_first = np.ones(len(ids), np.bool_)
    for file in duplicate_files if len(ids) else ():
        # Mapped, so that only this shard's stretch of the file is read.
        listed: Ints = np.load(file, mmap_mode="r")
        start, end = np.searchsorted(listed, [ids[0], ids[-1] + 1])
        is_first[listed[start:end] - ids[0]] = False
    return is_first


def _hashed(sentence_file: Path) -> pa.Table:
    table = read_table(sentence_file, ["sentence", "text"])
    texts = table["text"].cast(pa.binary()).to_pylist()
    digests = b"".join(blake2b(text, digest_size=_HASH_BYTES).digest() for text in texts)
    halves = np.frombuffer(digests, "<i8")
    return pa.table({"high": halves[::2], "low": halves[1::2], "sentence": table["sentence"]})
