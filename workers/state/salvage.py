"""Judges by their content whether trees that the ledger has no record of can be kept."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordkiln.formats import shard_files
from wordkiln.formats.shards import Trees


def salvaged_trees(path: Path, sentences: list[str], columns: Sequence[str]) -> Trees | None:
    """The file's trees, if it is readable, has these annotations, and each tree spells its sentence."""
    try:
        trees = shard_files.read_trees(path, columns)
    except (pa.ArrowException, OSError, KeyError, ValueError):
        return None
    lengths = trees.tokens.lengths
    if len(lengths) > len(sentences) or set(columns) - set(trees.annotations):
        return None
    if (trees.heads < 0).any() or (trees.heads > np.repeat(lengths, lengths)).any():
        return None
    words = _surface(trees)
    for sentence, (first, end) in zip(sentences, trees.tokens.spans(), strict=False):
        # A quarantined sentence has no tree.
        if end > first and "".join("".join(words[first:end]).split()) != "".join(sentence.split()):
            return None
    return trees


def _surface(trees: Trees) -> list[str]:
    """The forms, with a multi-word token's own spelling in place of its words'."""
    words = trees.tokens.forms.to_list()
    if "multiword" in trees.annotations:
        for at, row in enumerate(trees.annotations["multiword"].to_list()):
            if row:
                ids, spelling = row.split("\t")[:2]
                first, last = map(int, ids.split("-"))
                words[at : at + last - first + 1] = [spelling] + [""] * (last - first)
    return words
