"""run.json: all that a run needs in order to resume."""

import json
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from pydantic import BaseModel

from wordkiln.errors import DamagedRunError, RunFolderError, SettingsError
from wordkiln.formats.atomic import write_json
from wordkiln.formats.layout import FIRST_LAYOUT, ShardLayout
from wordkiln.formats.run_folder import RunFolder
from wordkiln.normalization import FIRST_RULES
from wordkiln.settings import EarlierReading, FirstReading, Reading, RunSettings

# Format 1 has no `records/`; workers/state/migration.py derives them.
# Format 3 adds `rules` and the inputs' formats.
FORMAT_VERSION = 3


class FileFormat(BaseModel):
    """What a file was found to be when it joined the run. It is always read as that."""

    name: str
    # In an archive, the formats of all that is inside, in order, each with how many files in a row have it.
    # Those that are not read have None.
    members: list[tuple[str | None, int]] = []

    def names(self) -> Iterator[str | None]:
        """The file's own, and then one for each member."""
        yield self.name
        for name, count in self.members:
            yield from repeat(name, count)


class InputFile(BaseModel):
    path: str
    size: int
    modified_ns: int
    # When its inode last changed, which no program can set back as it can the time above.
    changed_ns: int = 0
    checksum: str
    # None for a file that a release up to 0.2.0 listed. It is recognised as that release did.
    format: FileFormat | None = None


class ParserIdentity(BaseModel):
    name: str
    checksum: str = ""
    # A spaCy pipeline's own folder, or the one that a command runs in.
    folder: str = ""
    command: list[str] = []
    # The command's arguments whose content counts towards the checksum.
    files: list[str] = []
    # Whether a spaCy pipeline's trees get its lemmas. Release 0.1.0 stored `upos` and `xpos` only with them.
    lemmas: bool = False
    # Whether they get its tags and features, which that release never stored together.
    tags: bool = False
    # For the log: what they lack although the pipeline has a component for it, and why.
    remark: str = ""

    @property
    def key(self) -> str:
        key = f"{self.checksum} with lemmas" if self.lemmas else self.checksum
        return f"{key} with tags" if self.tags else key

    @property
    def has_own_lemmas(self) -> bool:
        """Whether it is a spaCy pipeline whose trees have lemmas."""
        return self.lemmas and not self.command

    @property
    def columns(self) -> tuple[str, ...]:
        """The annotations that its trees have."""
        if self.command:
            return "lemma", "upos", "xpos", "feats", "multiword"
        if self.tags:
            return ("lemma", "upos", "xpos", "feats") if self.lemmas else ("upos", "xpos", "feats")
        return ("lemma", "upos", "xpos") if self.lemmas else ()


class Manifest(BaseModel):
    wordkiln_run: int = FORMAT_VERSION
    # The wordkiln that last drove the run. Format 1 lacks it, and only 0.1.0 wrote that.
    wordkiln_version: str = "0.1.0"
    settings: RunSettings
    # Each source is one large file, which gives many shards, or a few small ones that share a shard.
    sources: list[list[InputFile]]
    # Punkt's sample comes from this many sources, so that files added later leave it as it is.
    sampled_sources: int
    parsed_input: bool
    parser: ParserIdentity | None
    # Whether the language has no parser, so that the models which need one are left out.
    lacks_parser: bool = False
    # The models that the last command had no memory for, each with the reason. The next one tries again.
    too_large: dict[str, str] = {}
    # Where `parser_command` was given, and so runs.
    command_folder: str | None = None
    # By stage, the versions that made the jobs which the ledger holds for it.
    stage_versions: dict[str, dict[str, str]] = {}
    # That of all its shards. A run keeps the one that it began with for as long as it keeps its sentences.
    layout: int = FIRST_LAYOUT
    # Under the first rules, `--clean berlitz` also stands for the formats, sentence ends, tokens, words and
    # contexts of release 0.1.0. With any cleaning, they stand for the readers of release 0.2.0.
    # A run keeps its rules as it keeps its layout.
    rules: int = FIRST_RULES
    # Whether its models get the lemmas as the corpus corrects them. Those of release 0.2.0 got the parser's.
    corrects_lemmas: bool = False
    # The kept fields that its shards have: those that it began with. Until release 0.2.0 that was all.
    shard_fields: list[str] | None = None
    # Of the table that `--metadata` names, as it was when the run last took it.
    metadata_checksum: str = ""
    # By format, the first sentence that was read in it.
    first_sentences: dict[str, str] = {}

    @property
    def has_records(self) -> bool:
        return self.wordkiln_run > 1

    @property
    def has_first_rules(self) -> bool:
        return self.settings.clean == "berlitz" and self.rules == FIRST_RULES

    @property
    def recorded_rules(self) -> dict[str, int]:
        """What records and fingerprints have beside `clean`. It is empty wherever stored ones must hold."""
        return {"rules": self.rules} if self.settings.clean == "berlitz" and not self.has_first_rules else {}

    @property
    def split_settings(self) -> RunSettings:
        """The settings that its shards are made with, which a later `--keep-field` does not change."""
        if self.shard_fields is None:
            return self.settings
        return self.settings.model_copy(update={"keep_field": self.shard_fields})

    @property
    def reading(self) -> Reading:
        reading = self.split_settings.reading
        if self.rules != FIRST_RULES:
            return reading
        kind = FirstReading if self.has_first_rules else EarlierReading
        return kind(**reading.model_dump())

    def shard_layout(self, shard: str) -> ShardLayout | None:
        return None if self.layout == FIRST_LAYOUT else ShardLayout.of(shard, self.split_settings.keep_field)

    @property
    def text_stage(self) -> str:
        """The stage that writes the run's sentences and tokens."""
        return "dedupe" if self.settings.dedupe else "split"

    @property
    def parsing_stage(self) -> str:
        """The stage that writes the trees."""
        return self.text_stage if self.parsed_input else "parse"

    @property
    def files(self) -> list[InputFile]:
        return [file for source in self.sources for file in source]


def read_manifest(folder: RunFolder) -> Manifest:
    if manifest := parse_manifest(folder.manifest):
        return manifest
    if parse_manifest(folder.manifest_copy):
        remedy = "`wordkiln resume` restores it from its copy, and keeps all finished work."
    elif folder.ledger.exists():
        remedy = "Give the run's `wordkiln run` again, with its inputs and options. The parses are kept."
    else:
        raise RunFolderError(f"{folder.manifest}: is not wordkiln's. Use another folder.")
    raise DamagedRunError(f"{folder.manifest}: is missing or damaged.\n{remedy}")


def parse_manifest(path: Path) -> Manifest | None:
    """None if the file is missing or damaged."""
    try:
        contents = json.loads(path.read_text(encoding="utf-8"))
        if contents["wordkiln_run"] > FORMAT_VERSION:
            raise RunFolderError(f"{path}: was written by a newer wordkiln. Upgrade to open the run.")
        contents["settings"] = RunSettings.earlier_values() | contents["settings"]
        manifest = Manifest.model_validate(contents)
    except (FileNotFoundError, ValueError, KeyError, TypeError, SettingsError):
        return None
    if manifest.wordkiln_run == 1 and manifest.parser and manifest.parser.command:
        manifest.command_folder = manifest.parser.folder
    return manifest


def write_manifest(folder: RunFolder, manifest: Manifest) -> None:
    for path in (folder.manifest_copy, folder.manifest):
        write_json(path, manifest.model_dump())
