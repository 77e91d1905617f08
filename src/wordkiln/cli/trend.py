"""The `trend` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

import wordkiln
from wordkiln.cli import display, options
from wordkiln.cli.options import value


def trend(
    context: typer.Context,
    run: options.Run,
    query: Annotated[list[str], Argument(help="Words, phrases or CQL, as for `search`.", metavar="QUERY...")],
    over: Annotated[
        str, value("A field of numbers or dates, such as year, date:month or year:decade.", "FIELD")
    ],
    by: options.By = None,
    group: options.Group = None,
    unit: options.Unit = None,
    where: options.Where = None,
    axis: Annotated[
        str | None,
        value("Follow how the contexts lie between two poles, as in good,happy:bad,sad.", "WORDS:WORDS"),
    ] = None,
    model: Annotated[
        str | None, value("For --axis, one of the run's models, or any vectors (default: its best).", "MODEL")
    ] = None,
    figure: Annotated[Path | None, value("Draw it as .pdf, .svg or .png.", "FILE")] = None,
    as_json: options.AsJson = False,
    out: options.TableOut = None,
    force: options.Force = False,
) -> None:
    """Follow words over time: their frequency or their contexts, its slope, and when it changed."""
    display.show_results(wordkiln.trend(**options.given(context)), as_json, out)
