"""`wordkiln train` beside each model's original: the same text and settings, taking turns.

It uses the peers that it finds on PATH, and names the rest. wang2vec's program is expected as `wang2vec`.
"""

import argparse
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

from measure import COMMAND, compile_package, describe_machine, flags_of, print_row, timed
from peers import PEERS, Task

import wordkiln
from wordkiln.settings import TrainingOptions

# word2vecf's own defaults.
DEPS = {"negative": 15, "sample": 0, "learning_rate": 0.025}


def ours(task: Task) -> tuple[float, wordkiln.Vectors]:
    options = task.training.model_dump(exclude={"keep_contexts", "scale_epochs"}, exclude_none=True)
    flags = flags_of(options | {"threads": task.threads})
    corpus = task.corpus / "dep.contexts" if task.corpus.is_dir() else task.corpus
    cost = timed(COMMAND, "train", corpus, "--out", task.scratch / "model", *flags, quiet=True)
    # Without n-grams, so that every side is scored on the same pairs.
    model = wordkiln.load_vectors(task.scratch / "model")
    return cost.seconds, wordkiln.Vectors(model.words, model.matrix)


def _cells(own: list[float], peers: list[float]) -> list[str]:
    """Each side is its seconds and then its scores."""
    (seconds, peer_seconds), *scores = zip(own, peers, strict=True)
    times = [f"{seconds:.1f}, {peer_seconds:.1f}", f"{peer_seconds / seconds:.1f}×"]
    return times + [f"{score:.3f}, {peer_score:.3f}" for score, peer_score in scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--benchmark", action="append", default=["simlex999"])
    parser.add_argument("--model", nargs="+", default=list(PEERS))
    parser.add_argument("--dim", type=int, nargs="+", default=[100])
    parser.add_argument("--threads", type=int, nargs="+", default=[2])
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--skip", nargs="+", default=[], help="peers to leave out")
    parser.add_argument("--out", type=Path, help="a folder to keep the corpus's tokens and pairs in")
    given = parser.parse_args()
    compile_package()
    describe_machine()

    with tempfile.TemporaryDirectory() as temporary:
        folder = given.out or Path(temporary)
        run = wordkiln.run(
            given.inputs, folder / "run", until="contexts" if "deps" in given.model else "split"
        )
        corpora = {"tokens": wordkiln.export(run.folder, "tokens", folder / "tokens.txt", force=True)}
        if "deps" in given.model:
            corpora["pairs"] = wordkiln.export(run.folder, "contexts", folder / "pairs", force=True)
        print(f"{run.tokens:,} tokens, {given.epochs} epochs. Means of {given.seeds} seeds.")
        print("Seconds and Spearman's correlations are wordkiln's, then the peer's.\n")
        figures = ["dimensions", "threads", "seconds", "lead", *(Path(name).stem for name in given.benchmark)]
        print_row("model", "peer", *figures)
        print_row("---", "---", *["---:"] * len(figures))
        for model, dim, threads in itertools.product(given.model, given.dim, given.threads):
            peers = [peer for peer in PEERS[model] if peer.name not in given.skip]
            sides = {"wordkiln": ours} | {peer.name: peer.train for peer in peers if not peer.missing}
            rows: dict[str, list[list[float]]] = {name: [] for name in sides}
            for seed, name in itertools.product(range(1, given.seeds + 1), sides):
                options = TrainingOptions(epochs=given.epochs, seed=seed, **DEPS if model == "deps" else {})
                with tempfile.TemporaryDirectory(dir=folder) as scratch:
                    corpus = corpora["pairs" if model == "deps" else "tokens"].absolute()
                    task = Task(corpus, options.for_model(model, dim), threads, Path(scratch).absolute())
                    seconds, vectors = sides[name](task)
                    scores = wordkiln.evaluate(vectors, given.benchmark)
                    rows[name].append([seconds, *(score.spearman or 0 for score in scores)])
            means = {name: list(map(statistics.mean, zip(*runs, strict=True))) for name, runs in rows.items()}
            for peer in peers:
                if peer.missing:
                    print(f"{peer.name} is left out: PATH lacks {', '.join(peer.missing)}", file=sys.stderr)
                else:
                    print_row(
                        f"`{model}`", peer.name, dim, threads, *_cells(means["wordkiln"], means[peer.name])
                    )


if __name__ == "__main__":
    main()
