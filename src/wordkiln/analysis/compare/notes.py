"""The sentences that say what a comparison did, what it could have found, and what it left out."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from wordkiln.analysis.compare.p_values import LEVEL
from wordkiln.analysis.compare.permutation import log_ways
from wordkiln.analysis.compare.results import UntestedWord, WordShift
from wordkiln.analysis.design.design import Design
from wordkiln.analysis.design.exact import MOST_SPLITS
from wordkiln.analysis.design.rates import FALSE_DISCOVERY_RATE
from wordkiln.analysis.design.spans import NO_UNIT

_NAMED_WORDS = 5
# With more ways than this to divide the units, their number holds no test back.
_AMPLE_WAYS = 1e12


def notes_on_all_words(
    design: Design, rows: Sequence[WordShift], untested: Sequence[UntestedWord]
) -> list[str]:
    notes = _on_the_design(design)
    notes.append(
        "Each word was tested by permuting the units that use it. If the units are independent, at most "
        f"{FALSE_DISCOVERY_RATE:.0%} of the words that are found are expected to be there by chance."
    )
    notes += _on_few_units(design, LEVEL, len(rows))
    if highs := [row.high for row in rows if not (row.significant or row.echo_of)]:
        notes.append(
            "A word that is not found may still differ. For half of those, the 95% interval leaves room for "
            f"a shift of {np.median(highs):.2f} or more, where unrelated words are about 1 apart."
        )
    if echoes := [f"{row.word} (beside {row.echo_of})" for row in rows if row.echo_of]:
        notes.append(
            "Words that differ only beside a commoner word that has changed, as in a new collocation, are "
            f"not counted. There are {len(echoes):,}: {_some(echoes)}."
        )
    if untested:
        counted = [
            f"{each.word} ({' against '.join(map('{:,}'.format, _extremes(each)))})" for each in untested
        ]
        notes.append(
            f"Words that only one group has enough of are not tested. There are {len(untested):,}: "
            f"{_some(counted)}. `wordkiln keywords` tests differences of frequency."
        )
    return notes


def notes_on_chosen_words(design: Design, rows: Sequence[WordShift]) -> list[str]:
    notes = _on_the_design(design)
    if rows:
        among = f" divided by the {len(rows)} words" if len(rows) > 1 else ""
        notes.append(
            f"The test permutes the units that use a word. Its level is {FALSE_DISCOVERY_RATE:.0%}{among}, "
            "which holds if the units are independent and the words were chosen before seeing the text."
        )
        notes += _on_few_units(design, FALSE_DISCOVERY_RATE / len(rows), 1)
    return notes


def _on_the_design(design: Design) -> list[str]:
    notes = [design.description, *design.notes]
    with_text = sum(np.count_nonzero(part.index.document_sizes) for part in design.parts)
    compared = sum(len(np.unique(part.spans.documents[part.spans.units != NO_UNIT])) for part in design.parts)
    if compared < with_text:
        notes.append(
            f"Documents in no group are left out. There are {with_text - compared:,}, of {with_text:,}."
        )
    if design.unit == "stretch":
        notes.append("Stretches show how these very texts differ. They say nothing of other texts like them.")
    return notes


def _on_few_units(design: Design, level: float, words: int) -> list[str]:
    """`level` is the largest p-value that can be significant, and all `words` must reach it for that."""
    groups = len(design.names)
    strata = np.zeros_like(design.groups) if design.strata is None else design.strata
    cells = strata.astype(np.int64) * groups + design.groups
    table = np.bincount(cells, minlength=(int(strata.max()) + 1) * groups).reshape(-1, groups)
    if log_ways(table) > math.log(_AMPLE_WAYS):
        return []
    ways = round(math.exp(log_ways(table)))
    # Groups of the same sizes can change places, which gives the same difference.
    least = math.prod(map(math.factorial, Counter(map(tuple, table.T.tolist())).values())) / ways
    needed = math.ceil(words * least / level)
    opening = (
        f"The units can be divided among the groups in only {ways:,} ways, so no p-value is under {least:.2g}"
    )
    if needed > words:
        return [f"{opening}, and nothing could have been found, however large. That takes more units."]
    if needed > 1:
        return [
            f"{opening}. The test could find words only if {needed:,} or more of the {words:,} reached that. "
            "To test a few that you choose beforehand, give --word."
        ]
    return [f"{opening}. Only a difference that parts the units well can be found."] * (ways <= MOST_SPLITS)


def _extremes(word: UntestedWord) -> tuple[int, int]:
    return max(word.counts.values()), min(word.counts.values())


def _some(words: list[str]) -> str:
    return ", ".join(words[:_NAMED_WORDS]) + " and others" * (len(words) > _NAMED_WORDS)
