"""The `refine` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, options
from wordkiln.cli.stopping import stoppable


def refine(
    context: typer.Context,
    vectors: Annotated[str, Argument(help="A model folder, a vector file, or spacy:NAME.")],
    out: Annotated[Path, Option(help="The new model: a folder, or a .vec or .bin file.", metavar="PATH")],
    lexicon: Annotated[
        list[str] | None,
        Option(help="wordnet, or a file of synonyms and antonyms. Repeatable.", metavar="wordnet|FILE"),
    ] = None,
    teacher: Annotated[
        str | None, Option(help="A larger model to learn from: any vectors, or hf:NAME.", metavar="VECTORS")
    ] = None,
    hold_out: Annotated[
        list[str] | None,
        Option(
            help="Leave this benchmark's pairs out of the lexicon, and measure how much of its score is "
            "still the lexicon's. `relations` leaves out the words that `wordkiln relations` tests. "
            "Repeatable.",
            metavar="BENCHMARK",
        ),
    ] = None,
    lang: options.ModelLang = None,
    force: options.Force = False,
) -> None:
    """Improve vectors with WordNet, your own synonyms and antonyms, or a larger model."""
    # An encoder's work is kept, so the same command goes on from there.
    with stoppable(lambda: sys.argv[1:]):
        display.show_saved(wordkiln.refine(**options.given(context)), out)
