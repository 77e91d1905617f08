"""The `neighbors` command and its table."""

import sys
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import wordkiln
from wordkiln.cli import options
from wordkiln.cli.display import show_footnotes, show_json, show_table
from wordkiln.errors import printable
from wordkiln.models.marks import footnote, marked

if TYPE_CHECKING:
    from wordkiln.api.neighbors import Neighbors


def neighbors(
    context: typer.Context,
    vectors: options.AnyVectors,
    word: Annotated[list[str], Option(help="A word to look up. Repeatable.")],
    top: Annotated[int, Option(help="How many neighbours.", metavar="N")] = 10,
    limit: options.Limit = None,
    explain: Annotated[
        bool, Option("--explain", help="For deps models, show the contexts that words share, in sentences.")
    ] = False,
    run: Annotated[
        Path | None,
        Option("--run", help="For --explain: the run of a model that is outside it.", metavar="RUN"),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show each model's nearest words, side by side."""
    found = wordkiln.neighbors(**options.given(context))
    if not any(nearest is not None for by_model in found.values() for nearest in by_model.values()):
        close = ", ".join(each for spellings in found.suggestions.values() for each in spellings)
        hint = f" Close spellings: {printable(close)}." if close else ""
        raise wordkiln.WordkilnError(
            f"{', '.join(word)}: not in the vocabulary of {', '.join(vectors)}.{hint}"
        )
    if not as_json:
        _show_neighbors(found)
        show_footnotes(found.refined)
        _show_explanations(found)
    elif explain:
        show_json({"neighbors": found.nearest, "explanations": found.explanations, "refined": found.refined})
    else:
        # The JSON's keys are words and models, so it has no place for this.
        for name, mark in found.refined.items():
            print(printable(footnote(name, mark)), file=sys.stderr)
        show_json(found.nearest)


def _show_neighbors(found: "Neighbors") -> None:
    for number, (word, by_model) in enumerate(found.items()):
        columns = [
            ["(unknown word)"] if nearest is None else [f"{cosine:.2f} {other}" for other, cosine in nearest]
            for nearest in by_model.values()
        ]
        if number > 0:
            print()
        close = found.suggestions.get(word)
        print(printable(f"{word} (close spellings: {', '.join(close)})" if close else word))
        names = [marked(name, found.refined.get(name)) for name in by_model]
        show_table(names, zip_longest(*columns, fillvalue=""), text_columns=len(columns))


def _show_explanations(found: "Neighbors") -> None:
    for model, explanations in found.explanations.items():
        for each in explanations:
            ending = ":" if each.contexts else " no context."
            lines = [f"In {model}, {each.word} and {each.other} share{ending}"]
            for shared in each.contexts:
                lines.append(f"  {shared.context} ({shared.counts[0]} and {shared.counts[1]} times)")
                lines += [f"      {sentence}" for sentence in shared.sentences]
            print("", *map(printable, lines), sep="\n")
