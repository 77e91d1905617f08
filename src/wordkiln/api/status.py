"""`status`: what a run folder says about itself."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from wordkiln.formats.notebook import html_table
from wordkiln.formats.records import Quarantined
from wordkiln.pipeline.inputs.found import FormatFound, formats_found
from wordkiln.pipeline.splitting.languages import other_languages
from wordkiln.progress import RunProgress
from wordkiln.workers.cluster.connection import resume_command
from wordkiln.workers.graph.order import stages_until
from wordkiln.workers.state.catalog import Catalog
from wordkiln.workers.state.ledger import Ledger, StageProgress
from wordkiln.workers.state.lock import is_driven, is_suspended
from wordkiln.workers.state.progress_file import ProgressFile, read_progress
from wordkiln.workers.state.reading import open_catalog, parsed_so_far
from wordkiln.workers.state.recommended import recommendation_of
from wordkiln.workers.state.text_counts import text_counts

State = Literal["complete", "running", "interrupted", "failed"]
_SHOWN_QUARANTINED = 5


@dataclass(frozen=True)
class Status:
    """How far a run is. It lists only what is current."""

    folder: Path
    state: State
    # The share of the whole run that is done, from 0 to 1, and the time that all its attempts have taken.
    progress: float
    seconds_elapsed: float
    # An estimate, and the stage in hand. Only a run that is at work has them.
    seconds_left: float | None
    stage: str | None
    # Whether the driver of a running run is stopped, as by Ctrl-Z.
    suspended: bool
    # For a run that is interrupted or has failed, the command that goes on.
    resume: str | None
    # The stage after which `until` stops the run, if a whole run would have more to do.
    until: str | None
    # The wordkiln that last drove the run.
    version: str
    # What the inputs were read as, and those of them that a later command added to the run.
    formats: list[FormatFound]
    added_files: list[Path]
    documents: int
    # The sentences found, and those kept. Once parsing is complete, `sentences = parsed + quarantined`.
    read: int
    sentences: int
    tokens: int
    parsed: int
    quarantined: int
    # The first few of those; `export` gives them all.
    quarantine: list[Quarantined]
    # By kind (documents, lines, spans, sentences), how many were dropped for each reason.
    dropped: dict[str, dict[str, int]]
    # By code, the share of the text in each other language, if those have over 2% together.
    other_languages: dict[str, float]
    stages: dict[str, StageProgress]
    models: list[Path]
    # The one that does best over all uses, and the one for each use that was tested.
    recommended: Path | None
    recommended_for: dict[str, Path]
    report: Path | None
    dashboard: str | None
    error: str | None

    def _repr_html_(self) -> str:
        facts: list[tuple[str, object]] = [
            ("text", f"{self.documents:,} documents, {self.sentences:,} sentences, {self.tokens:,} tokens"),
            *(("input", str(found)) for found in self.formats),
            ("progress", str(RunProgress(self.progress, self.seconds_elapsed, self.seconds_left))),
            ("stopped after", self.until),
            ("quarantined", self.quarantined),
            *(("recommended model" if path == self.recommended else "model", path) for path in self.models),
            *((f"for {use}", path.name) for use, path in self.recommended_for.items()),
            ("report", self.report),
            ("dashboard", self.dashboard),
            ("error", self.error),
        ]
        stages = [(name, f"{s.done}/{s.total}", f"{s.seconds:.1f}") for name, s in self.stages.items()]
        summary = html_table(f"{self.folder}: {self.state}", [], [fact for fact in facts if fact[1]])
        return summary + html_table("Stages", ["stage", "done", "seconds"], stages)


def status(run: str | Path) -> Status:
    """The state of a run, during it or after.

    Args:
        run: The run folder.

    Returns:
        A `Status`, with the fields of `wordkiln status --json`.

    Example:
        >>> parsing = wordkiln.status("runs/first").stages["parse"]
        >>> print(parsing.done, "of", parsing.total)
    """
    catalog = open_catalog(run)
    folder, manifest = catalog.folder, catalog.manifest
    whole_run = stages_until(manifest, None)
    with Ledger.open(folder.ledger) as ledger:
        # The lock is tried first, so that a driver that ends meanwhile is not taken for a killed one.
        is_running = is_driven(folder)
        facts, counts = ledger.facts(), text_counts(ledger)
        saved = read_progress(folder)
        seconds = ledger.seconds()
        parsed, quarantine = parsed_so_far(manifest, ledger)
        # Beyond `until`, stages that an earlier command finished still count.
        finished = [stage for stage in whole_run if catalog.is_complete(stage.name)]
        shown = [stage.name for stage in catalog.planned_stages + finished if stage.is_listed]
        stages = {name: _progress(catalog, ledger, name, saved) for name in shown}

    state: State = facts.get("state", "running")
    if state == "running" and not is_running:
        state = "interrupted"
    if state == "complete" and not all(progress.complete for progress in stages.values()):
        state = "interrupted"
    if saved is None or (saved.share == 1 and state != "complete"):
        # A run of an earlier release has none, and one that has lost a product is no longer where it ended.
        share = sum(progress.complete for progress in stages.values()) / len(stages)
        saved = ProgressFile(share=share, elapsed=saved.elapsed if saved else seconds)
    suspended = state == "running" and is_suspended(folder)
    is_at_work = state == "running" and not suspended
    can_resume = state in ("interrupted", "failed")
    has_report = catalog.current("evaluate") and folder.report.exists()
    models = [each for each in catalog.products_of("train") if catalog.current(each.name)]
    recommendation = recommendation_of(catalog)
    return Status(
        folder=folder.root,
        state=state,
        progress=1.0 if state == "complete" else saved.share,
        seconds_elapsed=saved.elapsed,
        seconds_left=saved.left if is_at_work else None,
        stage=saved.stage if is_at_work else None,
        suspended=suspended,
        resume=resume_command(folder.root, facts.get("resume_flags", [])) if can_resume else None,
        until=None if finished == whole_run else manifest.settings.until,
        version=manifest.wordkiln_version,
        formats=formats_found(manifest),
        added_files=[
            Path(file.path) for source in manifest.sources[manifest.sampled_sources :] for file in source
        ],
        documents=counts["documents"],
        read=counts["read"],
        sentences=counts["sentences"],
        tokens=counts["tokens"],
        parsed=sum(job.counts.get("sentences", 0) for job in parsed),
        quarantined=len(quarantine),
        quarantine=quarantine[:_SHOWN_QUARANTINED],
        dropped=_dropped(counts),
        other_languages=other_languages(counts),
        stages=stages,
        models=[folder.models / each.name for each in models],
        recommended=folder.models / recommendation.model if recommendation.model else None,
        recommended_for={each.use: folder.models / each.model for each in recommendation.uses},
        report=folder.report if has_report else None,
        dashboard=facts.get("dashboard") if state == "running" else None,
        error=facts.get("error"),
    )


def _progress(catalog: Catalog, ledger: Ledger, stage: str, saved: ProgressFile | None) -> StageProgress:
    """The ledger counts the jobs, but only the records say whether the stage is complete."""
    noted = ledger.progress(stage)
    if catalog.is_complete(stage):
        return replace(noted, done=noted.total, complete=True)
    if noted.complete:
        return replace(noted, done=0, complete=False)
    return replace(noted, seconds=max(saved.stage_seconds.get(stage, 0) if saved else 0, noted.seconds))


def _dropped(counts: Counter[str]) -> dict[str, dict[str, int]]:
    dropped: dict[str, dict[str, int]] = {}
    for key, count in sorted(counts.items()):
        if key.startswith("dropped."):
            _, kind, reason = key.split(".", 2)
            dropped.setdefault(kind, {})[reason] = count
    return dropped
