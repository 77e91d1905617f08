"""Finds the documents in a run's files of token ids. They are what a comparison reshuffles."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wordkiln.arrays import Ints, starts_of
from wordkiln.formats.counts import SENTENCE_END
from wordkiln.formats.shards import Strings, read_table

# Odd numbers with no pattern, which scatter the bits of what they multiply.
_SCATTER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
_LABELS = ("source", "name", "value")


class Shard(NamedTuple):
    sentences: Path
    # How many of its sentences the file of ids has. Lemmas lack those at the end that have no tree.
    encoded: int


def find_passages(ids: Ints, shards: Sequence[Shard], field_column: str | None) -> pa.Table:
    """A row for each run of sentences from one document: its labels, its size, and a hash of its words."""
    labels = pa.concat_tables([_labels(shard, field_column) for shard in shards])
    sentence_starts = np.concatenate([[0], np.flatnonzero(ids == SENTENCE_END) + 1])
    assert len(sentence_starts) == len(labels) + 1
    is_first = np.arange(len(labels)) == 0
    for name in _LABELS:
        is_first[1:] |= np.diff(Strings.from_arrow(labels[name]).ids) != 0
    firsts = np.flatnonzero(is_first)
    bounds = np.append(firsts, len(labels))
    sizes = np.diff(sentence_starts[bounds])
    # A sum over pairs of words, so that a document's hash does not depend on where shards cut it.
    pairs = (ids.astype(np.uint64) * _SCATTER[0] + np.roll(ids, 1).astype(np.uint64)) * _SCATTER[1]
    pairs ^= pairs >> np.uint64(29)
    hashes = np.add.reduceat(pairs, sentence_starts[firsts])
    columns = {"size": sizes, "tokens": sizes - np.diff(bounds), "hash": hashes}
    return pa.table({name: labels[name].take(firsts) for name in _LABELS} | columns)


class Documents(NamedTuple):
    """The first four have a row for each document, and the last two an array for each file of ids."""

    sources: Strings
    # Of the field that is compared by, or "".
    values: Strings
    tokens: Ints
    hashes: NDArray[np.uint64]
    passage_starts: list[Ints]
    passage_documents: list[Ints]

    @classmethod
    def of(cls, passages: Sequence[pa.Table]) -> Self:
        """Passages with the same labels are one document, even if they lie in different files of ids."""
        table = pa.concat_tables(passages)
        sources, names, values = (Strings.from_arrow(table[name]) for name in _LABELS)
        documents = np.zeros(len(table), np.int64)
        for label in (sources, names, values):
            keys = documents * len(label.table) + label.ids
            _, firsts, documents = np.unique(keys, return_index=True, return_inverse=True)
        hashes = np.zeros(len(firsts), np.uint64)
        np.add.at(hashes, documents, table["hash"].to_numpy())
        return cls(
            sources=sources.take(firsts),
            values=values.take(firsts),
            tokens=np.bincount(documents, table["tokens"].to_numpy()).astype(np.int64),
            hashes=hashes,
            passage_starts=[starts_of(each["size"].to_numpy()) for each in passages],
            passage_documents=np.split(documents, np.cumsum([len(each) for each in passages])[:-1]),
        )


def _labels(shard: Shard, field_column: str | None) -> pa.Table:
    # Release 0.1.0 knew a document by its title alone.
    stored = [name for name in pq.read_schema(shard.sentences).names if name not in ("sentence", "text")]
    table = read_table(shard.sentences, stored).slice(0, shard.encoded)

    def column(name: str | None) -> pa.ChunkedArray:
        if name not in stored:
            return pa.chunked_array([pa.nulls(len(table), pa.string())])
        return table[name].cast(pa.string())

    return pa.table(
        {
            "source": column("source").fill_null(""),
            "name": pc.coalesce(column("document_id"), column("document"), ""),
            "value": column(field_column).fill_null(""),
        }
    )
