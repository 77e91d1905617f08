"""The one way to train a model of any kind, for a run and for `train`."""

from pathlib import Path

from wordkiln.progress import Listener
from wordkiln.settings import ModelSettings

from ..vectors import Vectors
from .corpus import Corpus
from .earlier import Earlier
from .run_tables import with_run_tables


def train_vectors(
    corpus: Corpus,
    settings: ModelSettings,
    threads: int,
    on_progress: Listener,
    checkpoints: Path | None,
    *,
    lemma_stage: str | None,
    earlier: Earlier | None = None,
) -> Vectors:
    """Call the trainer that the kind's row names. `lemma_stage` is that of the run's catalog."""
    vectors: Vectors = settings.kind.trainer.load()(
        corpus, settings, threads, on_progress, checkpoints, earlier
    )
    return with_run_tables(vectors, corpus.run, lemma_stage) if corpus.run else vectors
