"""The fingerprints of the jobs whose shards outlive a change to the run, such as an added file.

Stored ledgers hold these, so a change here would have every run split and parsed again.
"""

from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import InputFile, Manifest
from wordkiln.formats.records import JobRecord
from wordkiln.normalization import FIRST_RULES
from wordkiln.settings import Reading


def punkt_key(manifest: Manifest) -> str:
    files = [file for source in manifest.sources[: manifest.sampled_sources] for file in source]
    return fingerprint(_reading(manifest), [file.checksum for file in files])


def splitter_key(manifest: Manifest, punkt: JobRecord | None) -> str:
    return fingerprint(_reading(manifest), punkt.files if punkt else None)


def source_key(splitter: str, source: list[InputFile]) -> str:
    return fingerprint(splitter, [file.checksum for file in source])


def dedupe_keys(shards: list[JobRecord]) -> dict[str, str]:
    """By name. What a shard keeps depends on those before it, and on none that is added after it."""
    keys, so_far = {}, ""
    for shard in shards:
        keys[shard.name] = so_far = fingerprint(so_far, shard.files)
    return keys


def parse_keys(manifest: Manifest, shards: list[JobRecord]) -> dict[str, str]:
    """By name, for each shard of the run's sentences."""
    parser = manifest.parser.key if manifest.parser else None
    return {shard.name: fingerprint(shard.files, parser) for shard in shards}


def _reading(manifest: Manifest) -> dict[str, object]:
    # A run that has lost its manifest finds its rules again by this.
    rules = {} if manifest.rules == FIRST_RULES else {"rules": manifest.rules}
    return Reading.essential(manifest.split_settings.reading.model_dump()) | rules


def shard_name(source: int, block: int) -> str:
    return f"{source:06d}-{block:06d}"
