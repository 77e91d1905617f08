"""Turns the findings into a row for each word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING
from wordkiln.analysis.compare.findings import Findings
from wordkiln.analysis.compare.frequencies import Frequencies
from wordkiln.analysis.compare.material import Material
from wordkiln.analysis.compare.results import GroupUsage, UntestedWord, WordShift
from wordkiln.analysis.compare.shifts import MISSED, Moments
from wordkiln.analysis.design.rates import FALSE_DISCOVERY_RATE
from wordkiln.arrays import Doubles, Flags, Ints
from wordkiln.pipeline.corpus.examples import quotation


class Verdicts(NamedTuple):
    """Each has a row for each tested word."""

    p_values: Doubles
    is_bound: Flags
    q_values: Doubles
    confounders: Ints

    @property
    def is_significant(self) -> Flags:
        return self.q_values <= FALSE_DISCOVERY_RATE


def describe(
    material: Material, tested: Findings, verdicts: Verdicts, counts: Ints, neighbors: Sequence[Ints]
) -> list[WordShift]:
    """`counts` and `neighbors` are by group and tested word."""
    names, shifts = material.words, shifts_of(tested, material.prepared.scale).round(4)
    examples = material.sentences_at(np.unique(tested.examples[tested.examples != NOTHING]))

    def named(words: Ints) -> list[str]:
        return [names[word] for word in words.tolist() if word != NOTHING]

    def usage(row: int, group: int) -> GroupUsage:
        count, drawn = int(counts[group, row]), int(tested.units[row, group])
        if not drawn:
            return GroupUsage(count, 0, None, None, None, [], [], None, None, None)
        sentence, citation = examples[tested.examples[row, group]]
        shift, low, high = shifts[row, group].tolist()
        return GroupUsage(
            count=count,
            witnesses=drawn,
            shift=shift,
            low=low,
            high=high,
            neighbors=named(neighbors[group][row]),
            contexts=named(tested.contexts[row, group]),
            sentence=quotation(sentence, [names[tested.words[row]]]),
            document=citation.document,
            fields=citation.fields,
        )

    significant, confounders = verdicts.is_significant, verdicts.confounders
    groups = material.design.names
    return [
        WordShift(
            word=names[tested.words[row]],
            shift=float(shifts[row, -1, 0]),
            low=float(shifts[row, -1, 1]),
            high=float(shifts[row, -1, 2]),
            p_value=float(verdicts.p_values[row]),
            p_is_bound=bool(verdicts.is_bound[row]),
            q_value=float(verdicts.q_values[row]),
            significant=bool(significant[row]),
            echo_of=names[confounders[row]] if confounders[row] != NOTHING else None,
            groups={name: usage(row, group) for group, name in enumerate(groups)},
            ends=(groups[tested.ends[row, 0]], groups[tested.ends[row, 1]]),
        )
        for row in np.lexsort((verdicts.p_values, -shifts[:, -1, 0], ~significant)).tolist()
    ]


def shifts_of(tested: Findings, scale: float) -> Doubles:
    """By word and column of `Findings.moments`: the shift, and the ends of its interval."""
    is_attested = tested.units > 0
    is_measured = np.column_stack([is_attested & (is_attested.cumsum(axis=1) > 1), is_attested.any(axis=1)])
    moments, missed = Moments(*tested.moments[is_measured].T), np.full(is_measured.shape, MISSED)
    # The largest shift is chosen from all pairs of groups, so its interval must hold for them all.
    groups = is_attested.sum(axis=1)
    missed[:, -1] /= groups * (groups - 1) / 2
    distances = np.zeros((*is_measured.shape, 3))
    distances[is_measured] = np.column_stack([moments.distances, *moments.intervals(missed[is_measured])])
    return np.asarray(distances / np.sqrt(scale))


def untested_word(material: Material, word: str, frequencies: Frequencies, column: int) -> UntestedWord:
    """Why the word with this column in `frequencies` has no test."""
    names, uses, units = material.design.names, frequencies.uses[:, column], frequencies.units[:, column]
    is_attested = material.is_attested(Frequencies(uses[:, None], units[:, None]))[:, 0]
    if is_attested.sum() > 1:
        reason = "too few of its uses are left once copies count once"
        reason += " and like is compared with like." if material.design.controls.size else "."
    else:
        # Of the groups that have too little, the one that comes closest.
        group = int(np.argmax(np.where(is_attested, -1, uses)))
        using = min(units[group], material.group_units[group])
        reason = (
            f"{names[group]} has {uses[group]:,} uses of it, in {using:,} "
            f"of its units, and a test needs {material.min_count:,} in {material.least_units[group]}."
        )
        if is_attested.any():
            reason += (
                f" Only {names[is_attested.argmax()]} has enough. `wordkiln keywords` tests its frequency."
            )
    return UntestedWord(word, reason, dict(zip(names, uses.tolist(), strict=True)))
