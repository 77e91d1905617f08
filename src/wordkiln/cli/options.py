"""The options that commands share. One left out is None, so that its default or the config file's holds."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option


def value(text: str, metavar: str, panel: str | None = None) -> Any:
    """An option that takes a value. Its `text` says what the default is."""
    return Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


def flag(name: str, text: str, panel: str | None = None) -> Any:
    return Option(name, help=text, rich_help_panel=panel, show_default=False)


Run = Annotated[Path, Argument(help="A run folder.", metavar="RUN")]
AnyVectors = Annotated[
    list[str], Argument(help="Model folders, vector files, or spacy:NAME.", metavar="VECTORS...")
]
Limit = Annotated[int | None, value("Read only the first N words of the vectors.", "N")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Benchmarks = Annotated[
    list[str] | None,
    value(
        "A benchmark such as simlex999, stsb-en or bats, or your file of rated pairs or labelled texts or "
        "words. Repeatable.",
        "NAME|PATH",
    ),
]
ModelLang = Annotated[str | None, value("The vectors' language (default: their run's, or en).", "CODE")]
Where = Annotated[
    list[str] | None,
    value(
        "Take only the documents that meet a condition, such as 'year>=1945' or 'genre=news,sport'. "
        "Repeatable.",
        "CONDITION",
    ),
]
Group = Annotated[
    list[str] | None,
    value(
        "A named part of the corpus: a folder or file pattern, as in old=news/19*, or with --by, values or a "
        "range, as in 1990s=1990..1999. Repeatable.",
        "NAME=GLOB",
    ),
]
By = Annotated[
    str | None,
    value("Group by a field of the run, such as party, or date:month, date:year or date:decade.", "FIELD"),
]
Against = Annotated[Path | None, value("Compare the whole run with this one, as a reference corpus.", "RUN")]
Unit = Annotated[
    str | None,
    value(
        "The field whose values are independent of each other, such as author, or document or source "
        "(default: found from the fields and the text).",
        "FIELD",
    ),
]
Control = Annotated[
    list[str] | None, value("Compare like with like in this field, such as year. Repeatable.", "FIELD")
]
TableOut = Annotated[Path | None, value("Write the table as .csv, .tsv, .json, .md or .tex.", "FILE")]

Recipe = Annotated[
    str | None,
    value("Which of the run's recipes for dependency contexts to use (default: its first).", "NAME"),
]
Force = Annotated[
    bool, Option("--force", help="Replace the output if it exists. A run's own files are never replaced.")
]

Workers = Annotated[
    int | None, value("The most worker processes to start (default: one per core).", "N", "Cluster")
]
Threads = Annotated[int | None, value("Training threads (default: --workers, or all cores).", "N", "Cluster")]
Scheduler = Annotated[
    str | None, value("Run on this Dask cluster instead of on local workers.", "ADDRESS", "Cluster")
]
Dashboard = Annotated[
    str | None,
    value("Where to serve the live page (default: as last time, or 127.0.0.1:8787).", "ADDRESS", "Cluster"),
]
WorkerMemory = Annotated[
    str | None,
    value("Each local worker's memory limit, such as 4GB (default: an equal share).", "SIZE", "Cluster"),
]
Profile = Annotated[bool, flag("--profile", "Save Dask's performance report as profile.html.", "Cluster")]
SkipSharedSynsets = Annotated[
    bool | None,
    flag(
        "--skip-shared-synsets",
        "For WordNet baselines, ignore a meaning that both words share, as Berlitz et al. did.",
    ),
]


def given(context: Context) -> dict[str, Any]:
    """The arguments that have a value. The API takes them under the same names."""
    return {
        name: each
        for name, each in context.params.items()
        if each not in (None, (), []) and name != "as_json"
    }
