"""Contrasts the collocates of two words, or of one word in several groups, by the design's test of rates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wordkiln.analysis.design.design import Design
from wordkiln.analysis.design.rates import FALSE_DISCOVERY_RATE, compare_rates, q_values
from wordkiln.analysis.design.spans import NO_UNIT
from wordkiln.analysis.sketch.collocates import Collocates
from wordkiln.analysis.sketch.sketches import (
    COLUMNS,
    MANY_USES,
    Side,
    Sketch,
    count_sides,
    cut_note,
    heading,
    is_shown,
    names_of,
    rounded,
    rows_to_show,
)
from wordkiln.arrays import Doubles, Ints
from wordkiln.pipeline.corpus.query.matching import START
from wordkiln.pipeline.corpus.query.query import Query

_OF_TEST = ["favours", "log_ratio", "low", "high", "p_value", "q_value", "significant"]
# Rarer collocates of a common word could hardly be significant, and would only raise the bar for the others.
_LEAST_TESTED = 5


class _Verdicts(NamedTuple):
    """For each tested collocate, the side that uses it most, against all the others."""

    sides: Ints
    # A row for each: the log ratio, the ends of its interval, p and q.
    figures: Doubles
    statements: list[str]


def contrast(words: Sequence[Collocates], design: Design, limit: int, min_count: int | None) -> Sketch:
    """Of one word in the design's groups, or of two in its only group. `count` is the first word's."""
    index, sides = design.parts[0].index, _sides(words, design)
    first = Side("", words[0])
    keys, counts, scores = found = count_sides(index, [*sides, first])
    least = min_count or (_LEAST_TESTED if sum(word.uses for word in words) >= MANY_USES else 1)
    frequent = np.flatnonzero(counts[:-1].sum(axis=0) >= least).tolist()
    tested = np.array([at for at in frequent if all(is_shown(w, int(keys[at])) for w in words)], np.int64)
    verdicts = _test(words, design, keys[tested])
    ratios, _, _, p_values, q = verdicts.figures.T
    is_significant = q <= FALSE_DISCOVERY_RATE

    # The surest come first and, where few units leave them tied, the largest.
    order = np.lexsort([-ratios, p_values])
    order, merits = order[ratios[order] > 0], np.full((len(sides), len(keys)), -np.inf)
    merits[verdicts.sides[order], tested[order]] = -np.arange(len(order))
    chosen = rows_to_show(found, words[0], list(merits), max(limit // len(sides), 1))
    evidence = {word: word.evidence(keys[chosen]) for word in words}
    rows = []
    for at, key, test in zip(chosen, keys[chosen].tolist(), np.searchsorted(tested, chosen), strict=True):
        favoured = sides[verdicts.sides[test]]
        own, example = evidence[words[0]].get(key), evidence[favoured.collocates][key]
        row: list[Any] = [*names_of(index, first, key), int(counts[-1, at]), rounded(scores[-1, at])]
        row += [own.documents if own else 0, example.example, example.document, words[0].query(key)]
        row += [favoured.name, *map(rounded, verdicts.figures[test, :3])]
        row += [float(p_values[test]), float(q[test]), bool(is_significant[test])]
        row += [*counts[:-1, at].tolist(), *map(rounded, scores[:-1, at])]
        rows.append(row + [word.query(key) for word in words[1:]])
    columns = [*COLUMNS, *_OF_TEST, *(f"{what}_{side.name}" for what in ("count", "score") for side in sides)]
    columns += [f"query_{word.node.name}" for word in words[1:]]

    summary = " against ".join(heading(Side("", word)) for word in words)
    if len(words) == 1:
        summary += f", in {' and '.join(design.names)}"
    summary += f": {is_significant.sum():,} of {len(tested):,} collocates differ significantly"
    notes = [design.description, *design.notes, *verdicts.statements]
    notes += [note for word in words for note in word.node.notes]
    contrasted = Sketch(summary, columns, rows, [*notes, *cut_note(len(rows), found, limit, least)])
    contrasted.nodes = [word.node for word in words]
    return contrasted


def _sides(words: Sequence[Collocates], design: Design) -> list[Side]:
    if len(words) > 1:
        return [Side(word.node.name, word) for word in words]
    spans, groups = design.spans, np.full(len(design.parts[0].index.documents), -1)
    is_compared = spans.units != NO_UNIT
    groups[spans.documents[is_compared]] = design.groups[spans.units[is_compared]]
    return [Side(name, words[0], groups == at) for at, name in enumerate(design.names)]


def _test(words: Sequence[Collocates], design: Design, keys: Ints) -> _Verdicts:
    tables = [_by_unit(word, design, keys) for word in words]
    counts = sparse.vstack([table for table, _ in tables], format="csr")
    uses = np.concatenate([own for _, own in tables])
    if len(words) > 1:
        # A unit counts once for each word, as an author does who is in two groups.
        design = replace(
            design,
            names=[word.node.name for word in words],
            groups=np.repeat(np.arange(len(words)), len(design.sizes)),
            sizes=np.tile(design.sizes, len(words)),
            controls=np.tile(design.controls, (len(words), 1)),
            strata=None if design.strata is None else np.tile(design.strata, len(words)),
        )
    is_pair = len(design.names) == 2
    tests = [
        compare_rates(counts, uses, design, group) for group in range(1 if is_pair else len(design.names))
    ]
    p_values = np.array([test.p_values for test in tests])
    q = q_values(p_values.ravel()).reshape(p_values.shape)
    figures = np.stack([*np.array([test[:3] for test in tests]).swapaxes(0, 1), p_values, q], axis=-1)
    if is_pair:
        # The second side's ratio is the first's upside down, and so is its interval.
        figures = np.concatenate([figures, figures[..., [0, 2, 1, 3, 4]] * [-1, -1, -1, 1, 1]])
    # Of the sides that use a collocate more than the rest do, the surest.
    sides = np.where(figures[..., 0] > 0, figures[..., 3], np.inf).argmin(axis=0)
    statements = list(dict.fromkeys(test.statement for test in tests))
    return _Verdicts(sides, figures[sides, np.arange(len(keys))], statements)


def _by_unit(word: Collocates, design: Design, keys: Ints) -> tuple[sparse.csr_array, Ints]:
    """For each unit, the count of each of these ascending keys, and the word's own uses."""
    spans, shape = design.spans, (len(design.sizes), len(keys))
    counts, uses = sparse.csr_array(shape), np.zeros(shape[0], np.int64)
    for segment, pairs, _ in word.pairs():
        units = spans.units_of_tokens(segment, pairs.tokens)
        kept = (units != NO_UNIT) & np.isin(pairs.keys, keys)
        cells = units[kept], np.searchsorted(keys, pairs.keys[kept])
        counts += sparse.csr_array((np.ones(kept.sum()), cells), shape)
    for segment, matches, _ in Query(word.node.cql(), design.parts[0].index).hits():
        units = spans.units_of_tokens(segment, matches[START])
        uses += np.bincount(units[units != NO_UNIT], minlength=len(uses))
    return counts, uses
