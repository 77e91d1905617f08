"""What a plan says of a run's fields, so that a change to them leaves its shards as they are."""

from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.fingerprints import checksum
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.records import read_record
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.text import read_errors_named
from wordkiln.settings import RunSettings

from .ledger import Ledger


def shard_fields(
    folder: RunFolder, ledger: Ledger, earlier: Manifest | None, settings: RunSettings
) -> list[str]:
    """The kept fields of the shards that the folder has, or else those that new ones will have."""
    if earlier:
        return earlier.split_settings.keep_field if ledger.records("split") else settings.keep_field
    # A run that has lost its manifest may still have this.
    record = read_record(folder.records / "split.json")
    return list(record.settings.get("keep_field", [])) if record else settings.keep_field


def metadata_checksum(settings: RunSettings, earlier: Manifest | None) -> str:
    """If the table is gone, the run goes on with its own copy."""
    if settings.metadata is None:
        return ""
    if (path := Path(settings.metadata)).is_file():
        with read_errors_named(path):
            return checksum(path)
    if earlier and earlier.settings.metadata == settings.metadata:
        return earlier.metadata_checksum
    raise InputError(f"{path}: no such file. Give --metadata a table, such as a CSV file.")
