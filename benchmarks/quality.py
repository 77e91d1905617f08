"""How good the models are, by recipe and with lemmas, and `deps` with one default changed at a time."""

import argparse
import statistics
import tempfile
from pathlib import Path
from typing import Any

import wordkiln

MODELS = [("skipgram", None), ("deps", "levy-goldberg"), ("deps", "vulic"), ("hybrid", "levy-goldberg")]
MODELS += [("blend", "levy-goldberg")]
CHANGES = [
    {"epochs": 1, "sample": 0, "learning_rate": 0.025},
    *({"epochs": epochs} for epochs in (1, 5, 20)),
    *({"learning_rate": rate} for rate in (0.025, 0.05, 0.15)),
    *({"sample": sample} for sample in (0, 1e-4)),
    {"negative": 15},
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--benchmark", action="append", required=True)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sweep", action="store_true", help="try the changes on `deps` instead")
    parser.add_argument("--out", type=Path, help="a run folder to keep the parses in")
    given = parser.parse_args()
    print(
        "Mean Spearman (range) and pairs covered, on", ", ".join(Path(name).stem for name in given.benchmark)
    )

    with tempfile.TemporaryDirectory() as scratch:
        run = given.out or Path(scratch) / "run"

        def measure(label: str, model: str, **options: Any) -> None:
            models = (wordkiln.train(run, model, seed=seed + 1, **options) for seed in range(given.seeds))
            cells = []
            for scores in zip(*(wordkiln.evaluate(each, given.benchmark) for each in models), strict=True):
                values = [score.spearman or 0 for score in scores]
                cells.append(
                    f"{statistics.mean(values):.3f} ({min(values):.3f}-{max(values):.3f}) {scores[0].covered}"
                )
            print(label, *cells, sep=" | ", flush=True)

        # Parses with lemmas serve the second round too.
        for lemmas in [False] if given.sweep else [True, False]:
            wordkiln.run(
                given.inputs, run, until="contexts", lemmas=lemmas, recipe=["levy-goldberg", "vulic"]
            )
            for change in [{}, *CHANGES] if given.sweep else ():
                measure(str(change), "deps", **change)
            for model, recipe in () if given.sweep else MODELS:
                measure(f"{model}, {recipe}, lemmas {lemmas}", model, recipe=recipe)


if __name__ == "__main__":
    main()
