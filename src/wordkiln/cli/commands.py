"""The commands."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, measuring, options, relations
from wordkiln.cli.stopping import stoppable

_KEPT_ON_RESUME = ("workers", "scheduler", "dashboard", "worker_memory")
app = typer.Typer(
    help="From a raw corpus to trained, evaluated word vectors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def demo(
    context: typer.Context,
    out: Annotated[Path, Option(help="The run folder.")] = Path("wordkiln-demo"),
    workers: options.Workers = None,
) -> None:
    """Take a small Wikipedia dump through every stage."""
    with _resumable(out, context):
        display.show_outcome(wordkiln.demo(out, workers=workers), own_corpus_next=True)


@app.command()
def run(
    context: typer.Context,
    inputs: Annotated[list[str], Argument(help="Files, folders or globs.", metavar="INPUT...")],
    out: Annotated[Path, Option(help="The run folder.", metavar="RUN")],
    until: Annotated[
        str | None, Option(help="Stop after split, parse, contexts or train.", metavar="STAGE")
    ] = None,
    benchmark: options.Benchmarks = None,
    baseline: Annotated[
        list[str] | None, Option(help="Also score wordnet:path or wordnet:wup. Repeatable.", metavar="NAME")
    ] = None,
    skip_shared_synsets: options.SkipSharedSynsets = None,
    questions: Annotated[
        list[str] | None, Option(help="Relation questions (default: from WordNet).", metavar="NAME|PATH")
    ] = None,
    method: Annotated[
        list[str] | None, Option(help="Relation methods (default only-b and 3cosavg).", metavar="NAME")
    ] = None,
    config: Annotated[Path | None, Option(help="A TOML file of these settings.", metavar="FILE")] = None,
    redo: Annotated[
        bool, Option("--redo", help="Replace work made from other inputs or another parser.")
    ] = False,
    lang: options.Lang = None,
    parser: options.Parser = None,
    parser_command: options.ParserCommand = None,
    recipe: options.Recipes = None,
    lemmas: options.Lemmas = None,
    encoding: options.Encoding = None,
    text_field: options.TextField = None,
    punkt: options.Punkt = None,
    shard_size: options.ShardSize = None,
    model: options.Models = None,
    dim: options.Dims = None,
    min_count: options.MinCount = None,
    epochs: options.Epochs = None,
    window: options.Window = None,
    negative: options.Negative = None,
    sample: options.Sample = None,
    learning_rate: options.LearningRate = None,
    minn: options.Minn = None,
    maxn: options.Maxn = None,
    bucket: options.Bucket = None,
    x_max: options.XMax = None,
    seed: options.Seed = None,
    keep_contexts: options.KeepContexts = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    dashboard: options.Dashboard = None,
    worker_memory: options.WorkerMemory = None,
    time_limit: options.TimeLimit = None,
    profile: options.Profile = False,
) -> None:
    """Split, parse, count, train and evaluate. The same command, given again, resumes."""
    with _resumable(out, context):
        display.show_outcome(wordkiln.run(**options.given(context)))


@app.command()
def resume(
    context: typer.Context,
    run: options.Run,
    retry_quarantined: Annotated[
        bool, Option("--retry-quarantined", help="Give the parser the quarantined sentences again.")
    ] = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    dashboard: options.Dashboard = None,
    worker_memory: options.WorkerMemory = None,
    time_limit: options.TimeLimit = None,
    profile: options.Profile = False,
) -> None:
    """Finish an interrupted run."""
    with _resumable(run, context):
        display.show_outcome(wordkiln.resume(**options.given(context)))


@app.command()
def status(run: options.Run, as_json: options.AsJson = False) -> None:
    """Show how far a run is, during it or after."""
    (display.show_json if as_json else display.show_status)(wordkiln.status(run))


@app.command()
def export(
    run: options.Run,
    what: Annotated[
        str, Argument(help="sentences, tokens, conllu, contexts, quarantine or dropped.", metavar="WHAT")
    ],
    out: Annotated[Path, Option(help="The file to write; for contexts, a folder.", metavar="PATH")],
    recipe: options.Recipe = None,
) -> None:
    """Write a run's text, parses or word2vecf contexts, or what it had to leave out."""
    wordkiln.export(run, what, out, recipe=recipe)


@app.command()
def train(
    context: typer.Context,
    corpus: Annotated[
        Path, Argument(help="A run, a tokenised text file, or for deps a word2vecf pairs file.")
    ],
    out: Annotated[Path, Option(help="A model folder, or a .txt, .vec or .bin file.", metavar="PATH")],
    model: Annotated[str, Option(help=f"{options.MODEL_NAMES}.", metavar="NAME")] = "skipgram",
    dim: Annotated[int, Option(help="Dimensions.", metavar="N")] = 100,
    threads: Annotated[int | None, Option(help="Threads (default: all cores).", metavar="N")] = None,
    recipe: options.Recipe = None,
    min_count: options.MinCount = None,
    epochs: options.Epochs = None,
    window: options.Window = None,
    negative: options.Negative = None,
    sample: options.Sample = None,
    learning_rate: options.LearningRate = None,
    minn: options.Minn = None,
    maxn: options.Maxn = None,
    bucket: options.Bucket = None,
    x_max: options.XMax = None,
    seed: options.Seed = None,
    keep_contexts: options.KeepContexts = None,
) -> None:
    """Train one model. If it is interrupted, the same command goes on from its last checkpoint."""
    with _resumable(out, context):
        display.show_saved(wordkiln.train(**options.given(context)), out)


@app.command()
def convert(
    context: typer.Context,
    vectors: Annotated[str, Argument(help="A model folder, a vector file, or spacy:NAME.")],
    out: Annotated[Path, Argument(help="A new .txt, .vec or .bin file, perhaps compressed, or a folder.")],
    format: Annotated[
        str | None,
        Option(
            help="word2vec, word2vec-binary, glove, fasttext or folder (default: by OUT).", metavar="NAME"
        ),
    ] = None,
    limit: options.Limit = None,
    words: Annotated[Path | None, Option(help="Keep only these words, one a line.", metavar="FILE")] = None,
    contexts: Annotated[bool, Option("--contexts", help="Write the context vectors instead.")] = False,
    trust_pickle: Annotated[
        bool, Option("--trust-pickle", help="Open a pickled gensim model, which can run any code.")
    ] = False,
) -> None:
    """Write vectors in another format."""
    display.show_saved(wordkiln.convert(**options.given(context)), out)


for command in (measuring.evaluate, relations.relations, measuring.neighbors):
    app.command()(command)


@app.command()
def report(run: options.Run) -> None:
    """Write a run's report.html again."""
    print(wordkiln.report(run))


@app.command()
def fetch(
    resources: Annotated[
        list[str] | None,
        Argument(help="wordnet, punkt_tab, a benchmark or a parser (default: what a run needs)."),
    ] = None,
    lang: Annotated[str, Option(help="The language.", metavar="CODE")] = "en",
) -> None:
    """Download resources into the cache ahead of a run."""
    for name, path in wordkiln.fetch(*resources or (), lang=lang).items():
        print(f"{name}: {path}")


def _resumable(folder: Path, context: typer.Context) -> AbstractContextManager[None]:
    def settings_stamp() -> int | None:
        return manifest.stat().st_ino if manifest.exists() else None

    def arguments() -> list[str]:
        # Until this command's settings are in the folder, only the same command can go on.
        if context.info_name == "resume" or settings_stamp() == before:
            return sys.argv[1:]
        kept = {name: value for name, value in options.given(context).items() if name in _KEPT_ON_RESUME}
        return [
            "resume",
            str(folder),
            *(str(p) for n, v in kept.items() for p in (f"--{n.replace('_', '-')}", v)),
        ]

    manifest = folder / "run.json"
    before = settings_stamp()
    return stoppable(arguments)
