"""`wordkiln train` beside each model's original: the same text and settings, taking turns.

It uses the peers that it finds on PATH, and names the rest. wang2vec's program is expected as `wang2vec`.
"""

import argparse
import itertools
import statistics
import tempfile
from pathlib import Path

from measure import COMMAND, describe_machine, timed
from peers import PEERS, Task

import wordkiln
from wordkiln.settings import TrainingOptions

# word2vecf's own defaults.
DEPS = {"negative": 15, "sample": 0, "learning_rate": 0.025}


def ours(task: Task) -> tuple[float, wordkiln.Vectors]:
    options = task.training.model_dump(exclude={"keep_contexts"}, exclude_none=True) | {
        "threads": task.threads
    }
    flags = [part for name, value in options.items() for part in ("--" + name.replace("_", "-"), value)]
    corpus = task.corpus / "dep.contexts" if task.corpus.is_dir() else task.corpus
    cost = timed(COMMAND, "train", corpus, "--out", task.scratch / "model", *flags, quiet=True)
    # Without n-grams, so that every side is scored on the same pairs.
    model = wordkiln.load_vectors(task.scratch / "model")
    return cost.seconds, wordkiln.Vectors(model.words, model.matrix)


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
    describe_machine()

    with tempfile.TemporaryDirectory() as temporary:
        folder = given.out or Path(temporary)
        run = wordkiln.run(
            given.inputs, folder / "run", until="contexts" if "deps" in given.model else "split"
        )
        text = wordkiln.export(run.folder, "tokens", folder / "tokens.txt")
        pairs = wordkiln.export(run.folder, "contexts", folder / "pairs") if "deps" in given.model else text
        print(f"{run.tokens:,} tokens, {given.epochs} epochs. Means of {given.seeds} seeds.")
        print("Seconds, then Spearman on", ", ".join(Path(name).stem for name in given.benchmark))
        for model, dim, threads in itertools.product(given.model, given.dim, given.threads):
            sides = {"wordkiln": ours}
            for peer in PEERS[model]:
                if peer.missing:
                    print(f"{peer.name} is left out: PATH lacks {', '.join(peer.missing)}")
                elif peer.name not in given.skip:
                    sides[peer.name] = peer.train
            rows: dict[str, list[list[float]]] = {name: [] for name in sides}
            for seed, name in itertools.product(range(1, given.seeds + 1), sides):
                options = TrainingOptions(epochs=given.epochs, seed=seed, **DEPS if model == "deps" else {})
                with tempfile.TemporaryDirectory(dir=folder) as scratch:
                    corpus = (pairs if model == "deps" else text).absolute()
                    task = Task(corpus, options.for_model(model, dim), threads, Path(scratch).absolute())
                    seconds, vectors = sides[name](task)
                    rows[name].append(
                        [seconds, *(s.spearman or 0 for s in wordkiln.evaluate(vectors, given.benchmark))]
                    )
            means = {name: list(map(statistics.mean, zip(*runs, strict=True))) for name, runs in rows.items()}
            for name, (seconds, *scores) in means.items():
                ratio = f"{seconds / means['wordkiln'][0]:.1f}x" if name != "wordkiln" else ""
                label = f"{model}, {dim} dimensions, {threads} threads, {name}:"
                print(label, f"{seconds:.1f}", *(f"{score:.3f}" for score in scores), ratio, flush=True)


if __name__ == "__main__":
    main()
