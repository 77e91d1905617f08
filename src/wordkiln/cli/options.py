"""The options that commands share. One left out is None, so that its default or the config file's holds."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option


def _option(text: str, metavar: str, panel: str | None = None, *names: str) -> Any:
    return Option(*names, help=text, metavar=metavar or None, rich_help_panel=panel, show_default=False)


Run = Annotated[Path, Argument(help="A run folder.", metavar="RUN")]
AnyVectors = Annotated[
    list[str], Argument(help="Model folders, vector files, or spacy:NAME.", metavar="VECTORS...")
]
Limit = Annotated[int | None, _option("Read only the first rows of the vectors.", "N")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Benchmarks = Annotated[
    list[str] | None,
    _option(
        "A similarity or analogy benchmark, such as simlex999, men, bats or pt65. Repeatable.", "NAME|PATH"
    ),
]
ModelLang = Annotated[str | None, _option("The vectors' language (default: their run's, or en).", "CODE")]

Recipe = Annotated[str | None, _option("Which of the run's context recipes (default: its first).", "NAME")]
Force = Annotated[bool, Option("--force", help="Replace what is there, unless it is a run's own.")]

Workers = Annotated[int | None, _option("Local workers (default: all cores).", "N", "Cluster")]
Threads = Annotated[
    int | None, _option("Training threads (default: --workers, or all cores).", "N", "Cluster")
]
Scheduler = Annotated[str | None, _option("Use this Dask scheduler's workers instead.", "ADDRESS", "Cluster")]
Dashboard = Annotated[
    str | None,
    _option("The dashboard's address (default: the last, or 127.0.0.1:8787).", "ADDRESS", "Cluster"),
]
WorkerMemory = Annotated[
    str | None,
    _option("Each local worker's limit, such as 4GB (default: an equal share).", "SIZE", "Cluster"),
]
Profile = Annotated[
    bool,
    Option("--profile", help="Save Dask's performance report as profile.html.", rich_help_panel="Cluster"),
]
SkipSharedSynsets = Annotated[
    bool | None,
    _option(
        "For WordNet: ignore a synset that both words have, as Berlitz et al. did.",
        "",
        None,
        "--skip-shared-synsets",
    ),
]


def given(context: Context) -> dict[str, Any]:
    """The arguments that have a value. The API takes them under the same names."""
    return {
        name: value
        for name, value in context.params.items()
        if value not in (None, (), []) and name != "as_json"
    }
