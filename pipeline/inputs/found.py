"""The formats that a run has found among its inputs."""

from collections import Counter
from dataclasses import dataclass

from wordkiln.errors import printable
from wordkiln.formats.manifest import Manifest

from .table import FORMATS, Archive


@dataclass(frozen=True)
class FormatFound:
    # As `--format` names it. None for the files of a release up to 0.2.0, which did not record theirs.
    format: str | None
    # An archive counts as the files in it.
    files: int
    first_sentence: str | None

    def __str__(self) -> str:
        files = f"{self.files:,} file{'' if self.files == 1 else 's'}"
        if self.format is None:
            return f"{files} read as an earlier release did"
        opening = f": {printable(self.first_sentence)}" if self.first_sentence else ", with no sentence"
        return f"{files} read as {self.format}{opening}"


def formats_found(manifest: Manifest) -> list[FormatFound]:
    """In the order of their first files."""
    counts = Counter[str | None]()
    for file in manifest.files:
        if file.format is None:
            counts[None] += 1
            continue
        for name, count in [(file.format.name, 1), *file.format.members]:
            if name and not isinstance(FORMATS[name], Archive):
                counts[name] += count
    return [
        FormatFound(name, count, manifest.first_sentences.get(name or "")) for name, count in counts.items()
    ]
