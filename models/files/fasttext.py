"""fastText's `.bin`, version 12: settings, a dictionary, then the input and output matrices."""

import struct
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints, batches
from wordkiln.errors import InputError

from ..subwords import Hashing, Subwords
from ..vectors import Vectors
from .selection import Selection, checked

MAGIC = struct.pack("<i", 793712314)
_HEADER = struct.Struct("<4s13id")
# The numbers of entries, words, labels, tokens and pruned n-grams.
_DICTIONARY = struct.Struct("<3i2q")
# A word's count, and whether it is a label.
_ENTRY = struct.Struct("<qb")
# Whether it is quantized, its rows and its columns.
_MATRIX = struct.Struct("<?2q")
_VERSION = 12
# fastText's numbers for its loss and its models.
_NEGATIVE_SAMPLING = 2
_CBOW = 1
_SKIPGRAM = 2
_NOT_PRUNED = -1
# fastText gives this one word no n-grams.
_END_OF_LINE = "</s>"
_ROWS_PER_BATCH = 20_000


class _Header(NamedTuple):
    magic: bytes
    version: int
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    bucket: int
    minn: int
    maxn: int
    learning_rate_update: int
    sample: float


def write_fasttext(vectors: Vectors, file: IO[bytes]) -> None:
    header, words = _header_of(vectors), vectors.words
    file.write(_HEADER.pack(*header))
    counts = np.arange(len(words), 0, -1) if vectors.counts is None else vectors.counts
    file.write(_DICTIONARY.pack(len(words), len(words), 0, counts.sum(), _NOT_PRUNED))
    file.writelines(
        word.encode() + b"\0" + _ENTRY.pack(n, 0) for word, n in zip(words, counts.tolist(), strict=True)
    )

    file.write(_MATRIX.pack(False, len(words) + header.bucket, header.dim))
    for batch in batches(len(words), _ROWS_PER_BATCH):
        # The file holds a word's own row, which fastText averages with its n-grams'.
        sums, sizes = _ngram_sums(vectors.subwords, words[batch], header.dim)
        own_rows = vectors.matrix[batch] * (sizes[:, None] + 1) - sums
        file.write(own_rows.astype("<f4").tobytes())
    if subwords := vectors.subwords:
        for batch in batches(header.bucket, _ROWS_PER_BATCH):
            rows = np.zeros((batch.stop - batch.start, header.dim), "<f4")
            used = slice(*np.searchsorted(subwords.buckets, [batch.start, batch.stop]))
            rows[subwords.buckets[used] - batch.start] = subwords.matrix[used]
            file.write(rows.tobytes())

    contexts = vectors.contexts
    if contexts is not None and contexts.words == words:
        outputs = contexts.matrix
    else:
        outputs = np.broadcast_to(np.float32(0), vectors.matrix.shape)
    file.write(_MATRIX.pack(False, len(words), header.dim))
    file.writelines(outputs[batch].tobytes() for batch in batches(len(words), _ROWS_PER_BATCH))


def _header_of(vectors: Vectors) -> _Header:
    """With fastText's usual settings for any that the vectors do not record."""
    training = vectors.provenance.get("training", {})
    hashing = vectors.subwords.hashing if vectors.subwords else Hashing(minn=0, maxn=0, bucket=0)
    return _Header(
        magic=MAGIC,
        version=_VERSION,
        dim=vectors.matrix.shape[1],
        window=training.get("window", 5),
        epochs=training.get("epochs", 5),
        min_count=training.get("min_count", 1),
        negative=training.get("negative", 5),
        word_ngrams=1,
        loss=_NEGATIVE_SAMPLING,
        model=_CBOW if "cbow" in training.get("model", "") else _SKIPGRAM,
        bucket=hashing.bucket,
        minn=hashing.minn,
        maxn=hashing.maxn,
        learning_rate_update=100,
        sample=training.get("sample", 1e-4),
    )


def read_fasttext(file: IO[bytes], path: Path, selection: Selection, is_mappable: bool) -> Vectors:
    try:
        header = _Header(*_HEADER.unpack(file.read(_HEADER.size)))
        entries, word_count, _, _, pruned = _DICTIONARY.unpack(file.read(_DICTIONARY.size))
        words, counts = _read_dictionary(file, entries)
        file.read(8 * max(pruned, 0))
        is_quantized, rows, dim = _MATRIX.unpack(file.read(_MATRIX.size))
        if is_quantized or pruned >= 0:
            raise InputError(
                f"{path}: is a quantized fastText model. Give the .bin or .vec that it came from."
            )
        hashing = Hashing(header.minn, header.maxn, header.bucket)
        if dim != header.dim or rows != word_count + hashing.bucket:
            raise ValueError("its sizes disagree")
        matrix: Floats
        if is_mappable:
            matrix = np.memmap(path, "<f4", mode="r", offset=file.tell(), shape=(rows, dim))
        else:
            matrix = np.frombuffer(file.read(4 * rows * dim), "<f4").reshape(rows, dim)
    except (struct.error, ValueError) as error:
        raise InputError(f"{path}: the fastText model is truncated or damaged. Download it again.") from error
    subwords = None
    if hashing.maxn and hashing.bucket:
        subwords = Subwords(hashing, np.arange(hashing.bucket, dtype=np.int32), matrix[word_count:])
    kept = selection.rows(words[:word_count])
    words = [words[row] for row in kept]
    means, sizes = _ngram_sums(subwords, words, dim)
    means += matrix[kept]
    means /= (sizes[:, None] + 1).astype(np.float32)
    vectors = replace(checked(words, means, path), subwords=subwords)
    return replace(vectors, counts=np.array(counts, np.int64)[kept]) if len(vectors) == len(kept) else vectors


def _read_dictionary(file: Any, entries: int) -> tuple[list[str], list[int]]:
    words, counts = [], []
    for _ in range(entries):
        word = bytearray()
        while (byte := file.read(1)) not in (b"\0", b""):
            word += byte
        words.append(word.decode(errors="replace"))
        counts.append(_ENTRY.unpack(file.read(_ENTRY.size))[0])
    return words, counts


def _ngram_sums(subwords: Subwords | None, words: list[str], dim: int) -> tuple[Floats, Ints]:
    if subwords is None:
        return np.zeros((len(words), dim), np.float32), np.zeros(len(words), np.int64)
    sums, sizes = subwords.sums(words)
    if _END_OF_LINE in words:
        sums[words.index(_END_OF_LINE)] = sizes[words.index(_END_OF_LINE)] = 0
    return sums, sizes
