"""The `propose` command."""

import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import wordkiln
from wordkiln.cli import options
from wordkiln.terminal import unless_lost

if TYPE_CHECKING:
    from wordkiln.analysis.propose.extension import Extension
    from wordkiln.analysis.propose.results import Proposals

_SHEET, _LEXICON = "Step 1: a sheet to review", "Step 2: a lexicon of the accepted words"


def propose(
    context: typer.Context,
    run: options.Run,
    out: Annotated[
        Path, Option(help="The review sheet (.tsv or .csv) or, with --accepted, the lexicon.", metavar="FILE")
    ],
    where: options.Where = None,
    model: Annotated[
        str | None,
        Option(
            help="One of the run's models, or any vectors (default: its best).",
            metavar="NAME|VECTORS",
            rich_help_panel=_SHEET,
        ),
    ] = None,
    min_count: Annotated[
        int | None,
        Option(
            help="How often a word must occur (default: 5, or once in two million words).",
            metavar="N",
            rich_help_panel=_SHEET,
        ),
    ] = None,
    against: Annotated[
        Path | None,
        Option(
            help="A run of general text. Terms that it has about as often are left out.",
            metavar="RUN",
            rich_help_panel=_SHEET,
        ),
    ] = None,
    new_senses: Annotated[
        bool,
        Option(
            "--new-senses",
            help="List the words that WordNet has, but not in the corpus's sense.",
            rich_help_panel=_SHEET,
        ),
    ] = False,
    teacher: Annotated[
        str | None,
        Option(
            help="A text encoder, which reads the definitions to choose better hypernyms.",
            metavar="hf:NAME",
            rich_help_panel=_SHEET,
        ),
    ] = None,
    accepted: Annotated[
        Path | None,
        Option(help="The sheet, with its accept column filled in.", metavar="FILE", rich_help_panel=_LEXICON),
    ] = None,
    base: Annotated[
        str | None,
        Option(
            help="The lexicon to extend (default: omw-en31:1.4, omw-pt:1.4 and so on), or its WN-LMF file.",
            metavar="ID:VERSION|FILE",
            rich_help_panel=_LEXICON,
        ),
    ] = None,
    force: options.Force = False,
) -> None:
    """Find words, terms and senses that WordNet lacks, and make a lexicon of those you accept."""
    from wordkiln.analysis.propose.results import Proposals
    from wordkiln.formats.outputs import is_standard_output

    result = wordkiln.propose(**options.given(context))
    name, stream = ("standard output", sys.stderr) if is_standard_output(out) else (str(out), sys.stdout)
    if isinstance(result, Proposals):
        message = _sheet_message(result, name, run, "SHEET" if is_standard_output(out) else name)
    else:
        message = _lexicon_message(result, name)
    with unless_lost(stream):
        print(message, file=stream)


def _sheet_message(proposals: "Proposals", out: str, run: Path, sheet: str) -> str:
    if not proposals:
        return (
            f"Nothing that WordNet lacks is frequent enough, so {out} has no rows. Try a lower --min-count."
        )
    kinds, entries = Counter(each.kind for each in proposals), Counter(each.entry for each in proposals)
    if kinds["sense"]:
        parts = [f"Saved to {out}. Words that may have a new sense: {kinds['sense']:,}."]
    else:
        parts = [
            f"Saved to {out}. Words: {kinds['word']:,}. Terms: {kinds['term']:,}. "
            f"Respellings: {kinds['respelling']:,}.\n"
            f"Likely to deserve an entry: {entries['likely']:,}, which come first.",
            _checks_message(proposals),
        ]
    command = ["wordkiln", "propose", str(run), "--accepted", sheet, "--out", "lexicon.xml"]
    parts.append(
        "In a spreadsheet, write under `accept` 1 to 5 for a hypernym, or `same` for the synset. Then:\n"
        f"  {shlex.join(command)}"
    )
    return "\n\n".join(parts)


def _checks_message(proposals: "Proposals") -> str:
    from wordkiln.formats.results import aligned

    if not proposals.checks:
        return (
            "The corpus has too few of WordNet's words to test the hypernyms on, so no row has a confidence."
        )
    rows = [["held out", "words", "hypernym_1", "by_head", "by_neighbor"]]
    for check in proposals.checks:
        counts = check.right, check.right_by_head, check.right_by_neighbor
        rows.append([f"{check.kind}s", f"{check.count:,}", *(f"{each / check.count:.0%}" for each in counts)])
    numbered = sum(each.confidence is not None for each in proposals)
    return (
        "How often each column is exactly right, for WordNet's own words in this corpus:\n"
        f"{aligned(rows, [False, True, True, True, True])}\n"
        f"Rows with a confidence that held in this test: {numbered:,}. The others have only a rank."
    )


def _lexicon_message(extension: "Extension", out: str) -> str:
    members = sum(each.synset is not None for each in extension.decisions)
    return (
        f"Saved {extension.lexicon}, an extension of {extension.base}, to {out}.\n"
        f"Words in new synsets: {len(extension.decisions) - members:,}. In existing ones: {members:,}."
    )
