"""The `status` command."""

import wordkiln
from wordkiln.cli import display, options


def status(run: options.Run, as_json: options.AsJson = False) -> None:
    """Show a run's progress and counts, while it runs or afterwards."""
    (display.show_json if as_json else display.show_status)(wordkiln.status(run))
