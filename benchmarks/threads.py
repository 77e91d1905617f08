"""Training on threads, projected to many cores for each kind of model. projection.py has the method."""

import argparse
import tempfile
from pathlib import Path

from measure import describe_machine
from projection import project

from wordkiln.models.training.kinds import MODEL_KINDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run with its contexts")
    trained = [name for name, kind in MODEL_KINDS.items() if kind.learner]
    parser.add_argument("--model", nargs="+", default=trained)
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--threads", type=int, nargs="+", default=[32, 64])
    parser.add_argument("--repeat", type=int, default=1, help="for a corpus so many times as long")
    given = parser.parse_args()
    describe_machine()
    for model in given.model:
        with tempfile.TemporaryDirectory() as scratch:
            project(given.run, model, given.dim, given.repeat, given.threads, Path(scratch))


if __name__ == "__main__":
    main()
