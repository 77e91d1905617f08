"""Counts the lemmas that the parser gave each word of the vocabulary, or the forms of each lemma."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.shards import Strings, Tokens, read_table
from wordkiln.normalization import WordRule

from .ids import WordIds


def count_lemmas(parses: Path, word_ids: WordIds) -> pa.Table:
    """Of one shard, by word and lemma as written. A parser that gives no lemmas gives no rows."""
    # Parquet passes over the name of a column that the file lacks.
    table = read_table(parses, ["form", "lemma"])
    words = word_ids(Strings.from_arrow(table["form"]))
    if "lemma" in table.column_names:
        lemmas = Strings.from_arrow(table["lemma"])
    else:
        lemmas = Strings(["_"], np.zeros(len(words), np.int32))
    return _count_pairs(words, lemmas, (words >= 0) & ~lemmas.is_one_of("_"), "lemma")


def count_forms(forms: Tokens, lemmas: Tokens, word_ids: WordIds) -> pa.Table:
    """By word and form as written, for a vocabulary of lemmas."""
    words = word_ids(lemmas.forms)
    return _count_pairs(words, forms.forms, words >= 0, "form")


def normalized(counts: pa.Table, rule: WordRule, column: str = "lemma") -> pa.Table:
    """With that column spelt as the vocabulary spells words."""
    names = pa.array(list(map(rule.normalize, counts[column].to_pylist())), pa.string())
    return counts.set_column(counts.column_names.index(column), column, names)


def _count_pairs(words: Ints, others: Strings, is_counted: Flags, column: str) -> pa.Table:
    keys = words[is_counted].astype(np.int64) << 32 | others.ids[is_counted]
    keys, counts = np.unique(keys, return_counts=True)
    names = pa.array(others.table, pa.string()).take(keys.astype(np.int32))
    return pa.table({"word_id": (keys >> 32).astype(np.int32), column: names, "count": counts})
