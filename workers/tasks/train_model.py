"""The job that trains one model and saves it."""

from dataclasses import dataclass
from pathlib import Path

from wordkiln.compute.machine import usable_cores
from wordkiln.formats.atomic import published, remove, require_lease
from wordkiln.formats.records import JobRecord, ProductRecord, output_checksum, write_record
from wordkiln.formats.run_folder import MODEL_RECORD, RunFolder
from wordkiln.models.files.folder import write_folder
from wordkiln.models.training.corpus import read_run_corpus
from wordkiln.models.training.train import train_vectors
from wordkiln.progress import Advance
from wordkiln.settings import ModelSettings

from ..engine import watchdog
from ..engine.jobs import LOADING_SECONDS, Outcome, surroundings, unload


@dataclass(frozen=True)
class TrainingTask:
    folder: RunFolder
    # The model's record, which lacks only its checksum.
    record: ProductRecord
    key: str
    counts: list[ProductRecord]
    checkpoints: Path
    has_forms: bool

    def run(self, threads: int) -> Outcome:
        unload()
        watchdog.allow(LOADING_SECONDS)
        corpus, settings = read_run_corpus(self.folder, self.counts), ModelSettings(**self.record.settings)
        threads = min(threads, usable_cores())
        vectors = train_vectors(
            corpus, settings, threads, _on_progress, self.checkpoints, has_forms=self.has_forms
        )
        path, counts = self.folder.models / self.record.name, {"words": len(vectors)}
        # The record is saved with the model, so there is no moment at which a stop would lose the training.
        with published(path) as draft:
            draft.mkdir()
            write_folder(vectors, draft)
            files = {path.relative_to(self.folder.root).as_posix(): output_checksum(draft)}
            job = JobRecord(path.name, self.key, vectors.provenance["seconds"], counts, files)
            write_record(draft / MODEL_RECORD, self.record.model_copy(update={"jobs": [job]}))
        remove(self.checkpoints)
        return Outcome([], counts)


def _on_progress(advance: Advance) -> None:
    require_lease()
    # The next silence may be a large checkpoint or model being written.
    watchdog.allow(max(LOADING_SECONDS, surroundings.get().time_limit))
    surroundings.get().on_progress(advance)
