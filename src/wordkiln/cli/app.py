"""The table of commands."""

from collections import Counter
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from wordkiln.cli.compare import compare
from wordkiln.cli.convert import convert
from wordkiln.cli.demo import demo
from wordkiln.cli.evaluate import evaluate
from wordkiln.cli.explore import explore
from wordkiln.cli.export import export
from wordkiln.cli.fetch import fetch
from wordkiln.cli.keywords import keywords
from wordkiln.cli.neighbors import neighbors
from wordkiln.cli.propose import propose
from wordkiln.cli.refine import refine
from wordkiln.cli.relations import relations
from wordkiln.cli.report import report
from wordkiln.cli.resume import resume
from wordkiln.cli.run import run
from wordkiln.cli.search import search
from wordkiln.cli.sketch import sketch
from wordkiln.cli.status import status
from wordkiln.cli.train import train
from wordkiln.cli.trend import trend
from wordkiln.errors import SettingsError

COMMANDS = (
    demo,
    run,
    resume,
    status,
    explore,
    search,
    sketch,
    trend,
    export,
    train,
    refine,
    convert,
    evaluate,
    relations,
    propose,
    neighbors,
    keywords,
    compare,
    report,
    fetch,
)

app = typer.Typer(
    help="Train word vectors on your own text, and find out how good they are. "
    "Start with `wordkiln demo`, or `wordkiln run FOLDER --out RUN`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


class _StrictCommand(TyperCommand):
    """Refuses a second value for an option that takes one. Typer would silently keep the last."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        _, _, given = self.make_parser(context).parse_args(args=list(arguments))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise SettingsError(
                    f"{option.opts[0]} is given {times} times, but takes one value. Keep one."
                )
        return super().parse_args(context, arguments)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"wordkiln {version('wordkiln')}")
        raise typer.Exit


@app.callback()
def _options_of_every_command(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


for command in COMMANDS:
    app.command(cls=_StrictCommand)(command)
