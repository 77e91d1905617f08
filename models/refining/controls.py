"""Measures how much of a held-out score is the lexicon's own.

To hold out a pair leaves its words their other links, and these still tell how alike the two are.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from wordkiln.errors import InputError
from wordkiln.progress import log

from ..evaluation.benchmarks import Benchmark
from ..evaluation.similarity import cosines, on_shared_pairs
from ..marks import Control
from ..senses.usage import WordUsage
from ..vectors import Vectors
from .hold_out import HoldOut
from .lexicons import LexiconSource, refine_with_lexicons


def score_controls(
    vectors: Vectors, sources: Sequence[LexiconSource], hold_outs: Sequence[HoldOut], usage: WordUsage | None
) -> list[dict[str, Any]]:
    """A `Control` for each held-out benchmark of similarity that the vectors have enough pairs of."""
    benchmarks = [
        each.rated for each in hold_outs if each.rated and _spearman(vectors, each.rated) is not None
    ]
    if not benchmarks:
        return []
    log.info("Measuring the controls of %s.", ", ".join(each.name for each in benchmarks))

    def scores(model: Vectors, held: Sequence[HoldOut], its_usage: WordUsage | None) -> list[float]:
        try:
            with _quietly():
                model = refine_with_lexicons(model, sources, held, its_usage)
        except InputError:
            # No link is left, so the model stays as it is.
            pass
        return [round(_spearman(model, each) or 0, 4) for each in benchmarks]

    words = HoldOut("words", words=[word for each in benchmarks for word in each.firsts + each.seconds])
    removed = scores(vectors, [*hold_outs, words], usage)
    noise = np.random.default_rng(0).standard_normal(vectors.matrix.shape, np.float32)
    random = scores(replace(vectors, matrix=noise, subwords=None), hold_outs, None)
    return [
        Control(benchmark=each.name, random_numbers=first, words_removed=second).model_dump()
        for each, first, second in zip(benchmarks, random, removed, strict=True)
    ]


def _spearman(vectors: Vectors, benchmark: Benchmark) -> float | None:
    _, estimates = on_shared_pairs(benchmark, {"": cosines(vectors, benchmark)})
    return float(estimates[""].value) if estimates else None


@contextmanager
def _quietly() -> Iterator[None]:
    """What a control would log is said once, by the refining itself."""

    def refuse(record: logging.LogRecord) -> bool:
        return False

    log.addFilter(refuse)
    try:
        yield
    finally:
        log.removeFilter(refuse)
