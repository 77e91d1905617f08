"""Counts the lemmas that the parser gave each word of the vocabulary, or the forms of each lemma."""

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Ints
from wordkiln.formats.shards import Strings
from wordkiln.normalization import WordRule


def count_pairs(words: Ints, others: Strings, column: str) -> pa.Table:
    """How often each word of the vocabulary has each of the `others`: its lemmas, or a lemma's forms."""
    is_counted = words >= 0
    keys = words[is_counted].astype(np.int64) << 32 | others.ids[is_counted]
    keys, counts = np.unique(keys, return_counts=True)
    names = pa.array(others.table, pa.string()).take(keys.astype(np.int32))
    return pa.table({"word_id": (keys >> 32).astype(np.int32), column: names, "count": counts})


def normalized(counts: pa.Table, rule: WordRule, column: str) -> pa.Table:
    """With that column spelt as the vocabulary spells words."""
    names = pa.array(list(map(rule.normalize, counts[column].to_pylist())), pa.string())
    return counts.set_column(counts.column_names.index(column), column, names)
