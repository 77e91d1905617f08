"""Counts the lemmas that the parser gave each word of the vocabulary."""

import numpy as np
import pyarrow as pa

from wordkiln.formats.shards import Strings, Trees
from wordkiln.normalization import WordRule

from .ids import WordIds


def count_lemmas(trees: Trees, word_ids: WordIds) -> pa.Table:
    """By word and lemma as written. A parser that gives no lemmas gives no rows."""
    lemmas = trees.annotations.get("lemma") or Strings(["_"], np.zeros(len(trees.tokens), np.int32))
    words = word_ids(trees.tokens.forms)
    is_counted = (words >= 0) & ~lemmas.is_one_of("_")
    keys = words[is_counted].astype(np.int64) << 32 | lemmas.ids[is_counted]
    keys, counts = np.unique(keys, return_counts=True)
    names = pa.array(lemmas.table, pa.string()).take(keys.astype(np.int32))
    return pa.table({"word_id": (keys >> 32).astype(np.int32), "lemma": names, "count": counts})


def normalized(counts: pa.Table, rule: WordRule) -> pa.Table:
    """With lemmas spelt as the vocabulary spells words."""
    lemmas = pa.array(list(map(rule.normalize, counts["lemma"].to_pylist())), pa.string())
    return counts.set_column(counts.column_names.index("lemma"), "lemma", lemmas)
