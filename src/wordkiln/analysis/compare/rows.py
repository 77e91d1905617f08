"""Turns the findings into a row for each word."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING
from wordkiln.analysis.compare.findings import Findings
from wordkiln.analysis.compare.p_values import is_significant, q_values
from wordkiln.analysis.compare.results import GroupUsage, WordShift
from wordkiln.arrays import Doubles, Ints
from wordkiln.pipeline.corpus.examples import quotation


class Example(NamedTuple):
    sentence: str
    document: str


def describe(
    tested: Findings,
    p_values: Doubles,
    confounders: Ints,
    *,
    group_names: Sequence[str],
    word_names: Sequence[str],
    counts: Ints,
    neighbors: Sequence[Ints],
    examples: Mapping[int, Example],
) -> list[WordShift]:
    """`counts` and `neighbors` are by group, and `examples` by their places."""
    largest, from_first = _shifts(tested)
    least_rates = q_values(p_values)

    def named(words: Ints) -> list[str]:
        return [word_names[word] for word in words.tolist() if word != NOTHING]

    def usage(row: int, group: int) -> GroupUsage:
        word, drawn = tested.words[row], int(tested.documents[row, group])
        if not drawn:
            return GroupUsage(int(counts[group, word]), 0, None, [], [], None, None)
        example = examples[tested.examples[row, group]]
        return GroupUsage(
            count=int(counts[group, word]),
            witnesses=drawn,
            shift=round(float(from_first[row, group]), 4),
            neighbors=named(neighbors[group][row]),
            contexts=named(tested.contexts[row, group]),
            sentence=quotation(example.sentence, [word_names[word]]),
            document=example.document,
        )

    significant = is_significant(p_values)
    return [
        WordShift(
            word=word_names[tested.words[row]],
            shift=round(float(largest[row]), 4),
            p_value=float(p_values[row]),
            q_value=float(least_rates[row]),
            significant=bool(significant[row]),
            echo_of=word_names[confounders[row]] if confounders[row] != NOTHING else None,
            groups={name: usage(row, group) for group, name in enumerate(group_names)},
        )
        for row in np.lexsort((p_values, -largest, ~significant)).tolist()
    ]


def _shifts(tested: Findings) -> tuple[Doubles, Doubles]:
    """Each word's largest shift between two groups, and its shift in each group from its first.

    What chance adds to a squared distance is taken off, or rare words would seem to shift most.
    """
    is_attested, means, variances = tested.documents > 0, tested.means, tested.variances.astype(np.float64)
    # The mean squared distance between two different words.
    unit = 2 * means[is_attested].var(axis=0, dtype=np.float64).sum()
    firsts = is_attested.argmax(axis=1)
    largest, from_first = np.zeros(len(means)), np.zeros(is_attested.shape)
    for group in range(is_attested.shape[1]):
        squares = np.square(means - means[:, [group]]).sum(axis=2) - variances - variances[:, [group]]
        are_both_attested = is_attested & is_attested[:, [group]]
        distances = np.sqrt(np.maximum(squares, 0) / (unit or 1)) * are_both_attested
        largest = np.maximum(largest, distances.max(axis=1))
        from_first[firsts == group] = distances[firsts == group]
    return largest, from_first
