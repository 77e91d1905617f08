"""The `fetch` command."""

from typing import Annotated

from typer import Argument, Option

import wordkiln


def fetch(
    resources: Annotated[
        list[str] | None,
        Argument(
            help="wordnet, wordnet:path, punkt_tab, hf:NAME, a benchmark or a parser "
            "(default: what a run needs)."
        ),
    ] = None,
    lang: Annotated[str, Option(help="The language.", metavar="CODE")] = "en",
) -> None:
    """Download a parser, WordNet and benchmarks now, for a machine that will be offline."""
    for name, path in wordkiln.fetch(*resources or (), lang=lang).items():
        print(f"{name}: {path}")
