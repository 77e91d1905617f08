"""The map and reduce steps that count words and contexts.

A map step writes its counts as one Parquet row group a partition. Each reduce step sums one partition of
every map, so no process holds more than a share of the counts that end up under the minimum.
"""

import math
import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordkiln.arrays import Ints, sorted_with_order, starts_of
from wordkiln.formats.array_files import read_table, without_dictionaries, write_table
from wordkiln.formats.atomic import published
from wordkiln.formats.counts import with_settings
from wordkiln.formats.shards import Strings, Tokens, Trees
from wordkiln.normalization import PLAIN_RULE, WordRule, WordSettings

from ..contexts.recipes import PairSettings
from .ids import ContextKeys, WordIds, find_pairs


def count_words(shards: Iterable[Tokens], partitions: int, path: Path, rule: WordRule = PLAIN_RULE) -> int:
    """Write the counts of the normalised words, and return the number of tokens."""
    by_form = summed([_form_counts(tokens.forms) for tokens in shards])
    words = list(map(rule.normalize, by_form["word"].to_pylist()))
    by_word = pa.table({"word": pa.array(words, pa.string()), "count": by_form["count"]})
    write_partitions(by_word, hashes_of(words), partitions, path)
    return int(by_form["count"].to_numpy().sum())


def count_contexts(
    shards: Iterable[Trees], word_ids: WordIds, settings: PairSettings, partitions: int, path: Path
) -> Ints:
    """Write the contexts' counts, and return the pairs as (word id, row of the context in that file)."""
    keys = ContextKeys()
    words, context_keys = [], []
    for trees in shards:
        pairs = find_pairs(trees, word_ids, keys, settings)
        words.append(pairs.word_ids)
        context_keys.append(pairs.context_keys)
    sorted_keys, order = sorted_with_order(np.concatenate(context_keys))
    firsts = np.flatnonzero(np.diff(sorted_keys, prepend=-1))
    columns, counts = keys.unpack(sorted_keys[firsts]), np.diff(firsts, append=len(order))
    row_of_context = write_partitions(
        pa.table(columns | {"count": counts}), columns["word_id"], partitions, path
    )
    numbered = np.empty((len(order), 2), np.int32)
    numbered[:, 0] = np.concatenate(words)
    numbered[order, 1] = np.repeat(row_of_context, counts)
    return numbered


def keep_frequent(min_count: int, maps: Sequence[Path], partition: int, path: Path) -> None:
    kept = read_partition(maps, partition).filter(pc.field("count") >= min_count)
    write_table(path, without_dictionaries(kept))


def read_partition(maps: Sequence[Path], partition: int) -> pa.Table:
    """Its counts, summed over all the maps."""
    return summed([read_row_group(counted, partition) for counted in maps])


def read_row_group(path: Path, number: int) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read_row_group(number, use_threads=False)


def merge_partitions(partitions: Sequence[Path], path: Path, settings: WordSettings | None = None) -> int:
    """Write the vocabulary, most frequent first, and return its size."""
    table = pa.concat_tables([read_table(partition) for partition in partitions])
    table = most_frequent_first(table)
    write_table(path, with_settings(table, settings) if settings else table)
    return len(table)


def most_frequent_first(table: pa.Table) -> pa.Table:
    """Ties go by the other columns. All workers wait for this, so each row is sorted as one number."""
    keys = [("count", "descending"), *((name, "ascending") for name in table.column_names if name != "count")]
    ranks, sizes = [], []
    for name, order in keys:
        distinct = table[name].combine_chunks().dictionary_encode()
        ranks.append(
            pc.rank(distinct.dictionary, order).take(distinct.indices).to_numpy().astype(np.int64) - 1
        )
        sizes.append(len(distinct.dictionary))
    if not 0 < math.prod(sizes) < 2**63:
        return table.sort_by(keys)
    return table.take(np.argsort(np.ravel_multi_index(ranks, sizes)))


def hashes_of(words: Sequence[str]) -> Ints:
    """The same in every process, unlike Python's own."""
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.int64, len(words))


def summed(parts: Sequence[pa.Table]) -> pa.Table:
    """Sums the columns whose names end in `count`, by all the others."""
    counts = [name for name in parts[0].column_names if name.endswith("count")]
    keys = [name for name in parts[0].column_names if name not in counts]
    sums = (
        pa.concat_tables(parts)
        .unify_dictionaries()
        .group_by(keys, use_threads=False)
        .aggregate([(name, "sum") for name in counts])
    )
    return sums.rename_columns({f"{name}_sum": name for name in counts})


def write_partitions(table: pa.Table, hashes: Ints, partitions: int, path: Path) -> Ints:
    """Returns where in the file each row went."""
    partition_of_row = (hashes % partitions).astype(np.uint16)
    order = np.argsort(partition_of_row, kind="stable")
    places = np.empty(len(table), np.int32)
    places[order] = np.arange(len(table))
    ordered = table.take(order)
    starts = starts_of(np.bincount(partition_of_row, minlength=partitions))
    options = {"write_statistics": False, "use_dictionary": ["relation"]}
    with published(path) as draft, pq.ParquetWriter(draft, table.schema, **options) as writer:
        for first, end in pairwise(starts.tolist()):
            writer.write_table(ordered[first:end], row_group_size=max(end - first, 1))
    return places


def _form_counts(forms: Strings) -> pa.Table:
    counts = np.bincount(forms.ids, minlength=len(forms.table))
    return pa.table({"word": pa.array(forms.table, pa.string()), "count": counts})
