"""The records of finished work: what a job wrote, and what a stage's product was made from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from wordkiln.compute.threads import in_order
from wordkiln.formats.atomic import write_text
from wordkiln.formats.fingerprints import checksum, fingerprint
from wordkiln.formats.run_folder import MODEL_FILES


@dataclass(frozen=True)
class JobRecord:
    name: str
    fingerprint: str
    seconds: float
    counts: dict[str, int]
    # The checksum of each file that it wrote, by its path in the run folder.
    files: dict[str, str]

    def damaged_file(self, root: Path) -> str | None:
        for file, recorded in self.files.items():
            if not (root / file).exists() or output_checksum(root / file) != recorded:
                return file
        return None


@dataclass(frozen=True)
class Quarantined:
    """A sentence that the parser fails on."""

    shard: str
    # Its row in the shard of `sentences/`.
    sentence: int
    text: str
    reason: str
    # The input file, and the article's title or the file's name.
    source: str
    document: str


class ProductRecord(BaseModel):
    name: str
    stage: str
    wordkiln_version: str
    # The stage's own version, and those of the libraries that decide its output.
    versions: dict[str, str]
    settings: dict[str, Any]
    # By name, the digest of each product that it read, and the checksum of anything from outside the run.
    inputs: dict[str, str]
    jobs: list[JobRecord]
    quarantine: list[Quarantined] = []

    @cached_property
    def digest(self) -> str:
        """Stands for the content of all its files."""
        return fingerprint({file: known for job in self.jobs for file, known in job.files.items()})

    def damaged_file(self, root: Path) -> str | None:
        return next(filter(None, (job.damaged_file(root) for job in self.jobs)), None)


def output_checksum(path: Path) -> str:
    """Of a job's file, or of a model's own files, whatever else a user keeps in its folder."""
    if path.is_dir():
        names = [name for name in MODEL_FILES if (path / name).is_file()]
        checksums = in_order(checksum, [path / name for name in names], threads=len(MODEL_FILES))
        return fingerprint(dict(zip(names, checksums, strict=True)))
    return checksum(path)


def read_record(path: Path) -> ProductRecord | None:
    """None if it is missing or damaged, since either way nothing vouches for the product."""
    try:
        return ProductRecord.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        return None


def write_record(path: Path, record: ProductRecord) -> None:
    write_text(path, record.model_dump_json(indent=1) + "\n")
