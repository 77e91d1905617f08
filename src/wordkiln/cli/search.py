"""The `search` command."""

from typing import Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, options

_SHOWN_ROWS = 20


def search(
    context: typer.Context,
    run: options.Run,
    query: Annotated[
        str,
        Argument(help="A word, a phrase, or CQL such as '\\[lemma=\"raise\"] -dobj-> _'.", metavar="QUERY"),
    ],
    count: Annotated[bool, Option("--count", help="Print only the number of hits.")] = False,
    count_by: Annotated[
        list[str] | None,
        Option(
            help="Tabulate by a labelled token's attribute, such as v.lemma, or by a field. Repeatable.",
            metavar="NAME",
        ),
    ] = None,
    where: options.Where = None,
    limit: Annotated[
        int | None, Option(help="The most rows (default: 20, or all for --out and --json).", metavar="N")
    ] = None,
    sort: Annotated[str | None, Option(help="Sort by left, match, right or a field.", metavar="PART")] = None,
    sample: Annotated[int | None, Option(help="Take this many hits at random.", metavar="N")] = None,
    seed: Annotated[int | None, Option(help="The sample's seed (default 0).", metavar="N")] = None,
    as_json: options.AsJson = False,
    out: options.TableOut = None,
    force: options.Force = False,
) -> None:
    """Find a word, phrase or grammatical pattern in a run's corpus, and show or count its uses."""
    given = options.given(context)
    if not (count or sample or as_json or out):
        given.setdefault("limit", _SHOWN_ROWS)
    results = wordkiln.search(**given)
    if isinstance(results, int):
        print(results)
    else:
        display.show_results(results, as_json, out)
