"""Where everything lives in a run folder."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wordkiln.errors import RunFolderError, encodable
from wordkiln.formats.atomic import DRAFT_PATTERN

_LOCK, _DRIVER = "driver.lock", "driver.txt"
# A model folder's own files. Whatever else a user keeps there is no part of the model.
MODEL_FILES = (
    "model.json",
    "words.json",
    "vectors.npy",
    "counts.npy",
    "contexts.json",
    "contexts.npy",
    "buckets.npy",
    "ngrams.npy",
    "text.json",
    "lemmas.json",
)
# In a run, a model's record lies in its folder, so that the two are saved and moved as one.
MODEL_RECORD = "record.json"
_OWN_ENTRY = re.compile(
    r"run\.(json|log)|ledger\.sqlite.*|driver\.(lock|txt)|(punkt|results|progress)\.json|(report|profile)\.html"
    r"|sentences|tokens|parses|dropped|vocabulary|contexts|cooccurrences|benchmarks|measurements|tables"
    r"|fields|index|phrases|casing|lemmas|corrections|forms|records|given-texts|before-dedupe|unfinished-\w+"
)


@dataclass(frozen=True)
class RunFolder:
    root: Path

    @classmethod
    def open(cls, path: str | Path) -> Self:
        folder = cls(Path(path).expanduser().absolute())
        if not folder.is_run:
            raise RunFolderError(
                f"{path}: not a run folder (it has no run.json). Make one with `wordkiln run`."
            )
        return folder

    @classmethod
    def claim(cls, path: str | Path) -> Self:
        """An existing run, or a folder that is free to become one."""
        folder = cls(Path(path).expanduser().absolute())
        # Arrow opens no such path.
        if encodable(str(folder.root)) != str(folder.root):
            raise RunFolderError(
                f"{encodable(str(folder.root))}: this path is not UTF-8. Give --out another folder."
            )
        if folder.root.exists() and not folder.is_run and not folder._is_empty():
            raise RunFolderError(f"{path}: holds files that are not a wordkiln run. Give --out a new folder.")
        return folder

    @property
    def is_run(self) -> bool:
        """A run that has lost its run.json still is one."""
        return self.manifest.is_file() or (self.ledger.is_file() and self.lock.is_file())

    def owns(self, path: Path) -> bool:
        """Whether the run keeps something of its own at this path within it, now or at a later stage."""
        parts = path.relative_to(self.root).parts
        if not parts:
            return True
        if parts[0] in (self.models.name, self.superseded.name):
            is_model = len(parts) == 2 and (path / MODEL_FILES[0]).exists()
            return len(parts) == 1 or is_model or path.name in (*MODEL_FILES, MODEL_RECORD)
        return bool(_OWN_ENTRY.fullmatch(parts[0])) or self.counts(parts[0]).words.exists()

    def _is_empty(self) -> bool:
        # A driver killed before it wrote anything else leaves these.
        return self.root.is_dir() and all(
            entry.name in (_LOCK, _DRIVER, "given-texts") or entry.match(DRAFT_PATTERN)
            for entry in self.root.iterdir()
        )

    @property
    def manifest(self) -> Path:
        return self.root / "run.json"

    @property
    def records(self) -> Path:
        """Says of each finished product what it was made from."""
        return self.root / "records"

    @property
    def manifest_copy(self) -> Path:
        return self.records / "run.json"

    @property
    def ledger(self) -> Path:
        return self.root / "ledger.sqlite"

    @property
    def lock(self) -> Path:
        return self.root / _LOCK

    @property
    def driver(self) -> Path:
        """Names the process that holds the lock, or last held it."""
        return self.root / _DRIVER

    @property
    def log(self) -> Path:
        return self.root / "run.log"

    @property
    def punkt(self) -> Path:
        return self.root / "punkt.json"

    @property
    def progress(self) -> Path:
        return self.root / "progress.json"

    @property
    def profile(self) -> Path:
        return self.root / "profile.html"

    @property
    def benchmarks(self) -> Path:
        return self.root / "benchmarks"

    @property
    def measurements(self) -> Path:
        return self.root / "measurements"

    def unfinished(self, stage: str) -> Path:
        """Holds the checkpoints within a stage's long jobs."""
        return self.root / f"unfinished-{stage}"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def index(self) -> Path:
        """Holds the index that queries use, in a folder named after all that decides it."""
        return self.root / "index"

    @property
    def superseded(self) -> Path:
        return self.root / "superseded"

    @property
    def results(self) -> Path:
        return self.root / "results.json"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def before_dedupe(self) -> "RunFolder":
        """With `--dedupe`, holds the split stage's shards, which still have their duplicates."""
        return RunFolder(self.root / "before-dedupe")

    def sentences(self, shard: str) -> Path:
        return self.root / "sentences" / f"{shard}.parquet"

    def tokens(self, shard: str) -> Path:
        return self.root / "tokens" / f"{shard}.parquet"

    def dropped(self, shard: str) -> Path:
        """Lists the records that were past a limit, if the shard had any."""
        return self.root / "dropped" / f"{shard}.jsonl"

    @property
    def fields(self) -> Path:
        """The documents' fields, with their types."""
        return self.root / "fields" / "documents.parquet"

    def own_fields(self, shard: str) -> Path:
        """Those that formats gave the shard's documents unasked, if any did."""
        return self.fields.parent / "own" / f"{shard}.json"

    def later_fields(self, source: str) -> Path:
        """Those that the run came to keep after it had split this source."""
        return self.fields.parent / "later" / f"{source}.parquet"

    def kept_metadata(self, name: str) -> Path:
        return self.fields.parent / "metadata" / name

    @property
    def without_metadata(self) -> Path:
        """Lists the documents that have no row in the table."""
        return self.fields.parent / "without-metadata.txt"

    @property
    def all_parses(self) -> Path:
        return self.root / "parses"

    def parses(self, shard: str) -> Path:
        return self.all_parses / f"{shard}.parquet"

    @property
    def phrases(self) -> Path:
        return self.root / "phrases" / "phrases.parquet"

    def kept_phrase_list(self, name: str) -> Path:
        """The run's copy of the user's list."""
        return self.root / "phrases" / f"list-{name}.txt"

    @property
    def casing(self) -> Path:
        """Lists the words that have a capital only because they open a sentence."""
        return self.root / "casing" / "openers.parquet"

    @property
    def lemmas(self) -> Path:
        """Counts the lemmas of each word of the vocabulary."""
        return self.root / "lemmas" / "lemmas.parquet"

    @property
    def corrections(self) -> Path:
        """Lists the parser's lemmas that the corpus speaks against, with better ones."""
        return self.root / "corrections" / "corrections.parquet"

    @property
    def forms(self) -> Path:
        """Under `--lemmas`, counts the forms of each word of the vocabulary."""
        return self.root / "forms" / "forms.parquet"

    def counts(self, name: str) -> "CountsFolder":
        return CountsFolder(self.root / name)


@dataclass(frozen=True)
class CountsFolder:
    """What a trainer reads: `vocabulary/`, or `cooccurrences/` for GloVe, or `contexts/` for DEPS."""

    root: Path

    @property
    def words(self) -> Path:
        return self.root / "words.parquet"

    @property
    def contexts(self) -> Path:
        return self.root / "contexts.parquet"

    @property
    def scratch(self) -> Path:
        """Holds the maps and sums until the counts are finished."""
        return self.root / "partial"

    def ids(self, number: int) -> Path:
        return self.root / "ids" / f"{number:06d}.npy"

    def id_files(self) -> list[Path]:
        return sorted((self.root / "ids").glob("*.npy"))
