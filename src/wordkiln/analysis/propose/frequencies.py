"""Counts a corpus's words and terms by lemma, part of speech and form, in one pass."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.analysis.propose.occurrences import AFTER, BEFORE, TERM, Occurrences, ShardReader
from wordkiln.arrays import Flags, Ints
from wordkiln.formats.shards import Strings, Trees
from wordkiln.pipeline.corpus.examples import MOST_FLAWS

_KEYS = ["lemma", "part_of_speech", "form"]
_COUNTS = ["count", "capitalised", "lower_case", "in_prose", "among_unknown", "typical", "repeated"]
# Sentences to quote: the first and last of the best, and of all. Each is a rank above the bits of a place,
# so that the least of two is the one to keep. A place is a sentence's number in the corpus.
_EXAMPLES = ["best_first", "best_last", "first", "last"]
_PLACE_BITS = 56
_LAST_PLACE = (1 << _PLACE_BITS) - 1
NEARBY = 5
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
    # How many follow another use within `NEARBY` sentences.
    repeated: int = 0
    # Each lower-cased form's count.
    forms: dict[str, int] = field(default_factory=dict)
    # Its examples, as in _EXAMPLES. The places of the second kind count back from the end.
    from_start: list[int] = field(default_factory=list)
    from_end: list[int] = field(default_factory=list)

    def examples(self) -> list[int]:
        """The numbers of their sentences, best first."""
        ranked = [(each >> _PLACE_BITS, each & _LAST_PLACE) for each in self.from_start]
        ranked += [(each >> _PLACE_BITS, _LAST_PLACE - (each & _LAST_PLACE)) for each in self.from_end]
        return list(dict.fromkeys(place for _, place in sorted(ranked)))

    @property
    def commonest_form(self) -> str:
        return max(sorted(self.forms), key=self.forms.__getitem__)

    def __add__(self, other: "Usage") -> "Usage":
        counts = {name: getattr(self, name) + getattr(other, name) for name in _COUNTS}
        forms = Counter(self.forms) + Counter(other.forms)
        from_start, from_end = self.from_start + other.from_start, self.from_end + other.from_end
        return replace(self, **counts, forms=forms, from_start=from_start, from_end=from_end)


def count_shard(trees: Trees, known: Collection[str], phrases: pa.Table) -> pa.Table:
    """A row for each lemma, part of speech and form. It has no column if the trees lack lemmas or tags."""
    if not _is_annotated(trees):
        return pa.table({})
    reader = ShardReader(trees, known)
    found = (reader.words(), *reader.neighbours(), reader.terms(phrases))
    return pa.concat_tables(_counted(each, reader.flaws) for each in found)


def merge_counts(shards: Iterable[tuple[int, pa.Table]]) -> pa.Table | None:
    """From the number of each shard's first sentence, and its counts. None if none has lemmas and tags."""
    merged: list[pa.Table] = []
    waiting: list[pa.Table] = []
    for first_sentence, table in shards:
        if table.num_columns:
            waiting.append(_renumbered(table, first_sentence))
        if sum(map(len, waiting)) > max(_ROWS_PER_MERGE, sum(map(len, merged))):
            merged, waiting = [_pruned(_summed(merged + waiting))], []
    return _summed(merged + waiting) if merged or waiting else None


def usages_in(table: pa.Table, min_count: int) -> list[Usage]:
    """Those of the single words, in any part of speech, and of the terms, whose lemma is that frequent."""
    totals = table.group_by("lemma", use_threads=False).aggregate([("count", "sum")])
    frequent = totals.filter(pc.field("count_sum") >= min_count)["lemma"].combine_chunks()
    # Most neighbours occur once, and only a word's commonest one matters.
    is_stray = pc.field("part_of_speech").isin([BEFORE, AFTER]) & (pc.field("count") == 1)
    rows = table.filter(pc.field("lemma").isin(frequent) & ~is_stray)
    steps = [(name, "sum") for name in _COUNTS] + [(name, "list") for name in ("form", "count", *_EXAMPLES)]
    grouped = rows.group_by(["lemma", "part_of_speech"], use_threads=False).aggregate(steps)
    return [
        Usage(
            lemma=row["lemma"],
            part_of_speech=row["part_of_speech"],
            **{name: row[f"{name}_sum"] for name in _COUNTS},
            forms=dict(zip(row["form_list"], row["count_list"], strict=True)),
            from_start=row["best_first_list"] + row["first_list"],
            from_end=row["best_last_list"] + row["last_list"],
        )
        for row in grouped.to_pylist()
    ]


def count_words(table: pa.Table) -> int:
    words = table.filter(~pc.field("part_of_speech").isin([BEFORE, AFTER, TERM]))
    return int(pc.sum(words["count"]).as_py() or 0)


def _is_annotated(trees: Trees) -> bool:
    columns = (trees.annotations.get(name) for name in ("lemma", "upos"))
    return all(column is not None and not column.is_one_of("_", "").all() for column in columns)


def _counted(found: Occurrences, flaws: Ints) -> pa.Table:
    places = found.sentences.astype(np.int64)
    is_poor = found.signs["capitalised"] | ~found.signs["in_prose"]
    ranks = (flaws[places] + is_poor * MOST_FLAWS) << _PLACE_BITS
    last_rank = (2 * MOST_FLAWS + 1) << _PLACE_BITS
    lemmas = _joined(found.lemmas)
    columns = {
        "lemma": lemmas,
        "part_of_speech": _joined([found.part_of_speech]),
        "form": _joined(found.forms),
        "count": np.ones(len(places), np.int64),
        **{name: flags.astype(np.int64) for name, flags in found.signs.items()},
        "repeated": _is_repeated(lemmas, places).astype(np.int64),
        "best_first": ranks | places,
        "best_last": ranks | (_LAST_PLACE - places),
        "first": last_rank | places,
        "last": last_rank | (_LAST_PLACE - places),
    }
    return _summed([pa.table(columns)])


def _is_repeated(lemmas: pa.Array, sentences: Ints) -> Flags:
    ids = lemmas.dictionary_encode().indices.to_numpy()
    order = np.lexsort((sentences, ids))
    flags = np.zeros(len(ids), np.bool_)
    flags[order[1:]] = (np.diff(ids[order]) == 0) & (np.diff(sentences[order]) <= NEARBY)
    return flags


def _renumbered(table: pa.Table, first_sentence: int) -> pa.Table:
    """With its examples' numbers in the corpus, for those in their shard."""
    for name in _EXAMPLES:
        # The places of the last ones count back from the end.
        step = -first_sentence if name.endswith("last") else first_sentence
        table = table.set_column(table.column_names.index(name), name, pc.add(table[name], step))
    return table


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
