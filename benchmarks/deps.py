"""The quality of `deps` with its defaults, and with one of them changed at a time."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from measure import describe_machine

import wordkiln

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
        for change in [{}, *(CHANGES if given.sweep else [])]:
            rows = []
            for seed in range(1, given.seeds + 1):
                started = time.perf_counter()
                vectors = wordkiln.train(run.folder, "deps", seed=seed, **change)
                seconds = time.perf_counter() - started
                rows.append(
                    [seconds, *(s.spearman or 0 for s in wordkiln.evaluate(vectors, given.benchmark))]
                )
            seconds, *scores = map(statistics.mean, zip(*rows, strict=True))
            print(f"{change or 'defaults'}: {seconds:.0f}", *(f"{score:.3f}" for score in scores), flush=True)


if __name__ == "__main__":
    main()
