"""`run`: settle what a run folder is to hold, and have it made."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, Unpack

from wordkiln.api.finishing import finish_run
from wordkiln.api.setting_keywords import RunKeywords
from wordkiln.api.signatures import taking_settings
from wordkiln.api.status import Status, status
from wordkiln.formats.config import SettingsRequest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.inputs.given import paths_or_texts
from wordkiln.pipeline.inputs.stored_texts import input_patterns
from wordkiln.resources.benchmarks import CATALOGUE
from wordkiln.settings import RunSettings
from wordkiln.settings.values import AUTO_PHRASES
from wordkiln.workers.cluster.connection import ClusterOptions
from wordkiln.workers.run import holding, start_run

# By training option, one value or several.
TrainingAxes = Mapping[str, float | Sequence[float]]


class DataFrame(Protocol):
    """pandas's, Polars's, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


@taking_settings(RunSettings)
def run(
    inputs: str | Path | Iterable[str | Path | Mapping[str, Any] | None] | DataFrame,
    out: str | Path,
    *,
    config: str | Path | None = None,
    by_model: Mapping[str, TrainingAxes | Sequence[TrainingAxes]] | None = None,
    reset: str | Sequence[str] = (),
    redo: bool = False,
    workers: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    dashboard: str | None = None,
    worker_memory: str | None = None,
    profile: bool = False,
    **settings: Unpack[RunKeywords],
) -> Status:
    """Take a corpus through every stage. Called again on the same folder, it does only what is left.

    A folder keeps its settings, all but `until`. Those of `config` win over them, and keywords over both.
    A training option that is a list is an axis of a sweep: a model is trained with each value.

    Args:
        inputs: Files, folders or globs; or texts, rows such as `{"text": ...}` or a DataFrame, of which the
            run keeps a copy. Strings are texts if they read as prose and name no file.
        out: The run folder: a new one, or an earlier run's.
        config: A TOML file of settings.
        by_model: For a kind of model, training options of its own, or several sets of them.
        reset: Stored settings that go back to their defaults.
        redo: Replace sentences and parses that were made from other inputs or by another parser.
        workers: Local workers. By default, as many as the machine has room for.
        threads: Training threads. By default, as many as `workers` if that is given, or else all cores.
        scheduler: The address of a Dask scheduler, whose workers are used instead.
        dashboard: The local dashboard's address. By default the run's last one, or else 127.0.0.1:8787.
        worker_memory: Each local worker's limit, such as "4GB".
        profile: Save Dask's performance report as profile.html.
        {settings}

    Returns:
        The run's status, with the paths of its models and report.

    Example:
        >>> run = wordkiln.run("corpus/", "runs/first", lang="en", dim=[100, 300])
        >>> wordkiln.evaluate(run.models, "simlex999")
        >>> wordkiln.run(frame, "runs/news", text_field="body", id_field="url", keep_field="year")
    """
    options = ClusterOptions(workers, scheduler, dashboard, worker_memory, profile, threads)
    request = SettingsRequest.of(
        {**settings, "by_model": by_model},
        config=Path(config).expanduser() if config else None,
        reset=[reset] if isinstance(reset, str) else reset,
        names=[*CATALOGUE, AUTO_PHRASES],
    )
    corpus = paths_or_texts(inputs)
    folder = RunFolder.claim(out)
    with holding(folder) as held:
        reading = request.resolve(held.manifest.settings if held.manifest else None).reading
        with input_patterns(corpus, folder, reading) as patterns:
            start_run(held, patterns, request, options, redo, finish=finish_run)
    return status(folder.root)
