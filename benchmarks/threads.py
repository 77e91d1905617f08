"""Training on threads: its time beside another wordkiln's, and a projection to many cores."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from measure import COMMAND, describe_machine, timed
from projection import project

import wordkiln
from wordkiln.models.training.kinds import MODEL_KINDS, PAIRS


def compare(given: argparse.Namespace, scratch: Path) -> None:
    """Models of tokens train on the start of the run's text, and the others on the run."""
    text, tiny = scratch / "text.txt", scratch / "tiny.txt"
    tiny.write_text("a b\nb a\n" * 5000)
    with wordkiln.export(given.run, "tokens", scratch / "all.txt").open() as lines, text.open("w") as start:
        tokens = 0
        for line in lines:
            start.write(line)
            tokens += line.count(" ") + 1
            if tokens >= given.tokens:
                break

    def train(command: Path, corpus: Path, model: str, dim: int) -> tuple[float, float]:
        flags = "--model", model, "--dim", dim, "--threads", given.threads, "--epochs", given.epochs
        out = scratch / "model"
        shutil.rmtree(out, ignore_errors=True)
        cost = timed(command, "train", corpus, *flags, "--no-keep-contexts", "--out", out, quiet=True)
        return cost.seconds, json.loads((out / "model.json").read_text())["seconds"]

    print(f"{given.threads} threads, {given.epochs} epochs. Seconds here, then with {given.other}.")
    for model in given.model:
        reads = MODEL_KINDS[model].reads
        # So that neither side is timed as it compiles.
        for command in (COMMAND, given.other):
            train(command, tiny, model if len(reads) == 1 else "wang2vec-skipgram", 1)
        for dim in given.dim:
            corpus = given.run if PAIRS in reads else text
            ours, theirs = (train(command, corpus, model, dim) for command in (COMMAND, given.other))
            cells = (
                f"{label} {here:.2f}, {there:.2f} ({there / here:.2f}x)"
                for label, here, there in zip(("command", "training"), ours, theirs, strict=True)
            )
            print(f"{model}-{dim}", *cells, sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    comparing, projecting = modes.add_parser("compare"), modes.add_parser("project")
    for mode in (comparing, projecting):
        mode.add_argument("run", type=Path, help="a run with its contexts")
        mode.add_argument(
            "--model", nargs="+", default=[name for name, kind in MODEL_KINDS.items() if kind.learner]
        )
    comparing.add_argument("other", type=Path, help="the other wordkiln command")
    comparing.add_argument("--dim", type=int, nargs="+", default=[100, 300])
    comparing.add_argument("--threads", type=int, default=2)
    comparing.add_argument("--epochs", type=int, default=2)
    comparing.add_argument("--tokens", type=int, default=4_000_000)
    projecting.add_argument("--dim", type=int, default=100)
    projecting.add_argument("--threads", type=int, nargs="+", default=[32, 64])
    projecting.add_argument("--repeat", type=int, default=1, help="for a corpus so many times as long")
    given = parser.parse_args()
    describe_machine()
    for model in given.model if given.mode == "project" else ():
        with tempfile.TemporaryDirectory() as scratch:
            project(given.run, model, given.dim, given.repeat, given.threads, Path(scratch))
    if given.mode == "compare":
        with tempfile.TemporaryDirectory() as scratch:
            compare(given, Path(scratch))


if __name__ == "__main__":
    main()
