"""Vocabularies on disk, and the id arrays that refer to them. A row's number is its id."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints
from wordkiln.compute.threads import in_order
from wordkiln.formats.array_files import read_table
from wordkiln.formats.run_folder import CountsFolder
from wordkiln.normalization import FIRST_RULES, PLAIN_RULE, WordRule, WordSettings

# In a file of token ids, this follows each sentence. Words under the minimum count are left out.
SENTENCE_END = -1
SHARDS_PER_ID_FILE = 8
_SETTINGS_KEY = b"wordkiln"


@dataclass(frozen=True)
class Vocabulary:
    names: list[str]
    counts: Ints
    # What made these words of tokens, where they are a run's.
    rule: WordRule = PLAIN_RULE

    @classmethod
    def read(cls, path: Path) -> Self:
        table = read_table(path)
        return cls(table["word"].to_pylist(), table["count"].to_numpy(), _rule_of(table))


def with_settings(words: pa.Table, settings: WordSettings) -> pa.Table:
    """Note how the words were made, so that models go stale even where another rule gives the same counts.

    A stored run's counts must come out with the same bytes again, so its settings are noted as they were.
    """
    noted = asdict(WordSettings.of(asdict(settings)))
    if noted == asdict(WordSettings(lang=settings.lang, lemmas=settings.lemmas)):
        return words
    if settings.rules == FIRST_RULES:
        del noted["rules"]
    return words.replace_schema_metadata({_SETTINGS_KEY: json.dumps(noted)})


def read_pair_vocabularies(folder: CountsFolder) -> tuple[Vocabulary, Vocabulary]:
    """The words and contexts of a run's pairs, each with the number of pairs that hold it."""
    known = read_table(folder.words)
    words = known["word"]
    table = read_table(folder.contexts)
    contexts = pc.binary_join_element_wise(table["relation"], words.take(table["word_id"]), "_")
    word_counts, context_counts = np.zeros(len(words), np.int64), table["count"].to_numpy()
    for counts in in_order(lambda path: np.bincount(np.load(path)[:, 0]), folder.id_files(), pa.cpu_count()):
        word_counts[: len(counts)] += counts
    return (
        Vocabulary(words.to_pylist(), word_counts, _rule_of(known)),
        Vocabulary(contexts.to_pylist(), context_counts),
    )


def _rule_of(words: pa.Table) -> WordRule:
    noted = (words.schema.metadata or {}).get(_SETTINGS_KEY)
    return WordSettings.of(json.loads(noted)).rule if noted else PLAIN_RULE
