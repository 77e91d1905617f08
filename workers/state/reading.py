"""Opens a run for a command that only reads it."""

from pathlib import Path
from typing import TYPE_CHECKING

from wordkiln.formats.manifest import Manifest, read_manifest
from wordkiln.formats.records import JobRecord, Quarantined
from wordkiln.formats.run_folder import RunFolder

from ..graph.job_keys import parse_keys
from .catalog import Catalog

if TYPE_CHECKING:
    from .ledger import Ledger


def open_catalog(run: str | Path) -> Catalog:
    folder = RunFolder.open(run)
    manifest = read_manifest(folder)
    if manifest.has_records:
        return Catalog(folder, manifest)
    # Only a folder of the first format needs SQLAlchemy, which takes longer to import than a query takes.
    from .ledger import Ledger
    from .migration import derive_records

    with Ledger.open(folder.ledger) as ledger:
        return Catalog(folder, manifest, derive_records(folder, manifest, ledger))


def parsed_so_far(manifest: Manifest, ledger: "Ledger") -> tuple[list[JobRecord], list[Quarantined]]:
    """The shards whose trees are of the run's sentences and parser, and the quarantine of those."""
    shards = ledger.records(manifest.text_stage)
    if manifest.parsed_input:
        return shards, []
    keys = parse_keys(manifest, shards)
    parsed = {job.name: job for job in ledger.records("parse") if keys.get(job.name) == job.fingerprint}
    return list(parsed.values()), [entry for entry in ledger.quarantine() if entry.shard in parsed]
