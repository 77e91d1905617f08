"""Tabulates a query's hits by their tokens' attributes, and by their documents' fields."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkiln.analysis.search.tally import Tally
from wordkiln.arrays import Ints
from wordkiln.errors import QueryError
from wordkiln.formats.results import Results
from wordkiln.formats.shards import Strings
from wordkiln.pipeline.corpus.documents import distinct_rows
from wordkiln.pipeline.corpus.index.segment import Segment
from wordkiln.pipeline.corpus.index.spelling import spelt
from wordkiln.pipeline.corpus.query.matching import END, START, UNBOUND, Matches
from wordkiln.pipeline.corpus.query.query import Query
from wordkiln.pipeline.corpus.reader import Corpus

MILLION = 1_000_000


class _Column(NamedTuple):
    # From a segment's hits and their documents to a number for each, which is 0 where there is no value.
    numbers: Callable[[Segment, Matches, Ints], Ints]
    value: Callable[[int], Any]
    # For a field, each document's number.
    of_document: Ints | None = None


def count_hits(query: Query) -> int:
    return sum(len(matches) for _, matches, _ in query.hits())


def count_by(corpus: Corpus, query: Query, names: Sequence[str], limit: int | None) -> Results:
    """By fields alone, the rows are in the fields' order. Otherwise the most frequent come first."""
    columns = [_column(corpus, query, name) for name in names]
    tally, sizes = Tally(query.index, len(columns)), query.index.document_sizes
    for hits in query.hits():
        tally.add(hits[0], [column.numbers(*hits) for column in columns], hits[2])
    keys, counts, documents = tally.totals()

    # A rate is per million tokens of the documents that have the row's fields.
    fields = [at for at, column in enumerate(columns) if column.of_document is not None]
    tokens = _tokens_by_values([each.of_document for each in columns if each.of_document is not None], sizes)
    if len(fields) == len(columns):
        # That a period has no hit is a finding too.
        found = set(map(tuple, keys.tolist()))
        empty = np.array([key for key, size in tokens.items() if size and key not in found], np.int64)
        keys = np.concatenate([keys, empty.reshape(-1, len(columns))])
        counts, documents = (np.pad(each, (0, len(empty))) for each in (counts, documents))
    is_ordered = len(fields) == len(columns) and "document" not in names
    order = np.lexsort([*keys.T[::-1], *([] if is_ordered else [-counts])])

    def row(at: int) -> list[Any]:
        key = keys[at].tolist()
        size = tokens[tuple(key[each] for each in fields)]
        values = [
            column.value(number - 1) if number else None for column, number in zip(columns, key, strict=True)
        ]
        return [*values, int(counts[at]), round(float(counts[at] / size * MILLION), 2), int(documents[at])]

    shown = order[:limit].tolist()
    notes = [f"These are the first {len(shown):,} of {len(order):,} rows. --limit gives more."] * (
        len(shown) < len(order)
    )
    own = ["count", "per_million", "documents"]
    headings = [f"field_{name}" if name in own else name for name in names]
    return Results(
        f"{counted(int(counts.sum()), 'hit')} for {query.cql}", headings + own, map(row, shown), notes
    )


def _tokens_by_values(fields: list[Ints], sizes: Ints) -> dict[tuple[int, ...], float]:
    """The tokens of the documents that have each combination of the fields' values."""
    if not fields:
        return {(): float(sizes.sum())}
    firsts, parts = distinct_rows(fields)
    keys = zip(*(field[firsts].tolist() for field in fields), strict=True)
    return dict(zip(keys, np.bincount(parts, sizes).tolist(), strict=True))


def commonest(corpus: Corpus, query: Query, name: str) -> dict[str, int]:
    return {row[name]: row["count"] for row in count_by(corpus, query, [name], None)}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _column(corpus: Corpus, query: Query, name: str) -> _Column:
    attributes = [*query.index.lexicons, *["deprel"] * query.index.has_trees]
    label, _, attribute = name.partition(".")
    if label in query.labels:
        attribute = attribute or ("lemma" if query.index.has_trees else "word")
        if attribute in attributes:
            return _attribute_column(query, attribute, lambda hits: (hits[label], hits[label] + 1))
    elif name in attributes:
        return _attribute_column(query, name, lambda hits: (hits[START], hits[END]))
    elif (
        name == "document"
        or name.partition(":")[0] in corpus.documents.fields
        or name in corpus.documents.fields
    ):
        field = corpus.field(name)
        numbers = field.of_document.astype(np.int64) + 1
        values = [
            each if isinstance(each, float) else label
            for each, label in zip(field.values, field.labels, strict=True)
        ]
        return _Column(lambda segment, hits, documents: numbers[documents], values.__getitem__, numbers)
    choices = [
        *(f"{each}.ATTRIBUTE" for each in query.labels),
        *attributes,
        "document",
        *corpus.documents.fields,
    ]
    hint = "" if query.labels else ' To count one token, label it, as in v:[upos="VERB"], and give v.lemma.'
    raise QueryError(f"--count-by {name}: choose from {', '.join(choices)}.{hint}")


def _attribute_column(query: Query, attribute: str, spans: Callable[[Matches], tuple[Ints, Ints]]) -> _Column:
    """A single token goes by its id in the lexicon. Any other value is numbered after those, as it comes."""
    lexicon = query.index.lexicons.get(attribute)
    known = len(lexicon) if lexicon else 0
    others: dict[str, int] = {}
    texts: list[str] = []

    def number(text: str) -> int:
        if text not in others:
            others[text] = known + len(texts)
            texts.append(text)
        return others[text]

    def numbers(segment: Segment, hits: Matches, documents: Ints) -> Ints:
        starts, ends = spans(hits)
        found = segment.values(attribute, starts.clip(0)).astype(np.int64)
        is_spelt = (starts != UNBOUND) & ((ends - starts > 1) | (lexicon is None))
        if is_spelt.any():
            spellings = Strings.from_arrow(spelt(segment, starts[is_spelt], ends[is_spelt], attribute))
            found[is_spelt] = np.array(list(map(number, spellings.table)), np.int64)[spellings.ids]
        return np.where(starts == UNBOUND, 0, found + 1)

    return _Column(numbers, lambda at: lexicon[at] if lexicon and at < known else texts[at - known])
