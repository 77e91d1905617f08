"""The map and reduce steps that count words and contexts, and the encoding of shards as ids.

A map step writes its counts as one Parquet row group a partition. Each reduce step sums one partition of
every map, so no process holds more than a share of the counts that end up under the minimum.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.atomic import published
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.formats.shards import Strings, Tokens, Trees, read_table, write_table
from wordkiln.normalization import normalize
from wordkiln.pipeline.contexts import extract_triples
from wordkiln.settings import Recipe

_UNKNOWN = -1
_WORD_BITS = 32


class WordIds:
    """Maps tokens, as they are spelt, to ids in a vocabulary."""

    def __init__(self, path: Path) -> None:
        self._ids = {word: number for number, word in enumerate(Vocabulary.read(path).names)}

    def __len__(self) -> int:
        return len(self._ids)

    def of_word(self, word: str) -> int:
        """Of a word that is already normalised."""
        return self._ids.get(word, _UNKNOWN)

    def __call__(self, forms: Strings) -> Ints:
        return np.array([self._ids.get(normalize(form), _UNKNOWN) for form in forms.table], np.int32)[
            forms.ids
        ]


class ContextKeys:
    """Finds a shard's (word id, context key) pairs. A key packs a relation's number above a word's id."""

    def __init__(self, word_ids: WordIds, recipe: Recipe, lang: str) -> None:
        self._word_ids, self._recipe, self._lang = word_ids, recipe, lang
        self.relations: dict[str, int] = {}

    def __call__(self, trees: Trees) -> tuple[Ints, Ints, Ints]:
        """The words, their keys, and the tokens that they are."""
        triples = extract_triples(trees, self._recipe, self._lang)
        ids = self._word_ids(trees.tokens.forms)
        words, others = ids[triples.words], ids[triples.others]
        known = (words != _UNKNOWN) & (others != _UNKNOWN)
        return words[known], self.pack(triples.relations, others)[known], triples.words[known]

    def pack(self, relations: Strings, word_ids: Ints) -> Ints:
        numbers = [self.relations.setdefault(name, len(self.relations)) for name in relations.table]
        return np.array(numbers, np.int64)[relations.ids] << _WORD_BITS | word_ids


class PairEncoder:
    """Gives a shard's (word id, context id) pairs, less those whose context is under the minimum count."""

    def __init__(self, keys: ContextKeys, contexts: Path) -> None:
        self._keys = keys
        table = read_table(contexts)
        kept = keys.pack(Strings.from_arrow(table["relation"]), table["word_id"].to_numpy())
        self._ids = np.argsort(kept)
        # The sentinel gives every search a place to land.
        self._sorted = np.append(kept[self._ids], np.iinfo(np.int64).max)

    def __call__(self, trees: Trees) -> Ints:
        return self.located(trees)[0]

    def located(self, trees: Trees) -> tuple[Ints, Ints]:
        """The pairs, and the token of each one's word."""
        words, keys, tokens = self._keys(trees)
        places = np.searchsorted(self._sorted, keys)
        found = self._sorted[places] == keys
        return np.column_stack([words[found], self._ids[places[found]]]).astype(np.int32), tokens[found]


def encode_tokens(tokens: Tokens, word_ids: WordIds) -> Ints:
    ids = word_ids(tokens.forms)
    ends = tokens.starts[1:]
    kept: Flags = np.insert(ids != _UNKNOWN, ends, True)
    return np.insert(ids, ends, SENTENCE_END)[kept]


def count_words(shards: Iterable[Tokens], partitions: int, path: Path) -> int:
    """Write the counts of the normalised words, and return the number of tokens."""
    by_form: Counter[str] = Counter()
    for tokens in shards:
        counts = np.bincount(tokens.forms.ids, minlength=len(tokens.forms.table))
        by_form.update(dict(zip(tokens.forms.table, counts.tolist(), strict=True)))
    words = [normalize(form) for form in by_form]
    table = pa.table({"word": pa.array(words, pa.string()), "count": pa.array(by_form.values(), pa.int64())})
    _write_partitions(table, np.array([zlib.crc32(word.encode()) for word in words]), partitions, path)
    return by_form.total()


def count_contexts(shards: Iterable[Trees], keys: ContextKeys, partitions: int, path: Path) -> None:
    distinct, counts = np.unique(np.concatenate([keys(trees)[1] for trees in shards]), return_counts=True)
    word_ids = (distinct & (1 << _WORD_BITS) - 1).astype(np.int32)
    relations = pa.array(keys.relations, pa.string()).take(distinct >> _WORD_BITS)
    _write_partitions(
        pa.table({"relation": relations, "word_id": word_ids, "count": counts}), word_ids, partitions, path
    )


def sum_partition(maps: Sequence[Path], partition: int, min_count: int, path: Path) -> None:
    parts = []
    for counted in maps:
        with pq.ParquetFile(counted) as file:
            parts.append(file.read_row_group(partition, use_threads=False))
    keys = [name for name in parts[0].column_names if name != "count"]
    summed = pa.concat_tables(parts).group_by(keys, use_threads=False).aggregate([("count", "sum")])
    summed = summed.rename_columns({"count_sum": "count"})
    write_table(path, summed.filter(pc.field("count") >= min_count))


def merge_partitions(partitions: Sequence[Path], path: Path) -> int:
    """Write the vocabulary, most frequent first, and return its size."""
    table = pa.concat_tables([read_table(partition) for partition in partitions])
    ties = [(name, "ascending") for name in table.column_names if name != "count"]
    write_table(path, table.sort_by([("count", "descending"), *ties]))
    return len(table)


def _write_partitions(table: pa.Table, hashes: Ints, partitions: int, path: Path) -> None:
    partition_of_row = hashes % partitions
    with published(path) as draft, pq.ParquetWriter(draft, table.schema, write_statistics=False) as writer:
        for partition in range(partitions):
            rows = table.take(np.flatnonzero(partition_of_row == partition))
            writer.write_table(rows, row_group_size=max(len(rows), 1))
