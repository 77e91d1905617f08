"""The `convert` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, options


def convert(
    context: typer.Context,
    vectors: Annotated[str, Argument(help="A model folder, a vector file, or spacy:NAME.")],
    out: Annotated[Path, Argument(help="A .txt, .vec or .bin file, a folder, or - for standard output.")],
    format: Annotated[
        str | None,
        Option(
            help="word2vec, word2vec-binary, glove, fasttext, spacy or folder (default: from OUT's name).",
            metavar="NAME",
        ),
    ] = None,
    limit: options.Limit = None,
    words: Annotated[
        Path | None, Option(help="Keep only the words in this file, one per line.", metavar="FILE")
    ] = None,
    contexts: Annotated[
        bool, Option("--contexts", help="Write the context vectors instead of the word vectors.")
    ] = False,
    trust_pickle: Annotated[
        bool, Option("--trust-pickle", help="Open a pickled gensim model, which can run any code.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace OUT if it exists.")] = False,
) -> None:
    """Write vectors in another format."""
    from wordkiln.formats.outputs import is_standard_output

    written = wordkiln.convert(**options.given(context))
    if not is_standard_output(out):
        display.show_saved(written, out)
