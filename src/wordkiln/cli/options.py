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
Limit = Annotated[int | None, _option("Read only the first N words of the vectors.", "N")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Benchmarks = Annotated[
    list[str] | None,
    _option(
        "A similarity or analogy benchmark, such as simlex999, men, bats or pt65. Repeatable.", "NAME|PATH"
    ),
]
ModelLang = Annotated[str | None, _option("The vectors' language (default: their run's, or en).", "CODE")]
Where = Annotated[
    list[str] | None,
    _option(
        "Take only the documents that meet a condition, such as 'year>=1945' or 'genre=news,sport'. "
        "Repeatable.",
        "CONDITION",
    ),
]

Recipe = Annotated[
    str | None,
    _option("Which of the run's recipes for dependency contexts to use (default: its first).", "NAME"),
]
Force = Annotated[
    bool, Option("--force", help="Replace the output if it exists. A run's own files are never replaced.")
]

Workers = Annotated[
    int | None, _option("The most worker processes to start (default: one per core).", "N", "Cluster")
]
Threads = Annotated[
    int | None, _option("Training threads (default: --workers, or all cores).", "N", "Cluster")
]
Scheduler = Annotated[
    str | None, _option("Run on this Dask cluster instead of on local workers.", "ADDRESS", "Cluster")
]
Dashboard = Annotated[
    str | None,
    _option("Where to serve the live page (default: as last time, or 127.0.0.1:8787).", "ADDRESS", "Cluster"),
]
WorkerMemory = Annotated[
    str | None,
    _option("Each local worker's memory limit, such as 4GB (default: an equal share).", "SIZE", "Cluster"),
]
Profile = Annotated[
    bool,
    Option("--profile", help="Save Dask's performance report as profile.html.", rich_help_panel="Cluster"),
]
SkipSharedSynsets = Annotated[
    bool | None,
    _option(
        "For WordNet baselines, ignore a meaning that both words share, as Berlitz et al. did.",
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
