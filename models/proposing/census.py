"""Counts a corpus's words and possible terms by lemma, part of speech and form, in one pass."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.formats.shards import Strings, Trees

from .languages import Language
from .occurrences import AFTER, BEFORE, TERM, WORST_EXAMPLE, Occurrences, ShardReader

_KEYS = ["lemma", "part_of_speech", "form"]
_COUNTS = ["count", "capitalised", "lower_case", "in_prose", "among_unknown", "typical"]
# Sentences to quote: the first and last of the best, and of all. Each is a rank above the bits of a place,
# so that the least of two is the one to keep. A place is a shard's number above the bits of a sentence's.
_EXAMPLES = ["best_first", "best_last", "first", "last"]
_SENTENCE_BITS, _PLACE_BITS = 24, 56
_LAST_PLACE = (1 << _PLACE_BITS) - 1
_ROWS_PER_MERGE = 1_000_000
# Past this many rows the rarest go, which bounds memory. A count can then be a little low.
_MOST_ROWS = 5_000_000


@dataclass
class Usage:
    """How a corpus uses one lemma as one part of speech."""

    lemma: str
    part_of_speech: str
    count: int = 0
    # How many of those have a capital that their place does not explain, and how many have none.
    capitalised: int = 0
    lower_case: int = 0
    # How many stand whole and unquoted beside a word of the language, and how many beside an unknown word.
    in_prose: int = 0
    among_unknown: int = 0
    # How many have the syntax of their part of speech or, for a term, are a whole phrase.
    typical: int = 0
    # Each lower-cased form's count.
    forms: dict[str, int] = field(default_factory=dict)
    # Each example's rank, and the numbers of its shard and its sentence.
    examples: list[tuple[int, int, int]] = field(default_factory=list)

    @property
    def commonest_form(self) -> str:
        return max(sorted(self.forms), key=self.forms.__getitem__)

    def __add__(self, other: "Usage") -> "Usage":
        counts = {name: getattr(self, name) + getattr(other, name) for name in _COUNTS}
        forms = Counter(self.forms) + Counter(other.forms)
        return replace(self, **counts, forms=forms, examples=self.examples + other.examples)


def take_census(shards: Iterable[Trees], language: Language, known: Collection[str]) -> pa.Table | None:
    """A row for each lemma, part of speech and form. None if no shard has lemmas and tags."""
    merged: list[pa.Table] = []
    waiting: list[pa.Table] = []
    for number, trees in enumerate(shards):
        if not _is_annotated(trees):
            continue
        reader = ShardReader(trees, language, known)
        waiting += [
            _counted(found, number) for found in (reader.words(), *reader.neighbours(), *reader.terms())
        ]
        if sum(map(len, waiting)) > max(_ROWS_PER_MERGE, sum(map(len, merged))):
            merged, waiting = [_pruned(_summed(merged + waiting))], []
    if not merged + waiting:
        return None
    return _summed(merged + waiting)


def usages_in(census: pa.Table, min_count: int) -> list[Usage]:
    """Those of the single words, in any part of speech, and of the terms, whose lemma is that frequent."""
    totals = census.group_by("lemma", use_threads=False).aggregate([("count", "sum")])
    frequent = totals.filter(pc.field("count_sum") >= min_count)["lemma"].combine_chunks()
    usages: dict[tuple[str, str], Usage] = {}
    for row in census.filter(pc.is_in(census["lemma"], frequent)).to_pylist():
        key = row["lemma"], row["part_of_speech"]
        usage = usages.get(key) or usages.setdefault(key, Usage(*key))
        for name in _COUNTS:
            setattr(usage, name, getattr(usage, name) + row[name])
        usage.forms[row["form"]] = row["count"]
        for name in _EXAMPLES:
            rank, place = divmod(row[name], _LAST_PLACE + 1)
            place = _LAST_PLACE - place if name.endswith("last") else place
            usage.examples.append((rank, *divmod(place, 1 << _SENTENCE_BITS)))
    return list(usages.values())


def count_words(census: pa.Table) -> int:
    words = census.filter(~pc.field("part_of_speech").isin([BEFORE, AFTER, TERM]))
    return int(pc.sum(words["count"]).as_py() or 0)


def _is_annotated(trees: Trees) -> bool:
    columns = (trees.annotations.get(name) for name in ("lemma", "upos"))
    return all(column is not None and not column.is_one_of("_", "").all() for column in columns)


def _counted(found: Occurrences, shard: int) -> pa.Table:
    places = shard << _SENTENCE_BITS | found.sentences.astype(np.int64)
    is_poor = found.signs["capitalised"] | ~found.signs["in_prose"]
    ranks = (found.flaws + is_poor * WORST_EXAMPLE) << _PLACE_BITS
    last_rank = (2 * WORST_EXAMPLE + 1) << _PLACE_BITS
    columns = {
        "lemma": _joined(found.lemmas),
        "part_of_speech": _joined([found.part_of_speech]),
        "form": _joined(found.forms),
        "count": np.ones(len(places), np.int64),
        **{name: flags.astype(np.int64) for name, flags in found.signs.items()},
        "best_first": ranks | places,
        "best_last": ranks | (_LAST_PLACE - places),
        "first": last_rank | places,
        "last": last_rank | (_LAST_PLACE - places),
    }
    return _summed([pa.table(columns)])


def _joined(words: list[Strings]) -> pa.Array:
    columns = [pa.array(each.table, pa.string()).take(each.ids) for each in words]
    return columns[0] if len(columns) == 1 else pc.binary_join_element_wise(*columns, " ")


def _summed(tables: list[pa.Table]) -> pa.Table:
    steps = [(name, "sum") for name in _COUNTS] + [(name, "min") for name in _EXAMPLES]
    table = pa.concat_tables(tables).group_by(_KEYS, use_threads=False).aggregate(steps)
    return table.rename_columns({f"{name}_{step}": name for name, step in steps})


def _pruned(table: pa.Table) -> pa.Table:
    if len(table) <= _MOST_ROWS:
        return table
    return table.take(pc.top_k_unstable(table["count"], _MOST_ROWS // 2))
