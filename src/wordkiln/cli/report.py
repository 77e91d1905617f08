"""The `report` command."""

import wordkiln
from wordkiln.cli import options


def report(run: options.Run) -> None:
    """Write a run's report.html and tables again from its stored scores."""
    print(wordkiln.report(run))
