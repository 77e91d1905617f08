"""`run`, `resume` and `demo`: take a run folder through its stages."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordkiln.api import model_stages
from wordkiln.api.inspecting import Status, report, status
from wordkiln.errors import SettingsError
from wordkiln.formats.atomic import DRAFT_PATTERN, remove
from wordkiln.formats.fingerprints import checksum
from wordkiln.formats.manifest import Manifest, ParserIdentity, read_manifest, write_manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.blocks import Format, detect_format
from wordkiln.pipeline.inputs import find_files
from wordkiln.progress import log, logging_to
from wordkiln.resources.nltk_data import find_punkt_tab
from wordkiln.resources.pipelines import default_parser, find_pipeline, pipeline_language
from wordkiln.resources.samples import BENCHMARKS, SAMPLE_DUMP, gensim_data
from wordkiln.settings import RunSettings, read_config
from wordkiln.workers import count_stages, planning, text_stages
from wordkiln.workers.cluster import DEFAULT_DASHBOARD, Cluster, ClusterOptions, usable_cores
from wordkiln.workers.ledger import Ledger
from wordkiln.workers.lock import driving
from wordkiln.workers.stage import Driver, discard


def run(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    config: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    dashboard: str = DEFAULT_DASHBOARD,
    redo: bool = False,
    **settings: Any,
) -> Status:
    """Take `inputs` through every stage into the folder `out`. Given again, it does only what is left.

    `settings` are the fields of `RunSettings`, and win over those in the TOML file `config`.
    """
    options = ClusterOptions(workers, scheduler, dashboard)
    chosen = _chosen_settings(Path(config) if config else None, settings)
    folder = RunFolder.claim(out)
    given = [inputs] if isinstance(inputs, str | Path) else inputs
    files = find_files(map(str, given), outside=folder.root)
    probe = next((file for file in files if file.stat().st_size), files[0])
    parsed_input = detect_format(probe, chosen.reading) is Format.CONLLU
    resources = _gather_resources(chosen, parsed_input)

    with driving(folder), _driver(folder, options) as driver:
        old = planning.relocated(read_manifest(folder.manifest), files) if folder.manifest.exists() else None
        parser = resources.parser or (old.parser if old else None)
        if old:
            changes = {
                "split": planning.split_changes(old, chosen, files),
                "parse": planning.parser_changes(old.parser, parser),
            }
            at_stake = {stage: driver.ledger.records(stage) for stage in changes if changes[stage]}
            if any(at_stake.values()) and not redo:
                raise planning.refusal(folder.root, changes["split"] + changes["parse"])
            for stage, records in at_stake.items():
                discard(driver, stage, records)
            old = None if changes["split"] else old
        manifest = planning.plan_run(chosen, files, parsed_input, parser, old)
        write_manifest(folder.manifest, manifest)
        _run_stages(driver, manifest, resources, options)
    return status(folder.root)


def resume(
    run: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    dashboard: str = DEFAULT_DASHBOARD,
) -> Status:
    """Finish an interrupted run with the settings that its folder holds."""
    options = ClusterOptions(workers, scheduler, dashboard)
    folder = RunFolder.open(run)
    with driving(folder), _driver(folder, options) as driver:
        manifest = read_manifest(folder.manifest)
        resources = _gather_resources(manifest.settings, manifest.parsed_input)
        if changes := planning.parser_changes(manifest.parser, resources.parser):
            raise planning.refusal(folder.root, changes)
        _run_stages(driver, manifest, resources, options)
    return status(folder.root)


def demo(out: str | Path = "wordkiln-demo", *, workers: int | None = None) -> Status:
    """Run every stage on the sample of English Wikipedia that gensim installs."""
    # Half a million tokens need more passes than a real corpus does.
    return run(gensim_data(SAMPLE_DUMP), out, workers=workers, epochs=30)


@dataclass(frozen=True)
class _Resources:
    """What the stages need from outside the run, found or fetched before any long work starts."""

    parser: ParserIdentity | None
    pipeline: Path | None
    punkt: Path | None
    yardsticks: model_stages.Yardsticks | None


def _chosen_settings(config: Path | None, given: dict[str, Any]) -> RunSettings:
    """The settings, with each path made absolute so that `resume` works from any folder."""

    def anchored(values: dict[str, Any], base: Path) -> dict[str, Any]:
        def anchor(name: Any) -> Any:
            if not isinstance(name, str | Path) or name in BENCHMARKS:
                return name
            path = base / Path(name).expanduser()
            return str(path.resolve()) if path.exists() else str(name)

        for key in {"parser", "benchmark"} & values.keys():
            value = values[key]
            values[key] = list(map(anchor, value)) if isinstance(value, list | tuple) else anchor(value)
        return values

    from_file = anchored(read_config(config), config.parent) if config else {}
    from_caller = anchored({name: value for name, value in given.items() if value is not None}, Path())
    return RunSettings.checked(from_file | from_caller)


def _gather_resources(settings: RunSettings, parsed_input: bool) -> _Resources:
    parser = pipeline = None
    if "parse" in settings.stages and not parsed_input:
        name = settings.parser or default_parser(settings.lang)
        pipeline = find_pipeline(name)
        if (lang := pipeline_language(pipeline)) not in (settings.lang, "xx"):
            raise SettingsError(
                f"{name}: parses {lang!r}, but the run's language is {settings.lang!r}. "
                f"Give --lang {lang}, or another parser."
            )
        parser = ParserIdentity(name=name, checksum=checksum(pipeline))
    punkt = find_punkt_tab(settings.lang) if settings.punkt == "pretrained" and not parsed_input else None
    yardsticks = model_stages.gather_yardsticks(settings) if "evaluate" in settings.stages else None
    return _Resources(parser, pipeline, punkt, yardsticks)


@contextmanager
def _driver(folder: RunFolder, options: ClusterOptions) -> Iterator[Driver]:
    with ExitStack() as stack:
        ledger = stack.enter_context(Ledger(folder.ledger))
        yield Driver(folder, ledger, Cluster(options, stack, lambda url: ledger.note(dashboard=url)))


def _run_stages(driver: Driver, manifest: Manifest, resources: _Resources, options: ClusterOptions) -> None:
    with _recorded(driver):
        stages = manifest.stages
        text_stages.split(driver, manifest, resources.punkt)
        count_stages.vocabulary(driver, manifest)
        if resources.parser and resources.pipeline:
            text_stages.parse(driver, resources.parser, resources.pipeline)
        if "contexts" in stages:
            count_stages.contexts(driver, manifest)
        if "train" in stages:
            model_stages.train(driver, manifest, options.workers or usable_cores())
        if resources.yardsticks:
            model_stages.evaluate(driver, manifest, resources.yardsticks)
            report(driver.folder.root)


@contextmanager
def _recorded(driver: Driver) -> Iterator[None]:
    """Keep the log, and leave in the ledger how the run ended."""
    driver.ledger.create()
    driver.ledger.note(state="running", dashboard=None, error=None)
    for draft in list(driver.folder.root.rglob(DRAFT_PATTERN)):
        remove(draft)
    with logging_to(driver.folder.log):
        try:
            yield
        except KeyboardInterrupt:
            driver.ledger.note(state="interrupted")
            raise
        except Exception as error:
            log.debug("The run failed: %s", error)
            driver.ledger.note(state="failed", error=str(error))
            raise
    driver.ledger.note(state="complete")
