"""The quality of `deps` with its defaults, and with one of them changed at a time."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from measure import describe_machine

import wordkiln
from wordkiln.models.training import sampling, trainer

CHANGES = [
    {"epochs": 1, "sample": 0, "learning_rate": 0.025},
    {"epochs": 1},
    {"epochs": 5},
    {"epochs": 20},
    {"sample": 0},
    {"sample": 1e-4},
    {"learning_rate": 0.025},
    {"learning_rate": 0.05},
    {"learning_rate": 0.15},
    {"negative": 15},
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--benchmark", action="append", default=["simlex999"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sweep", action="store_true", help="also try the changes")
    parser.add_argument("--out", help="a run folder to keep the parses in")
    given = parser.parse_args()
    describe_machine()

    with tempfile.TemporaryDirectory() as scratch:
        run = wordkiln.run(given.inputs, given.out or Path(scratch) / "run", until="contexts")
        print("Mean seconds, then Spearman on", ", ".join(Path(name).stem for name in given.benchmark))

        def measure(label: str, **options: Any) -> None:
            rows = []
            for seed in range(1, given.seeds + 1):
                started = time.perf_counter()
                vectors = wordkiln.train(run.folder, "deps", seed=seed, **options)
                seconds = time.perf_counter() - started
                rows.append(
                    [seconds, *(s.spearman or 0 for s in wordkiln.evaluate(vectors, given.benchmark))]
                )
            seconds, *scores = map(statistics.mean, zip(*rows, strict=True))
            print(f"{label}: {seconds:.0f}", *(f"{score:.3f}" for score in scores), flush=True)

        measure("defaults")
        if given.sweep:
            for change in CHANGES:
                measure(str(change), **change)
            with corpus_order():
                measure("not shuffled")


@contextmanager
def corpus_order() -> Iterator[None]:
    """Shuffling has no option, since nothing is gained without it."""

    def sample_in_order(pairs: Any, keep_word: Any, keep_context: Any, state: Any) -> Any:
        chances = np.random.default_rng(int(state[0])).random(len(pairs))
        return pairs[chances < keep_word[pairs[:, 0]] * keep_context[pairs[:, 1]]]

    with (
        mock.patch.object(sampling, "shuffled_sample", sample_in_order),
        mock.patch.object(trainer._Schedule, "chunk_order", lambda self, _: np.arange(len(self._chunks))),
    ):
        yield


if __name__ == "__main__":
    main()
