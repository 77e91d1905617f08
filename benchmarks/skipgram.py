"""`wordkiln train` beside gensim's `corpus_file` mode: the same tokens and settings, taking turns."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from gensim.models import Word2Vec
from measure import COMMAND, describe_machine, timed

import wordkiln

SETTINGS = {"window": 5, "negative": 5, "sample": 1e-3, "min_count": 5, "epochs": 5}
RATE = 0.025


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--benchmark", action="append", default=["simlex999"])
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    describe_machine()

    rows: dict[str, list[list[float]]] = {"wordkiln": [], "gensim": []}
    with tempfile.TemporaryDirectory() as scratch:
        run = wordkiln.run(given.inputs, Path(scratch) / "run", until="split")
        text = wordkiln.export(run.folder, "tokens", Path(scratch) / "tokens.txt")
        flags = [part for name, value in SETTINGS.items() for part in ("--" + name.replace("_", "-"), value)]
        flags += ["--learning-rate", RATE, "--dim", given.dim, "--threads", given.threads]

        def record(name: str, seconds: float, vectors: wordkiln.Vectors) -> None:
            scores = [score.spearman or 0 for score in wordkiln.evaluate(vectors, given.benchmark)]
            rows[name].append([seconds, *scores])
            print(
                f"{name}, seed {len(rows[name])}: {seconds:.1f} s,", *(f"{s:.3f}" for s in scores), flush=True
            )

        for seed in range(1, given.seeds + 1):
            out = Path(scratch) / f"model-{seed}"
            cost = timed(COMMAND, "train", text, "--model", "skipgram", "--out", out, "--seed", seed, *flags)
            record("wordkiln", cost.seconds, wordkiln.load_vectors(out))
            started = time.perf_counter()
            peer = Word2Vec(
                corpus_file=str(text),
                sg=1,
                vector_size=given.dim,
                alpha=RATE,
                workers=given.threads,
                seed=seed,
                **SETTINGS,
            ).wv
            record(
                "gensim",
                time.perf_counter() - started,
                wordkiln.Vectors(peer.index_to_key, peer.vectors, True),
            )

    means = {
        name: [statistics.mean(column) for column in zip(*runs, strict=True)] for name, runs in rows.items()
    }
    print(
        f"{run.tokens:,} tokens. Mean seconds, then Spearman on",
        ", ".join(Path(b).stem for b in given.benchmark),
    )
    for name, (seconds, *scores) in means.items():
        print(f"{name}: {seconds:.1f}", *(f"{score:.3f}" for score in scores))
    print(f"wordkiln, as a whole command, is {means['gensim'][0] / means['wordkiln'][0]:.1f} times as fast")


if __name__ == "__main__":
    main()
