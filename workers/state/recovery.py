"""The way back from a damaged ledger or run.json."""

import itertools
from pathlib import Path

from wordkiln.errors import DamagedRunError
from wordkiln.formats.manifest import Manifest, parse_manifest, read_manifest, write_manifest
from wordkiln.formats.records import read_record
from wordkiln.formats.run_folder import MODEL_RECORD, RunFolder
from wordkiln.progress import log

from ..graph import job_keys
from .ledger import Ledger, StageProgress

# While the ledger notes this, the parse stage keeps trees that it finds on disk and has no record of.
SALVAGE_PARSES = "salvage parses"


def restore_manifest(folder: RunFolder) -> Manifest | None:
    """The run's manifest, from its copy if need be. None for a new run, or if both are lost."""
    if manifest := parse_manifest(folder.manifest):
        return manifest
    if manifest := parse_manifest(folder.manifest_copy):
        log.warning("%s is missing or damaged, and is restored from its copy.", folder.manifest)
        write_manifest(folder, manifest)
        return manifest
    if folder.manifest.exists() and not folder.ledger.exists():
        return read_manifest(folder)
    return None


def mend_ledger(folder: RunFolder) -> None:
    """Replace a ledger that cannot be read with one that has the jobs of all recorded products."""
    try:
        with Ledger.open(folder.ledger):
            return
    except DamagedRunError:
        log.warning("%s is missing or damaged, and is rebuilt. Intact work is kept.", folder.ledger)
    _set_aside(folder.ledger)
    paths = [*sorted(folder.records.glob("*.json")), *sorted(folder.models.glob(f"*/{MODEL_RECORD}"))]
    records = list(filter(None, map(read_record, paths)))
    # A ledger is built in one transaction, so a kill here leaves one that is rebuilt again.
    progress: dict[str, StageProgress] = {}
    for record in records:
        stage = progress.setdefault(record.stage, StageProgress())
        stage.total = stage.done = stage.total + len(record.jobs)
        stage.seconds += sum(job.seconds for job in record.jobs)
    with Ledger(folder.ledger) as ledger:
        ledger.create(records, progress, {SALVAGE_PARSES: True, "state": "interrupted"})


def foreign_stages(manifest: Manifest, ledger: Ledger) -> list[str]:
    """For a run that has lost its settings: the stages whose shards `manifest` would not have made."""
    punkt = next(iter(ledger.records("punkt")), None)
    splitter = job_keys.splitter_key(manifest, None if manifest.parsed_input else punkt)
    wanted = {job_keys.source_key(splitter, source) for source in manifest.sources}
    if any(shard.fingerprint not in wanted for shard in ledger.records("split")):
        return ["split"]
    keys = job_keys.parse_keys(manifest, ledger.records(manifest.text_stage))
    if any(keys.get(job.name) != job.fingerprint for job in ledger.records("parse")):
        return ["parse"]
    return []


def _set_aside(ledger: Path) -> None:
    places = (ledger.with_name(f"{ledger.name}.damaged-{number}") for number in itertools.count(1))
    # SQLite would play an old journal back into the new ledger.
    ledger.with_name(f"{ledger.name}-journal").unlink(missing_ok=True)
    if ledger.exists():
        ledger.rename(next(place for place in places if not place.exists()))
