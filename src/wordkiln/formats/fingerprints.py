"""Short hashes that say whether a file, or the inputs of a piece of work, are still the same."""

import hashlib
import json
from pathlib import Path

_HEX_DIGITS = 24


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:_HEX_DIGITS]


def checksum(path: Path) -> str:
    """Of a file's content, or of the names and contents of all the files under a folder."""
    if path.is_dir():
        return fingerprint({entry.name: checksum(entry) for entry in path.iterdir() if entry.name[0] != "."})
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_HEX_DIGITS]
