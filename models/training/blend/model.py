"""Makes a `blend` model: gathers each source's evidence, and joins it."""

import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from wordkiln.arrays import Ints
from wordkiln.formats.atomic import published
from wordkiln.progress import Advance, Listener
from wordkiln.settings import Blending, Training

from ...files.folder import read_folder, write_folder
from ...vectors import Vectors
from ..corpus import Corpus
from ..kinds import PAIRS
from ..learner import VocabularyRows
from ..trainer import train_model
from . import uses
from .inputs import BlendInputs, Dependencies
from .joining import Evidence, evidence_of_words, importance, join, whitened
from .lemmas import Lemmas
from .ppmi import NONE, Uses, ppmi_vectors

# Each source's share in a cosine. docs/blend.md says how they were chosen.
_WEIGHTS_WITH_PARSES = {"window PPMI": 1.0, "dependency PPMI": 0.6, "deps": 0.8}
_WEIGHTS_WITHOUT = {"window PPMI": 1.0, "neighbour PPMI": 0.8, "skipgram": 0.4}
_RANK = 216
# With nearly as many dimensions as lemmas, an SVD would generalise nothing.
_LEMMAS_PER_DIMENSION = 10
# The time to train a source model, against that of any other step.
_TRAINING_STEPS = 3


def blend_model(
    inputs: BlendInputs, blending: Blending, threads: int, on_progress: Listener, checkpoints: Path | None
) -> Vectors:
    """It is the same to the bit on any number of threads. `checkpoints` keeps the models that it trains."""
    started = time.monotonic()
    blender = _Blender(inputs, blending, threads, on_progress)
    models = {each.model: blender.source_model(each, checkpoints) for each in blender.source_trainings}
    # BLAS would cut its sums by the number of its threads. Ours take fixed slabs.
    with threadpool_limits(1):
        evidence = [blender.evidence(name, models.pop(name, None)) for name in blender.weights]
        matrix = join(evidence, blender.lemmas, blending.dim, threads)
    on_progress(Advance(1, 0, 0))

    words, corpus = blender.words, inputs.dependencies.pairs if inputs.dependencies else inputs.tokens
    shares_lemmas = len(blender.lemmas) < len(words)
    provenance = {
        "corpus": corpus.origin,
        "training": blending.model_dump(exclude_none=True),
        "blended": [*blender.weights, "spelling", *(["lemmas"] if shares_lemmas else [])],
        "losses": [],
        "seconds": time.monotonic() - started,
    }
    rule, normalized = inputs.tokens.words.rule, inputs.tokens.normalized
    return Vectors(words.names, matrix, normalized, provenance, counts=words.counts, rule=rule)


class _Blender:
    def __init__(self, inputs: BlendInputs, blending: Blending, threads: int, on_progress: Listener) -> None:
        self._inputs, self._seed, self._threads, self._on_progress = (
            inputs,
            blending.seed,
            threads,
            on_progress,
        )
        self.weights = _WEIGHTS_WITH_PARSES if inputs.dependencies else _WEIGHTS_WITHOUT
        self.source_trainings = [each for each in blending.sources if each.model in self.weights]
        self.words = VocabularyRows(inputs.tokens.words, blending)
        self.lemmas = Lemmas.of(self.words.names, self.words.counts, self.words.row_of_id, inputs.lemmas)
        self._row_of_word = dict(zip(self.words.names, range(len(self.words)), strict=True))
        untrained = [each for each in self.source_trainings if each.model not in inputs.trained]
        self._steps, self._done = _TRAINING_STEPS * len(untrained) + len(self.weights) + 1, 0

    def source_model(self, training: Training, checkpoints: Path | None) -> Vectors:
        if training.model in self._inputs.trained:
            return read_folder(self._inputs.trained[training.model])
        finished = checkpoints / training.model if checkpoints else None
        if finished and finished.exists():
            model = read_folder(finished)
        else:
            model = train_model(
                self._corpus_of(training),
                training,
                self._threads,
                lambda advance: self._report(_TRAINING_STEPS * advance.share),
                checkpoints / f"{training.model}-epochs" if checkpoints else None,
            )
            if finished:
                with published(finished) as draft:
                    write_folder(model, draft)
        self._done += _TRAINING_STEPS
        return model

    def evidence(self, name: str, model: Vectors | None) -> Evidence:
        self._report()
        self._done += 1
        if model is not None:
            rows = self._rows_of(model.words)
            matrix = np.zeros((len(self.words), model.matrix.shape[1]), np.float32)
            matrix[rows[rows != NONE]] = model.matrix[rows != NONE]
            counts = self.words.counts.astype(np.float32)
            return evidence_of_words(self.weights[name], matrix, counts, self.lemmas, self._threads)
        rank = min(max(len(self.lemmas) // _LEMMAS_PER_DIMENSION, 2), _RANK)
        counts = self.lemmas.counts
        matrix = ppmi_vectors(self._uses(name), importance(counts), rank, self._seed, self._threads)
        return Evidence(self.weights[name], whitened(matrix, counts, self._threads))

    def _uses(self, name: str) -> Uses:
        if name == "dependency PPMI":
            assert self._inputs.dependencies
            return self._dependency_uses(self._inputs.dependencies)
        sample = uses.window_uses if name == "window PPMI" else uses.neighbor_uses
        lemma_of_id = self._lemmas_of(self.words.row_of_id)
        return sample(self._inputs.tokens.files, lemma_of_id, self.lemmas.counts, self._seed)

    def _dependency_uses(self, dependencies: Dependencies) -> Uses:
        pairs = dependencies.pairs
        assert pairs.contexts
        # A parser may cut words otherwise than the window models do, so its ids are its own.
        lemma_of_id = self._lemmas_of(self._rows_of(pairs.words.names))
        lemmas = lemma_of_id[dependencies.word_ids]
        contexts = uses.contexts_of_lemmas(dependencies.relations, lemmas, pairs.contexts.counts)
        return uses.dependency_uses(pairs.files, lemma_of_id, self.lemmas.counts, contexts, self._seed)

    def _corpus_of(self, training: Training) -> Corpus:
        if PAIRS in training.kind.reads and self._inputs.dependencies:
            return self._inputs.dependencies.pairs
        return self._inputs.tokens

    def _rows_of(self, words: Iterable[str]) -> Ints:
        return np.array([self._row_of_word.get(word, NONE) for word in words], np.int32)

    def _lemmas_of(self, rows: Ints) -> Ints:
        return np.where(rows == NONE, np.int32(NONE), self.lemmas.of_word[rows])

    def _report(self, further_steps: float = 0) -> None:
        self._on_progress(Advance((self._done + further_steps) / self._steps, 0, 0))
