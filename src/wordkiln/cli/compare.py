"""The `compare` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import wordkiln
from wordkiln.analysis.compare.results import PAGE, Comparison, rows_as_json
from wordkiln.cli import display, options
from wordkiln.cli.stopping import outlast_the_terminal, stoppable
from wordkiln.errors import printable

_SHOWN_WORDS, _SHOWN_CONTEXTS = 20, 3


def compare(
    context: typer.Context,
    run: options.Run,
    group: options.Group = None,
    by: options.By = None,
    against: options.Against = None,
    unit: options.Unit = None,
    control: options.Control = None,
    word: Annotated[
        list[str] | None, Option(help="Test only this word, which is quick. Repeatable.", metavar="WORD")
    ] = None,
    where: options.Where = None,
    out: Annotated[
        Path | None,
        Option(help="A folder for the table, JSON and page (default: under RUN/comparisons).", metavar="DIR"),
    ] = None,
    min_count: Annotated[
        int | None,
        Option(help="How often a word must occur in a group to be tested (default 20).", metavar="N"),
    ] = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    dashboard: options.Dashboard = None,
    worker_memory: options.WorkerMemory = None,
) -> None:
    """Find the words that are used differently in parts or periods of a run's corpus."""
    outlast_the_terminal()
    with stoppable(lambda: sys.argv[1:]):
        comparison = wordkiln.compare(**options.given(context))
    if as_json:
        print(rows_as_json(comparison.words, comparison.untested if word else ()))
        print(*map(printable, comparison.notes), sep="\n", file=sys.stderr)
    else:
        _show(comparison, is_chosen=bool(word))


def _show(comparison: Comparison, is_chosen: bool) -> None:
    groups = comparison.groups
    sizes = ([each.name, f"{each.units:,}", f"{each.documents:,}", f"{each.tokens:,}"] for each in groups)
    display.show_table(["group", "units", "documents", "tokens"], sizes)
    print()
    if comparison.words:
        print(f"{printable(comparison.summary)}.\n")
    if shown := comparison.words if is_chosen else comparison.significant[:_SHOWN_WORDS]:
        rows = []
        for row in shown:
            sides = (f"{name}: {' '.join(row.groups[name].contexts[:_SHOWN_CONTEXTS])}" for name in row.ends)
            rows.append([row.word, *sides, f"{row.shift:.2f}", row.interval, row.shown_p_value])
        display.show_table(["word", "key collocates", "", "shift", "95% interval", "p"], rows, text_columns=3)
        print()
    for each in comparison.untested if is_chosen else []:
        print(printable(f"{each.word!r} was not tested: {each.reason}"))
    print(*map(printable, comparison.notes), sep="\n")
    if comparison.folder:
        print(
            "",
            printable(f"The page, with the table and the JSON beside it: {comparison.folder / PAGE}"),
            sep="\n",
        )
