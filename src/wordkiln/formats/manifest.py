"""run.json: all that a run needs in order to resume."""

import json
from pathlib import Path

from pydantic import BaseModel

from wordkiln.errors import RunFolderError
from wordkiln.formats.atomic import write_json
from wordkiln.settings import RunSettings

FORMAT_VERSION = 1


class InputFile(BaseModel):
    path: str
    size: int
    modified_ns: int
    checksum: str


class ParserIdentity(BaseModel):
    name: str
    checksum: str = ""
    # A spaCy pipeline's own folder, or the one that a command runs in.
    folder: str = ""
    command: list[str] = []
    # The command's arguments whose content counts towards the checksum.
    files: list[str] = []
    # Whether a spaCy pipeline also tags and lemmatises.
    lemmas: bool = False

    @property
    def key(self) -> str:
        return self.checksum + " with lemmas" * self.lemmas


class Manifest(BaseModel):
    wordkiln_run: int = FORMAT_VERSION
    settings: RunSettings
    # Each source is one large file, which gives many shards, or a few small ones that share a shard.
    sources: list[list[InputFile]]
    # Punkt's sample comes from this many sources, so that files added later leave it as it is.
    sampled_sources: int
    parsed_input: bool
    parser: ParserIdentity | None

    @property
    def parsing_stage(self) -> str:
        """The stage that writes the trees."""
        return "split" if self.parsed_input else "parse"

    @property
    def stages(self) -> list[str]:
        return [stage for stage in self.settings.stages if not (stage == "parse" and self.parsed_input)]


def read_manifest(path: Path) -> Manifest:
    try:
        contents = json.loads(path.read_text(encoding="utf-8"))
        if contents["wordkiln_run"] > FORMAT_VERSION:
            raise RunFolderError(f"{path.parent}: was made by a newer wordkiln. Upgrade to open it.")
        return Manifest.model_validate(contents)
    except (ValueError, KeyError, TypeError) as error:
        raise RunFolderError(f"{path}: is damaged, or is not wordkiln's. Use another folder.") from error


def write_manifest(path: Path, manifest: Manifest) -> None:
    write_json(path, manifest.model_dump())
