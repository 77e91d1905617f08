"""The `neighbors` command and its table."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import wordkiln
from wordkiln.cli import options
from wordkiln.cli.display import show_json, show_table
from wordkiln.errors import printable
from wordkiln.models.marks import footnote

if TYPE_CHECKING:
    from wordkiln.api.neighbors import Neighbors


def neighbors(
    context: typer.Context,
    vectors: options.AnyVectors,
    word: Annotated[
        list[str], Option(help="A word, a phrase, or a sum such as 'king - man + woman'. Repeatable.")
    ],
    top: Annotated[int, Option(help="How many neighbours to show.", metavar="N")] = 10,
    limit: options.Limit = None,
    inflections: Annotated[
        bool, Option("--inflections", help="List a word's forms and terms among its neighbours.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="For deps models, show the contexts that words share, in sentences.")
    ] = False,
    run: Annotated[
        Path | None,
        Option(
            "--run",
            help="For --explain, the run that trained a model which is stored elsewhere.",
            metavar="RUN",
        ),
    ] = None,
    where: options.Where = None,
    as_json: options.AsJson = False,
    notes: Annotated[
        bool, Option("--notes", help="Print JSON that also has lemmas, n-grams, counts, forms and terms.")
    ] = False,
) -> None:
    """Show each model's nearest words, side by side."""
    arguments = options.given(context)
    del arguments["notes"]
    found = wordkiln.neighbors(**arguments)
    if not any(nearest is not None for by_model in found.values() for nearest in by_model.values()):
        close = ", ".join(each for spellings in found.suggestions.values() for each in spellings)
        hint = f" Close spellings: {printable(close)}." if close else ""
        all_notes = (each for by_model in found.notes.values() for each in by_model.values())
        unknown = dict.fromkeys(
            term for each in all_notes for term, match in each.matches.items() if not match
        )
        raise wordkiln.WordkilnError(
            f"{printable(', '.join(unknown))}: not in the vocabulary of {', '.join(vectors)}.{hint}"
        )
    if notes or (as_json and explain):
        whole = {"neighbors": found.nearest, "explanations": found.explanations, "refined": found.refined}
        show_json(whole | {"notes": found.notes})
    elif as_json:
        _show_plain_json(found)
    else:
        _show_neighbors(found)
        _show_explanations(found)


def _show_plain_json(found: "Neighbors") -> None:
    """Its keys are words and models, which scripts look up, so marks and notes go beside it."""
    for line in [remark for word in found for remark in found.remarks(word)]:
        print(printable(line), file=sys.stderr)
    for name, mark in found.refined.items():
        print(printable(footnote(name, mark)), file=sys.stderr)
    show_json(found.nearest)


def _show_neighbors(found: "Neighbors") -> None:
    for number, word in enumerate(found):
        if number > 0:
            print()
        title, header, rows = found.table(word)
        print(printable(title))
        show_table(header, rows, text_columns=len(header))
        for remark in found.remarks(word):
            print(printable(remark))
    if footnotes := found.footnotes():
        print("", *map(printable, footnotes), sep="\n")


def _show_explanations(found: "Neighbors") -> None:
    for model, explanations in found.explanations.items():
        for each in explanations:
            ending = ":" if each.contexts else " no context."
            lines = [f"In {model}, {each.word} and {each.other} share{ending}"]
            for shared in each.contexts:
                lines.append(f"  {shared.context} ({shared.counts[0]} and {shared.counts[1]} times)")
                lines += [f"      {sentence}" for sentence in shared.sentences]
            print("", *map(printable, lines), sep="\n")
