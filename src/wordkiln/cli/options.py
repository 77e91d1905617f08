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

Lang = Annotated[str | None, _option("The corpus's language (default en).", "CODE", "Text")]
Encoding = Annotated[str | None, _option("The inputs' encoding (default utf-8).", "NAME", "Text")]
TextField = Annotated[
    str | None, _option("The field in JSON Lines, CSV or Parquet (default text).", "NAME", "Text")
]
Punkt = Annotated[str | None, _option("Sentence splitter: learned (default) or pretrained.", "KIND", "Text")]
Parser = Annotated[str | None, _option("A spaCy pipeline (default: the language's sm).", "NAME|PATH", "Text")]
ParserCommand = Annotated[
    str | None,
    _option("A program that reads a sentence a line and writes CoNLL-U or VISL.", "COMMAND", "Text"),
]
Recipes = Annotated[
    list[str] | None,
    _option("Contexts: levy-goldberg (default), vulic or berlitz. Repeatable.", "NAME", "Text"),
]
Lemmas = Annotated[
    bool | None, _option("Train on the parser's lemmas, not on word forms.", "", "Text", "--lemmas")
]
Recipe = Annotated[str | None, _option("Which of the run's context recipes (default: its first).", "NAME")]
ShardSize = Annotated[int | None, _option("Characters of input a shard (default 1000000).", "N", "Text")]

MODEL_NAMES = (
    "skipgram, cbow, fasttext-skipgram, fasttext-cbow, wang2vec-skipgram, wang2vec-cbow, "
    "glove, deps or hybrid"
)
Models = Annotated[
    list[str] | None, _option(f"{MODEL_NAMES} (default skipgram and deps). Repeatable.", "NAME", "Training")
]
Dims = Annotated[list[int] | None, _option("Dimensions (default 100). Repeatable.", "N", "Training")]
MinCount = Annotated[int | None, _option("Leave out rarer words and contexts (default 5).", "N", "Training")]
Epochs = Annotated[
    int | None,
    _option(
        "Passes over the corpus (default 5; deps and hybrid 10, glove 25).",
        "N",
        "Training",
        "--epochs",
        "--iter",
    ),
]
Window = Annotated[
    int | None, _option("Words on each side (default 5; glove 10, hybrid 2).", "N", "Training")
]
Negative = Annotated[int | None, _option("Negatives for each example (default 5).", "N", "Training")]
Sample = Annotated[
    float | None,
    _option("Subsampling, 0 for none (default 0.001; fasttext and hybrid 0.0001).", "T", "Training"),
]
LearningRate = Annotated[
    float | None,
    _option("The starting rate (default: the model's own).", "R", "Training", "--learning-rate", "--lr"),
]
Minn = Annotated[int | None, _option("fastText's shortest n-gram (default 3).", "N", "Training")]
Maxn = Annotated[int | None, _option("fastText's longest n-gram, 0 for none (default 6).", "N", "Training")]
Bucket = Annotated[int | None, _option("fastText's hash buckets (default 2000000).", "N", "Training")]
XMax = Annotated[
    float | None, _option("The count at which GloVe's weight is full (default 100).", "X", "Training")
]
KeepContexts = Annotated[
    bool | None,
    _option("Save the context vectors too (default).", "", "Training", "--keep-contexts/--no-keep-contexts"),
]
Seed = Annotated[int | None, _option("The random seed (default 1).", "N", "Training")]

Workers = Annotated[
    int | None, _option("Local workers and training threads (default: all cores).", "N", "Cluster")
]
Scheduler = Annotated[str | None, _option("Use this Dask scheduler's workers instead.", "ADDRESS", "Cluster")]
Dashboard = Annotated[
    str | None, _option("The dashboard's address (default 127.0.0.1:8787).", "ADDRESS", "Cluster")
]
WorkerMemory = Annotated[
    str | None,
    _option("Each local worker's limit, such as 4GB (default: an equal share).", "SIZE", "Cluster"),
]
TimeLimit = Annotated[
    float | None, _option("When a parser's call or a job counts as hung (default 60).", "SECONDS", "Cluster")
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
