"""Keeps a benchmark's pairs, or a test's words, out of a lexicon."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wordkiln.arrays import Ints

from ..evaluation.benchmarks import Benchmark
from ..evaluation.suite import Suite
from ..senses.candidates import plain_spelling
from ..vectors import UNKNOWN, Vectors
from .links import Links


@dataclass(frozen=True)
class HoldOut:
    name: str
    # Pairs that no link may join, and words that the lexicon must lack.
    pairs: list[tuple[str, str]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    # People's ratings of the pairs, if it is a benchmark of similarity.
    rated: Benchmark | None = None


def read_hold_outs(benchmarks: Sequence[str | Path]) -> list[HoldOut]:
    """Whatever `evaluate` reads, under the names that it shows."""
    suite = Suite("")
    suite.add_benchmarks(benchmarks, must_fetch=True)
    found = [
        HoldOut(each.name, list(zip(each.firsts, each.seconds, strict=True)), rated=each)
        for each in suite.similarity
    ]
    for each in suite.analogies:
        questions = (question for section in each.sections.values() for question in section)
        sides = {
            (word, *targets) for q in questions for word, targets in ((q.a, q.a_targets), (q.b, q.b_targets))
        }
        found.append(
            HoldOut(each.name, [(word, other) for word, *others in sorted(sides) for other in others])
        )
    return found


def held_out(
    vectors: Vectors, links: Links, lemmas: Ints, hold_outs: Sequence[HoldOut]
) -> tuple[Links, Ints]:
    """The links and the lemmas, less all that is held out.

    A form takes its lemma's links, so to hold out `cats` and `Dogs` is to hold out `cat` and `dog` too.
    """
    if not hold_outs:
        return links, lemmas
    by_spelling: dict[str, list[int]] = {}
    for row, word in enumerate(vectors.words):
        by_spelling.setdefault(plain_spelling(vectors, word), []).append(row)

    def rows_of(word: str) -> set[int]:
        # In a model of lemmas, a form is scored by its lemma's row.
        return {
            vectors.row(word),
            vectors.finder.answering_row(word),
            *by_spelling.get(plain_spelling(vectors, word), ()),
        } - {UNKNOWN}

    def with_lemmas(rows: set[int]) -> set[int]:
        return (rows | {int(lemmas[row]) for row in rows}) - {UNKNOWN}

    pairs, kept_lemmas = [], lemmas.copy()
    for first, second in (map(rows_of, pair) for each in hold_outs for pair in each.pairs):
        pairs += [(one, other) for one in with_lemmas(first) for other in with_lemmas(second)]
        # To be forms of one word is a link as well.
        for shared in with_lemmas(first) & with_lemmas(second):
            kept_lemmas[[row for row in first | second if row != shared and lemmas[row] == shared]] = UNKNOWN
    links = links.without_pairs(np.array(pairs, np.int64).reshape(-1, 2))

    words = [row for each in hold_outs for word in each.words for row in with_lemmas(rows_of(word))]
    links = links.without_words(np.array(words, np.int64))
    return links, np.where(np.isin(kept_lemmas, links.rows), kept_lemmas, UNKNOWN)
