"""A query's hits in their sentences, each cited by its document and fields."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rich.cells import cell_len

from wordkiln.analysis.search.counts import counted
from wordkiln.analysis.search.suggestions import respellings
from wordkiln.arrays import Doubles, Ints
from wordkiln.errors import QueryError, printable
from wordkiln.formats.result_tables import Table
from wordkiln.formats.results import Results, aligned, shortened
from wordkiln.pipeline.corpus.index.lexicon import folded
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.index.spelling import spelt
from wordkiln.pipeline.corpus.query.query import Query, extents
from wordkiln.pipeline.corpus.reader import Corpus

MOST_LINES = 1_000_000
_COLUMNS = ["left", "match", "right", "document", "sentence"]
_SORTED_TOKENS, _LINES_AT_ONCE = 3, 20_000
# On a screen, a line is cited by its document and a few fields of short values.
_SHOWN_FIELDS, _LONGEST_FIELD, _LONGEST_DOCUMENT, _LONGEST_MATCH, _LEAST_CONTEXT = 2, 12, 24, 40, 24


class _Hits(NamedTuple):
    """Their tokens are numbered through the corpus."""

    starts: Ints
    ends: Ints
    documents: Ints
    # A sample has the hits of the lowest lots.
    lots: Doubles

    def take(self, rows: Ints | slice) -> "_Hits":
        return _Hits(self.starts[rows], self.ends[rows], self.documents[rows], self.lots[rows])


class Concordance(Results):
    """Its rows have `left`, `match`, `right`, `document`, `sentence` and the document's fields.

    Attributes:
        total: The number of hits, which is more than that of the rows if the table is cut.
        suggestions: For a word or phrase that has no hits, close spellings that the corpus has.
    """

    def __init__(self, query: Query, hits: _Hits, total: int, summary: str, notes: Sequence[str]) -> None:
        index = query.index
        self._index, self._hits, self.total = index, hits, total
        self.suggestions = [] if total else respellings(index, query.text)
        if self.suggestions:
            notes = [*notes, f"Close spellings: {', '.join(self.suggestions)}."]
        columns = _COLUMNS + index.documents.field_headings(_COLUMNS)
        super().__init__(summary, columns, self._lines(hits), notes)

    def __len__(self) -> int:
        return len(self._hits.starts)

    def shown(self, most: int | None = None) -> Table:
        rows = list(self._lines(self._hits.take(slice(most))))
        fields = range(len(_COLUMNS), len(self.columns))
        short = [at for at in fields if all(len(str(row[at])) <= _LONGEST_FIELD for row in rows)]
        kept = [0, 1, 2, 3, *short[:_SHOWN_FIELDS]]
        cells = [["" if row[at] is None else str(row[at]) for at in kept] for row in rows]
        return Table([self.columns[at] for at in kept], [list(row) for row in cells])

    def text(self, width: int, most: int | None = None) -> str:
        rows = [[printable(str(cell)) for cell in row] for row in self.shown(most).rows]
        lines = [
            [shortened(row[1], _LONGEST_MATCH), shortened(row[3], _LONGEST_DOCUMENT), *row[4:]]
            for row in rows
        ]
        taken = sum(max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True))
        room = max((width - taken) // 2 - 2, _LEAST_CONTEXT)
        for line, (left, _, right, *_) in zip(lines, rows, strict=True):
            line[:1] = [shortened(left[::-1], room)[::-1], line[0], shortened(right, room)]
        return aligned(lines, [True] + [False] * (3 + _SHOWN_FIELDS))

    def _lines(self, hits: _Hits) -> Iterator[list[Any]]:
        for first in range(0, len(hits.starts), _LINES_AT_ONCE):
            some = hits.take(slice(first, first + _LINES_AT_ONCE))
            cells = np.empty((len(some.starts), 4), object)
            for segment, rows in self._index.by_segment(some.starts):
                starts, ends = some.starts[rows] - segment.first_token, some.ends[rows] - segment.first_token
                sentences = segment.sentences_of(starts)
                bounds = [
                    segment.sentence_starts[sentences],
                    starts,
                    ends,
                    segment.sentence_starts[sentences + 1],
                ]
                for column in range(3):
                    cells[rows, column] = spelt(segment, bounds[column], bounds[column + 1]).to_pylist()
                cells[rows, 3] = (segment.first_sentence + sentences).tolist()
            citations = {each: self._index.documents.cite(each) for each in set(some.documents.tolist())}
            for (*texts, sentence), document in zip(cells.tolist(), some.documents.tolist(), strict=True):
                name, fields = citations[document]
                yield [*texts, name, sentence, *fields.values()]


def concordance(
    corpus: Corpus, query: Query, limit: int | None, sort: str | None, sample: int | None, seed: int
) -> Concordance:
    """In the order of the text, unless a context or a field is named to `sort` by."""
    if max(limit or 0, sample or 0) > MOST_LINES:
        raise QueryError(f"A concordance has at most {MOST_LINES:,} lines. For all hits, give --count-by.")
    field = corpus.field(sort) if sort and sort not in _COLUMNS[:3] else None
    most = sample or (MOST_LINES if sort else limit or MOST_LINES)
    hits, total, documents = _gathered(
        query, most, seed if sample else None, needs_all=bool(sort and not sample)
    )
    if field:
        hits = hits.take(np.argsort(field.of_document[hits.documents], kind="stable"))
    elif sort:
        hits = hits.take(_order_by_context(query.index, hits, sort))
    drawn, hits = len(hits.starts), hits.take(slice(limit))
    rate = total / max(int(query.index.document_sizes.sum()), 1) * 1e6
    summary = f"{counted(total, 'hit')} in {counted(documents, 'document')}, {rate:,.1f} per million tokens"
    notes = []
    if sample and drawn < total:
        notes.append(f"This is a sample of {drawn:,} of the {total:,} hits, with seed {seed}.")
    if len(hits.starts) < (drawn if sample else total):
        notes.append(f"These are the first {len(hits.starts):,}. Give --limit or --sample for others.")
    return Concordance(query, hits, total, summary, notes)


def _gathered(query: Query, most: int, seed: int | None, needs_all: bool) -> tuple[_Hits, int, int]:
    """The first hits or, with a seed, a sample, and the numbers of all hits and of their documents."""
    nothing = np.zeros(0, np.int64)
    hits, total = _Hits(nothing, nothing, nothing, np.zeros(0)), 0
    has_hit = np.zeros(len(query.index.documents), np.bool_)
    for segment, matches, documents in query.hits():
        total += len(matches)
        has_hit[documents] = True
        if needs_all and total > most:
            raise QueryError(
                f"The query has over {most:,} hits, which is too many to sort. Give --sample too."
            )
        if seed is None and len(hits.starts) >= most:
            continue
        starts, ends = (each.astype(np.int64) + segment.first_token for each in extents(matches))
        order = np.argsort(starts << 16 | (ends - starts), kind="stable")
        lots = (
            np.zeros(len(order))
            if seed is None
            else np.random.default_rng([seed, segment.number]).random(len(order))
        )
        new = _Hits(starts[order], ends[order], documents[order], lots)
        columns: list[Any] = list(map(np.concatenate, zip(hits, new, strict=True)))
        hits = _Hits(*columns)
        if len(hits.starts) > most:
            hits = hits.take(
                slice(most) if seed is None else np.sort(np.argpartition(hits.lots, most)[:most])
            )
    return hits, total, int(has_hit.sum())


def _order_by_context(index: Index, hits: _Hits, part: str) -> Ints:
    """By the first few words of the match or of what follows it, or by those before it, the nearest first."""
    ids = np.zeros((_SORTED_TOKENS, len(hits.starts)), np.int64)
    is_absent = np.zeros(ids.shape, np.bool_)
    steps = np.arange(_SORTED_TOKENS)[:, None]
    for segment, rows in index.by_segment(hits.starts):
        starts, ends = hits.starts[rows] - segment.first_token, hits.ends[rows] - segment.first_token
        sentences = segment.sentences_of(starts)
        opening, closing = segment.sentence_starts[sentences], segment.sentence_starts[sentences + 1]
        tokens = {"left": starts - 1 - steps, "match": starts + steps, "right": ends + steps}[part]
        is_absent[:, rows] = (tokens < opening) | (tokens >= (ends if part == "match" else closing))
        ids[:, rows] = segment.values("word", tokens.clip(opening, closing - 1))
    # Apart from its accent, a letter sorts beside its plain form.
    words = [pc.utf8_normalize(folded(index.lexicons["word"].strings.take(row)), "NFD") for row in ids]
    keys = pa.table({str(at): pc.if_else(is_absent[at], "", column) for at, column in enumerate(words)})
    return np.asarray(pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]))
