"""`train`: one model from a run, a tokenised text file or a word2vecf pairs file."""

import tempfile
from pathlib import Path
from typing import Any

from wordkiln.errors import SettingsError
from wordkiln.formats.run_folder import RunFolder
from wordkiln.models.storage import check_free, save_vectors
from wordkiln.models.training.corpus import Corpus, counting_stage, read_run_corpus, read_text_corpus
from wordkiln.models.training.trainer import train_model
from wordkiln.models.vectors import Vectors
from wordkiln.settings import Model, Training, TrainingOptions
from wordkiln.workers.cluster import usable_cores


def train(
    corpus: str | Path,
    model: Model = "skipgram",
    out: str | Path | None = None,
    *,
    dim: int = 100,
    threads: int | None = None,
    **options: Any,
) -> Vectors:
    """Train a model, and save it if `out` is given. `options` are the fields of `TrainingOptions`."""
    path = Path(corpus).expanduser()
    training = TrainingOptions.checked(options).for_model(model, dim)
    if threads is not None and threads < 1:
        raise SettingsError(f"threads = {threads}: give 1 or more.")
    if out:
        check_free(Path(out))
        Path(out).parent.mkdir(parents=True, exist_ok=True)
    # Beside the output, since the system's temporary folder is often too small for a corpus.
    with tempfile.TemporaryFile(dir=Path(out).parent if out else None) as scratch:
        if path.is_dir():
            ids, training = _from_run(RunFolder.open(path), training, options.get("min_count"))
        else:
            ids = read_text_corpus(path, model, scratch)
        vectors = train_model(ids, training, threads or usable_cores())
    if out:
        save_vectors(vectors, out)
    return vectors


def _from_run(folder: RunFolder, training: Training, min_count: int | None) -> tuple[Corpus, Training]:
    """A run's ids leave out what was under its minimum count, which is thus the default and the floor."""
    from wordkiln.api.inspecting import finished_shards

    finished_shards(folder, counting_stage(training.model))
    corpus = read_run_corpus(folder, training.model)
    counted = corpus.origin["min_count"]
    if min_count and min_count < counted:
        raise SettingsError(
            f"{folder.root}: was counted with --min-count {counted}. "
            f"Give its `wordkiln run` again with --min-count {min_count}, which reuses the parses."
        )
    return corpus, training.model_copy(update={"min_count": min_count or counted})
