"""The `resume` command."""

from typing import Annotated

import typer
from typer import Option

import wordkiln
from wordkiln.cli import display, options
from wordkiln.cli.resuming import resumable
from wordkiln.cli.settings import with_settings
from wordkiln.settings import RunSettings


@with_settings(RunSettings, only=["time_limit"])
def resume(
    context: typer.Context,
    run: options.Run,
    retry_quarantined: Annotated[
        bool, Option("--retry-quarantined", help="Try again the sentences that the parser failed on.")
    ] = False,
    workers: options.Workers = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    dashboard: options.Dashboard = None,
    worker_memory: options.WorkerMemory = None,
    profile: options.Profile = False,
    **settings: object,
) -> None:
    """Finish an interrupted run."""
    with resumable(run, context):
        display.show_outcome(wordkiln.resume(**options.given(context)))
