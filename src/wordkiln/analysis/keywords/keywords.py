"""Tests every item of a design, and puts the results in a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.cells import cell_len
from scipy import sparse

from wordkiln.analysis.design.design import Design
from wordkiln.analysis.design.rates import FALSE_DISCOVERY_RATE, compare_rates, q_values
from wordkiln.analysis.keywords.counting import ItemCounts, Running
from wordkiln.arrays import Doubles, Ints
from wordkiln.errors import InputError
from wordkiln.formats.result_tables import Table
from wordkiln.formats.results import Results, Row, aligned, shortened, shown_cell
from wordkiln.pipeline.corpus.examples import quotation

_SHOWN_IF_NONE, _LEAST_EXAMPLE, _LONGEST_WORD = 10, 30, 40
_HEADER = ["word", "more in", "", "log ratio", "95% interval", "p", "uses", "units", "example"]


class Keywords(Results):
    """The significant rows come first: group by group, and by the end of the interval that is nearer to 0.

    Attributes:
        unit: What was taken to be independent: a field's name, "document", "stretch" or "block".
        units: By group, the number of those.
    """

    def __init__(
        self, summary: str, table: dict[str, list[Any]], notes: Sequence[str], design: Design
    ) -> None:
        super().__init__(summary, list(table), zip(*table.values(), strict=True), notes)
        self.unit = design.unit
        self.units = dict(zip(design.names, np.bincount(design.groups).tolist(), strict=True))

    def shown(self, most: int | None = None) -> Table:
        return Table(_HEADER, [[*_cells(row), row.example] for row in self._on_screen(most)])

    def text(self, width: int, most: int | None = None) -> str:
        rows = self._on_screen(most)
        lines = [_HEADER[:-1], *map(_cells, rows)]
        room = max(
            width - sum(max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True)), _LEAST_EXAMPLE
        )
        # There must be room for the marks of the cuts at both ends.
        examples = [shortened(quotation(row.example, [row.word], room - 4), room) for row in rows]
        table = [[*line, example] for line, example in zip(lines, [_HEADER[-1], *examples], strict=True)]
        return aligned(table, [False] * 3 + [True] * 5 + [False])

    def _on_screen(self, most: int | None) -> list[Row]:
        return [row for row in self[:most] if row.significant] or self[:_SHOWN_IF_NONE]


def _cells(row: Row) -> list[str]:
    return [
        shortened(row.word, _LONGEST_WORD),
        row.group,
        (row.change or "") if row.significant else "not significant",
        f"{row.log_ratio:+.2f}",
        "" if row.low is None else f"{row.low:.2f} to {row.high:.2f}",
        shown_cell(row.p_value) if row.p_value else "<1e-300",
        f"{row['count']:,} : {row.reference_count:,}",
        f"{row.units:,} : {row.reference_units:,}",
    ]


def find_keywords(design: Design, kind: str, min_count: int, limit: int | None, running: Running) -> Keywords:
    """Two groups are compared with each other. Of more, each is compared with all the rest."""
    counted, names = ItemCounts(design, kind, min_count, running), design.names
    if not counted.spellings:
        raise InputError(
            f"None of the {kind} has {min_count:,} uses in the groups. Give a lower --min-count."
        )
    is_pair = len(names) == 2
    focuses = [int(design.is_ordered)] if is_pair else list(range(len(names)))
    tests = [compare_rates(counted.counts, design.sizes, design, focus) for focus in focuses]
    # These have a place for each item of each test.
    focus, items = (
        np.repeat(focuses, len(counted.spellings)),
        np.tile(np.arange(len(counted.spellings)), len(tests)),
    )
    log_ratios, lows, highs, p_values = (np.concatenate([test[at] for test in tests]) for at in range(4))
    q = q_values(p_values)
    is_listed = np.full(len(items), is_pair) | (log_ratios > 0)
    is_significant = is_listed & (q <= FALSE_DISCOVERY_RATE)
    groups = np.where(log_ratios < 0, 1 - focus, focus)
    strengths = np.nan_to_num(np.where(log_ratios > 0, lows, -highs))
    by_group = np.where(is_significant, np.where(groups == focuses[0], -1, groups), len(names))
    order = np.lexsort((-np.abs(log_ratios), np.where(is_significant, -strengths, p_values), by_group))
    order = order[is_listed[order]]
    if limit:
        order = order[_ranks_within(groups[order]) < limit]

    uses, users = _by_group(counted.counts, design)
    count, reference_count = _own_and_rest(uses, focus[order], items[order])
    units, reference_units = _own_and_rest(users, focus[order], items[order])
    tokens = np.bincount(design.groups, design.sizes)[focus[order]]
    examples = counted.examples(items[order], groups[order])
    table: dict[str, list[Any]] = {
        "word": [counted.spellings[item] for item in items[order].tolist()],
        "group": [names[group] for group in groups[order].tolist()],
        "log_ratio": _numbers(log_ratios[order]),
        "low": _numbers(lows[order]),
        "high": _numbers(highs[order]),
        "p_value": p_values[order].tolist(),
        "q_value": q[order].tolist(),
        "significant": is_significant[order].tolist(),
        "change": [
            None if own and rest else "new" if own else "vanished"
            for own, rest in zip(count.tolist(), reference_count.tolist(), strict=True)
        ],
        "count": count.tolist(),
        "reference_count": reference_count.tolist(),
        "per_million": _numbers(1e6 * count / tokens),
        "reference_per_million": _numbers(1e6 * reference_count / (design.sizes.sum() - tokens)),
        "units": units.tolist(),
        "reference_units": reference_units.tolist(),
        "example": [example.text for example in examples],
        "document": [example.document for example in examples],
    }
    found = len(np.unique(items[is_significant]))
    sides = (
        f"{names[focuses[0]]} against {names[1 - focuses[0]]}" if is_pair else "each group against the rest"
    )
    summary = f"{found:,} of {len(counted.spellings):,} {kind} differ in frequency: {sides}"
    notes = [design.description, *design.notes]
    if len({test.statement for test in tests}) == 1:
        notes.append(tests[0].statement)
    else:
        notes += [f"{name}: {test.statement}" for name, test in zip(names, tests, strict=True)]
    notes.append(
        f"If the units are independent, expect up to {FALSE_DISCOVERY_RATE:.0%} of the findings to be false."
        if found
        else "That is no proof that the groups are alike: the intervals say how large a difference may be."
    )
    if counted.is_mixed and kind == "words":
        notes.append("Hyphenated words are left out, since only one run is parsed, and a parser cuts them.")
    if is_significant[order].sum() < is_significant.sum():
        notes.append(f"Only the first {limit:,} of each group are here. --limit, --json or --out gives more.")
    return Keywords(summary, table, notes, design)


def _by_group(counts: sparse.csr_array, design: Design) -> tuple[Ints, Ints]:
    """A row for each group: the uses of each item, and the units that have any."""
    members = sparse.csr_array(np.equal.outer(np.arange(len(design.names)), design.groups), dtype=np.int32)
    is_used = sparse.csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), counts.shape)
    return (members @ counts).toarray(), (members @ is_used).toarray()


def _own_and_rest(by_group: Ints, groups: Ints, items: Ints) -> tuple[Ints, Ints]:
    own = by_group[groups, items]
    return own, by_group.sum(axis=0)[items] - own


def _ranks_within(groups: Ints) -> Ints:
    ranks = np.zeros(len(groups), np.int64)
    for group in np.unique(groups):
        ranks[groups == group] = np.arange((groups == group).sum())
    return ranks


def _numbers(values: Doubles) -> list[float | None]:
    """JSON has no NaN."""
    return [None if value != value else value for value in values.round(4).tolist()]
