"""The `train` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, options
from wordkiln.cli.settings import with_settings
from wordkiln.cli.stopping import outlast_the_terminal, stoppable
from wordkiln.models.training.kinds import MODEL_KINDS
from wordkiln.settings import TrainingOptions
from wordkiln.settings.base import listed

# It has no cluster to close, and need not wait for a thread that is compiling a kernel.
_SECONDS_TO_TIDY_UP = 1


@with_settings(TrainingOptions)
def train(
    context: typer.Context,
    corpus: Annotated[
        Path, Argument(help="A run folder, a tokenised text file or, for deps, a file of word-context pairs.")
    ],
    out: Annotated[
        Path,
        Option(help="A model folder, a .txt, .vec or .bin file, or - for standard output.", metavar="PATH"),
    ],
    model: Annotated[str, Option(help=f"{listed(list(MODEL_KINDS), 'or')}.", metavar="NAME")] = "skipgram",
    dim: Annotated[
        int | None, Option(help="Dimensions (default: those of --init, or 100; blend 300).", metavar="N")
    ] = None,
    init: Annotated[
        str | None,
        Option(help="Start from these vectors, in any format, and add the new words.", metavar="MODEL"),
    ] = None,
    threads: Annotated[int | None, Option(help="Threads (default: all cores).", metavar="N")] = None,
    recipe: options.Recipe = None,
    force: options.Force = False,
    **settings: object,
) -> None:
    """Train one model on a run or on a tokenised file.

    If it is interrupted, the same command continues from its last checkpoint.
    """
    outlast_the_terminal()
    with stoppable(lambda: sys.argv[1:], _SECONDS_TO_TIDY_UP):
        vectors = wordkiln.train(**options.given(context))
    display.show_saved(vectors, out)
