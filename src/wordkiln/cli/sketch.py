"""The `sketch` command."""

from typing import Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, options


def sketch(
    context: typer.Context,
    run: options.Run,
    word: Annotated[str, Argument(help="A word, or a term in quotes.", metavar="WORD")],
    pos: Annotated[
        str | None, Option(help="Its part of speech, such as NOUN (default: its commonest).", metavar="TAG")
    ] = None,
    versus: Annotated[str | None, Option(help="Contrast it with another word.", metavar="WORD")] = None,
    by: options.By = None,
    group: options.Group = None,
    unit: options.Unit = None,
    control: options.Control = None,
    where: options.Where = None,
    limit: Annotated[
        int | None, Option(help="The most collocates a relation (default 10).", metavar="N")
    ] = None,
    min_count: Annotated[
        int | None,
        Option(
            help="A collocate's fewest uses (default: 2, 5 in a contrast, 1 for a rare word).", metavar="N"
        ),
    ] = None,
    as_json: options.AsJson = False,
    out: options.TableOut = None,
    force: options.Force = False,
) -> None:
    """Show what goes with a word: its objects, subjects, modifiers and so on."""
    display.show_results(wordkiln.sketch(**options.given(context)), as_json, out)
