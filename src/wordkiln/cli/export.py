"""The `export` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import wordkiln
from wordkiln.cli import options


def export(
    run: options.Run,
    what: Annotated[
        str,
        Argument(help="sentences, tokens, phrases, conllu, contexts, quarantine or dropped.", metavar="WHAT"),
    ],
    out: Annotated[
        Path,
        Option(help="The file to write, or - for standard output. For contexts, a folder.", metavar="PATH"),
    ],
    where: options.Where = None,
    recipe: options.Recipe = None,
    force: options.Force = False,
) -> None:
    """Write a run's sentences, parses, phrases or contexts as text, or list what it left out."""
    wordkiln.export(run, what, out, where=where, recipe=recipe, force=force)
