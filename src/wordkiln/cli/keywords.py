"""The `keywords` command."""

from typing import Annotated

import typer

import wordkiln
from wordkiln.cli import display, options

_SHOWN_ROWS = 20


def keywords(
    context: typer.Context,
    run: options.Run,
    by: options.By = None,
    group: options.Group = None,
    against: options.Against = None,
    unit: options.Unit = None,
    control: options.Control = None,
    where: options.Where = None,
    items: Annotated[
        str | None, options.value("What to count: words (the default), lemmas or terms.", "KIND")
    ] = None,
    min_count: Annotated[
        int | None, options.value("The uses that an item needs in all groups together (default 20).", "N")
    ] = None,
    limit: Annotated[
        int | None,
        options.value("The most rows for a group (default: 20, or all for --out and --json).", "N"),
    ] = None,
    as_json: options.AsJson = False,
    out: options.TableOut = None,
    force: options.Force = False,
) -> None:
    """Find the words, lemmas or terms that are more frequent in a part of a run's corpus."""
    given = options.given(context)
    if not (as_json or out):
        given.setdefault("limit", _SHOWN_ROWS)
    display.show_results(wordkiln.keywords(**given), as_json, out)
