"""Takes a set of words through the test, and gathers what there is to say about each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING, SHOWN, key_collocates, typical_uses
from wordkiln.analysis.compare.p_values import FIRST_PERMUTATIONS, Tallies
from wordkiln.analysis.compare.permutation import ENOUGH_AS_LARGE, permute
from wordkiln.analysis.compare.shifts import Averages, Moments
from wordkiln.analysis.compare.texts import GroupedText
from wordkiln.analysis.compare.unit_vectors import Controls, UnitVectors
from wordkiln.analysis.compare.uses import DrawnUses, draw_uses
from wordkiln.analysis.compare.windows import DIM, window_vectors
from wordkiln.arrays import Doubles, Flags, Floats, Ints


class Background(NamedTuple):
    """What the examination of any word needs to know of the whole corpus."""

    context_vectors: Floats
    # By group, the average context of any word. Only what a word has beyond that is its own.
    styles: Floats
    # By group and context word, its share of the text.
    frequencies: Floats
    # By context word, whether it is more than punctuation.
    is_word: Flags
    # By unit.
    strata: Ints
    controls: Floats
    # By group, how many of its units must use a word.
    least_units: Ints
    # By group and word, the units to draw from: none where the group has too little of the word.
    units: Ints


class Findings(NamedTuple):
    """Each has a row for each word. All but the first five have a column for each group."""

    words: Ints
    # Those of `Tallies`. A word that is not tested has no permutations.
    permutations: Ints
    as_large: Ints
    is_exact: Flags
    # The two groups that are furthest apart.
    ends: Ints
    # Those that were drawn.
    units: Ints
    means: Floats
    # The `Moments` of the shift from the word's first group. One more column is for its largest shift.
    moments: Doubles
    contexts: Ints
    examples: Ints

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """In the order of the words."""
        whole = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return whole.take(np.argsort(whole.words))

    def take(self, rows: Ints) -> Self:
        columns: list[Any] = [column[rows] for column in self]
        return type(self)(*columns)

    def tested(self) -> Self:
        return self.take(np.flatnonzero(self.permutations))

    @property
    def tallies(self) -> Tallies:
        return Tallies(self.permutations, self.as_large, self.is_exact)


def examine(texts: Sequence[GroupedText], background: Background, words: Ints, more: int = 0) -> Findings:
    """The first round of the test, with `more` permutations if need be, and the words' descriptions."""
    groups = len(background.styles)
    shape = (len(words), groups)
    found = Findings(
        words,
        *Tallies.empty(len(words)),
        ends=np.zeros((len(words), 2), np.int64),
        units=np.zeros(shape, np.int64),
        means=np.zeros((*shape, DIM), np.float32),
        moments=np.zeros((len(words), groups + 1, len(Moments._fields))),
        contexts=np.full((*shape, SHOWN), NOTHING, np.int32),
        examples=np.full(shape, NOTHING, np.int64),
    )
    for row, (uses, use_vectors, units) in enumerate(_evidence(texts, background, words)):
        if not len(units.groups):
            continue
        averages = Averages.of(units, groups)
        found.units[row], found.means[row] = np.bincount(units.groups, minlength=groups), averages.means
        made, as_large, is_exact = permute(units, FIRST_PERMUTATIONS, _seed(words[row], 0))
        if more and made and as_large < ENOUGH_AS_LARGE and not is_exact:
            added, as_large, is_exact = permute(units, more, _seed(words[row], 1), as_large)
            made = added if is_exact else made + added
        found.permutations[row], found.as_large[row], found.is_exact[row] = made, as_large, is_exact
        if made:
            is_attested = found.units[row] > 0
            attested = np.flatnonzero(is_attested)
            found.ends[row] = _furthest_apart(averages, attested)
            found.moments[row] = _moments(averages, attested, found.ends[row])
            found.contexts[row] = key_collocates(uses, background.frequencies, background.is_word)
            found.examples[row] = typical_uses(uses, use_vectors, found.means[row], is_attested)
    return found


def examine_further(
    texts: Sequence[GroupedText],
    background: Background,
    words: Ints,
    *,
    round_number: int,
    as_large: Ints,
    permutations: int,
    without: Ints | None = None,
) -> Tallies:
    """A later round, on the same uses, or on those that lack each word's own context in `without`."""
    tallies = [
        permute(units, permutations, _seed(words[row], round_number), int(as_large[row]))
        for row, (_, _, units) in enumerate(_evidence(texts, background, words, without))
    ]
    made, counts, is_exact = map(np.array, zip(*tallies, strict=True))
    return Tallies(made, counts, is_exact)


def _furthest_apart(averages: Averages, attested: Ints) -> Ints:
    if len(attested) == 2:
        return attested
    distances = averages.squared_distances()[np.ix_(attested, attested)]
    np.fill_diagonal(distances, -np.inf)
    return attested[sorted(divmod(int(distances.argmax()), len(attested)))]


def _moments(averages: Averages, attested: Ints, ends: Ints) -> Doubles:
    moments = np.zeros((len(averages.means) + 1, len(Moments._fields)))
    for group in attested[1:]:
        moments[group] = averages.moments(attested[0], group)
    moments[-1] = moments[ends[1]] if ends[0] == attested[0] else averages.moments(*ends)
    return moments


def _evidence(
    texts: Sequence[GroupedText], background: Background, words: Ints, without: Ints | None = None
) -> Iterator[tuple[DrawnUses, Floats, UnitVectors]]:
    controls = Controls(background.strata, background.controls)
    for row, uses in enumerate(draw_uses(texts, words, background.units[:, words])):
        if without is not None and without[row] != NOTHING:
            uses = uses.take(np.flatnonzero((uses.windows != without[row]).all(axis=1)))
        use_vectors = window_vectors(uses.windows, background.context_vectors)
        yield (
            uses,
            use_vectors,
            UnitVectors.of(uses, use_vectors, controls, background.least_units, background.styles),
        )


def _seed(word: int, round_number: int) -> int:
    """A word's own, so that it does not matter which job or worker has it."""
    return int(word) << 8 | round_number
