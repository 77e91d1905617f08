"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import wordkiln
from wordkiln.cli import display, options
from wordkiln.cli.resuming import resumable


def demo(
    context: typer.Context,
    out: Annotated[Path, Option(help="The run folder.")] = Path("wordkiln-demo"),
    workers: options.Workers = None,
) -> None:
    """Try wordkiln on a small sample of Wikipedia that comes with it."""
    with resumable(out, context):
        display.show_outcome(wordkiln.demo(out, workers=workers), own_corpus_next=True)
