"""The job that trains one model and saves it."""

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


def train_model(
    folder: RunFolder,
    record: ProductRecord,
    key: str,
    inputs: list[ProductRecord],
    checkpoints: Path,
    lemma_stage: str | None,
    threads: int,
) -> Outcome:
    """`record` is the model's, and lacks only its checksum."""
    unload()
    watchdog.allow(LOADING_SECONDS)
    corpus, settings = read_run_corpus(folder, inputs), ModelSettings(**record.settings)
    threads = min(threads, usable_cores())
    vectors = train_vectors(corpus, settings, threads, _on_progress, checkpoints, lemma_stage=lemma_stage)
    path, counts = folder.models / record.name, {"words": len(vectors)}
    # The record is saved with the model, so there is no moment at which a stop would lose the training.
    with published(path) as draft:
        draft.mkdir()
        write_folder(vectors, draft)
        files = {path.relative_to(folder.root).as_posix(): output_checksum(draft)}
        job = JobRecord(path.name, key, vectors.provenance["seconds"], counts, files)
        write_record(draft / MODEL_RECORD, record.model_copy(update={"jobs": [job]}))
    remove(checkpoints)
    return Outcome([], counts)


def _on_progress(advance: Advance) -> None:
    require_lease()
    # The next silence may be a large checkpoint or model being written.
    watchdog.allow(max(LOADING_SECONDS, surroundings.get().time_limit))
    surroundings.get().on_progress(advance)
