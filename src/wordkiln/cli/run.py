"""The `run` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, options
from wordkiln.cli.resuming import resumable
from wordkiln.cli.settings import with_settings
from wordkiln.settings import RunSettings


@with_settings(RunSettings)
def run(
    context: typer.Context,
    inputs: Annotated[
        list[str],
        Argument(help="The corpus: files, folders or patterns such as 'news/*.txt'.", metavar="INPUT..."),
    ],
    out: Annotated[
        Path, Option(help="The run folder, which will hold the models and the report.", metavar="RUN")
    ],
    config: Annotated[Path | None, Option(help="A TOML file of settings.", metavar="FILE")] = None,
    reset: Annotated[
        list[str] | None,
        Option(
            help="Put a setting that the run has stored back to its default. Repeatable.", metavar="SETTING"
        ),
    ] = None,
    redo: Annotated[
        bool, Option("--redo", help="Do the work again if the inputs, text settings or parser changed.")
    ] = False,
    workers: options.Workers = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    dashboard: options.Dashboard = None,
    worker_memory: options.WorkerMemory = None,
    profile: options.Profile = False,
    **settings: object,
) -> None:
    """Turn a corpus into trained vectors and a report.

    It splits the text into sentences, parses them, trains the models and scores them.
    The run folder remembers its settings, so a second command does only what is left.
    """
    with resumable(out, context):
        arguments = options.given(context)
        # As strings, they could be taken for texts.
        arguments["inputs"] = [Path(name) for name in inputs]
        display.show_outcome(wordkiln.run(**arguments))
