"""A word's sketch, and the counts and the table that a contrast shares with it."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.search.counts import counted
from wordkiln.analysis.sketch.collocates import COLLOCATE_BITS, WINDOW, Collocates
from wordkiln.analysis.sketch.nodes import Node
from wordkiln.arrays import Doubles, Flags, Ints
from wordkiln.formats.result_tables import Table
from wordkiln.formats.results import Results, aligned, shown_cell
from wordkiln.normalization import is_punctuation
from wordkiln.pipeline.corpus.documents import distinct_rows
from wordkiln.pipeline.corpus.examples import quotation
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.grammar.names import plain_name

COLUMNS = ["relation", "collocate", "count", "score", "documents", "example", "document", "query"]
# A screen leaves out the relations past these, which are mostly rare prepositions.
_SHOWN_RELATIONS = 12
_BESIDE_EXAMPLE, _LEAST_EXAMPLE = 34, 40
# For a word with this many uses, a collocate that occurs once is more often a parser's error than news.
MANY_USES = 200


class Side(NamedTuple):
    """One of the things that a contrast sets side by side: a word in some of the documents."""

    name: str
    collocates: Collocates
    # None for all that are selected.
    is_member: Flags | None = None


class Sketch(Results):
    """Rows of `relation`, `collocate`, `count`, `score`, `documents`, `example`, `document` and `query`.

    A contrast's also have the side that a collocate `favours`, that side's `log_ratio` from `low` to `high`,
    `p_value`, `q_value`, whether it is `significant`, and each side's count and score.
    """

    # The word or term that was sketched, or the two that are contrasted.
    nodes: Sequence[Node] = ()
    # For each row, how its example spells the collocate.
    forms: Sequence[str] = ()

    def shown(self, most: int | None = None) -> Table:
        names = [
            name
            for name in self.columns
            if name not in ("document", "query") and not name.startswith("query_")
        ]
        if "favours" in names:
            hidden = ("count", "score", "documents", "example", "q_value")
            names = [name for name in names if name not in hidden and not name.startswith("score_")]
        return Table(names, [[row[name] for name in names] for row in self[:most]])

    def text(self, width: int, most: int | None = None) -> str:
        """Under a heading for each relation."""
        header, rows, *_ = self.shown(most)
        relations = list(dict.fromkeys(row[0] for row in rows))
        cells = [
            [f"  {row[1]}", *map(shown_cell, row[2:])]
            for row in rows
            if row[0] in relations[:_SHOWN_RELATIONS]
        ]
        if "example" in header:
            room = max(
                width - max((len(row[0]) for row in cells), default=0) - _BESIDE_EXAMPLE, _LEAST_EXAMPLE
            )
            for row, form in zip(cells, self.forms, strict=False):
                row[-1] = quotation(row[-1], [form], room)
        lines: list[list[str]] = []
        for at, row in enumerate(cells):
            if at == 0 or rows[at][0] != rows[at - 1][0]:
                lines += [[""] * len(row), [str(rows[at][0]).upper(), *header[2:]]]
            lines.append(row)
        text = aligned(lines[1:], [name not in ("collocate", "example", "favours") for name in header[1:]])
        if more := relations[_SHOWN_RELATIONS:]:
            text += (
                f"\n\n--out and --json also have {counted(len(more), 'rarer relation')}, such as “{more[0]}”."
            )
        return text


class Counts(NamedTuple):
    # Ascending, so that a relation's collocates lie together.
    keys: Ints
    # With a row for each side.
    counts: Ints
    scores: Doubles


def sketch(index: Index, node: Node, limit: int, min_count: int | None) -> Sketch:
    """The `limit` collocates of the highest logDice in each relation."""
    side = Side(node.name, Collocates(index, node))
    keys, [counts], [scores] = found = count_sides(index, [side])
    least = min_count or _least_count(side)
    chosen = rows_to_show(found, side.collocates, [np.where(counts < least, -np.inf, scores)], limit)
    evidence = side.collocates.evidence(keys[chosen])
    rows = [
        [
            *names_of(index, side, key),
            int(counts[at]),
            rounded(scores[at]),
            *evidence[key][:3],
            side.collocates.query(key),
        ]
        for at, key in zip(chosen, keys[chosen].tolist(), strict=True)
    ]
    notes = [*node.notes, *cut_note(len(rows), found, limit, least)]
    if not index.has_trees:
        notes.append(f"These are the words within {WINDOW} tokens. For grammar, run with --until parse.")
    found_sketch = Sketch(heading(side), COLUMNS, rows, notes)
    found_sketch.nodes = [node]
    found_sketch.forms = [evidence[key].form for key in keys[chosen].tolist()]
    return found_sketch


def count_sides(index: Index, sides: Sequence[Side]) -> Counts:
    """Scores are logDice (Rychlý 2008), of the word's uses in the relation and the collocate's in all."""
    # Documents that are on the same sides are counted together, so that a word's uses are read once.
    everyone = np.ones(len(index.documents), np.bool_)
    memberships = np.array([everyone if side.is_member is None else side.is_member for side in sides])
    firsts, part_of_document = distinct_rows(list(memberships.astype(np.int8)))
    rows = {word: word.counts(part_of_document) for word in dict.fromkeys(side.collocates for side in sides)}
    keys = np.unique(np.concatenate([own[:, 0] for own in rows.values()]))
    relations, collocates = np.divmod(keys, 1 << COLLOCATE_BITS)
    counts, scores = np.zeros((len(sides), len(keys)), np.int64), np.zeros((len(sides), len(keys)))
    for at, side in enumerate(sides):
        own = rows[side.collocates]
        own = own[memberships[at, firsts][own[:, 1]]]
        counts[at] = np.bincount(np.searchsorted(keys, own[:, 0]), own[:, 2], len(keys))
        margins = (
            np.bincount(relations, counts[at])[relations]
            + index.frequencies("headword", side.is_member)[collocates]
        )
        with np.errstate(divide="ignore"):
            scores[at] = 14 + np.log2(2 * counts[at] / np.maximum(margins, 1))
    return Counts(keys, counts, scores)


def rows_to_show(found: Counts, collocates: Collocates, merits: list[Doubles], limit: int) -> list[int]:
    """The rows to show: for each relation, the commonest first, the best few by each of the `merits`."""
    relations, firsts, sizes = np.unique(found.keys >> COLLOCATE_BITS, return_index=True, return_counts=True)
    totals = np.bincount(np.repeat(np.arange(len(sizes)), sizes), found.counts.sum(axis=0)).tolist()
    names = [collocates.relations[relation] for relation in relations]
    chosen = []
    for at in sorted(range(len(names)), key=lambda at: (-totals[at], names[at])):
        rows = np.arange(firsts[at], firsts[at] + sizes[at])
        for merit in merits:
            best = rows[np.argsort(-merit[rows], kind="stable")]
            fitting = (
                row for row in best[merit[best] > -np.inf] if is_shown(collocates, int(found.keys[row]))
            )
            chosen += list(islice(fitting, limit))
    return chosen


def is_shown(collocates: Collocates, key: int) -> bool:
    return key not in collocates.own_keys and not is_punctuation(collocates.named(key)[1])


def names_of(index: Index, side: Side, key: int) -> tuple[str, str]:
    relation, collocate = side.collocates.named(key)
    return plain_name(relation) if index.has_trees else relation, collocate


def heading(side: Side) -> str:
    node = side.collocates.node
    tag = f"{node.part_of_speech}, " if node.part_of_speech else ""
    return f"{node.name} ({tag}{counted(side.collocates.uses, 'use')})"


def _least_count(side: Side) -> int:
    return 2 if side.collocates.uses >= MANY_USES else 1


def cut_note(shown: int, found: Counts, limit: int, least: int) -> list[str]:
    if least == 1 and np.bincount(found.keys >> COLLOCATE_BITS).max(initial=0) <= limit:
        return []
    return [
        f"These are {shown:,} of {len(found.keys):,} collocates, by --limit {limit} and --min-count {least}."
    ]


def rounded(score: float) -> float | None:
    return round(float(score), 2) if np.isfinite(score) else None
