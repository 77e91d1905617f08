"""Makes a `blend` model: gathers each source's evidence, and joins it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wordkiln.arrays import Floats, Ints
from wordkiln.formats.atomic import remove
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.formats.kept import keep, read_kept
from wordkiln.progress import Advance, Listener
from wordkiln.settings import ModelSettings

from ...files.folder import read_folder, write_folder
from ...vectors import Vectors
from ...word_lookup import LemmaTable
from ..corpus import Corpus
from ..earlier import Earlier
from ..learner import VocabularyRows
from ..trainer import train_model
from . import uses
from .evidence import Evidence, StoredRows, pooled, trust, whitened
from .inputs import Dependencies, read_dependencies, read_lemma_counts
from .joining import join
from .lemmas import Lemmas
from .ppmi import NONE, Uses, ppmi_vectors
from .progress import BlendProgress

_WINDOW_KINDS = ("skipgram", "cbow")
_WINDOW_RANK, _SYNTAX_RANK = 168, 216
# With nearly as many dimensions as lemmas, an SVD would generalise nothing.
_LEMMAS_PER_DIMENSION = 10
# The weight of CBOW's context vectors, beside that of its word vectors.
_CONTEXTS_SHARE = 0.35
_JOINING_EFFORT = 1


class _Source(NamedTuple):
    name: str
    # Its share in a cosine. docs/blend.md says how these were chosen.
    weight: float
    # About how long it takes, beside the others.
    effort: float
    gather: Callable[[float], list[Evidence]]


def blend_model(
    tokens: Corpus,
    blending: ModelSettings,
    threads: int,
    on_progress: Listener,
    checkpoints: Path | None,
    earlier: Earlier | None,
) -> Vectors:
    """It is the same to the bit on any number of threads. `checkpoints` keeps the models that it trains."""
    assert earlier is None
    started = time.monotonic()
    gatherer = _Gatherer(tokens, blending, threads, on_progress, checkpoints)
    sources, words, lemmas = gatherer.sources, gatherer.words, gatherer.lemmas
    # BLAS would cut its sums by the number of its threads. Ours take fixed slabs.
    with threadpool_limits(1):
        matrix = join(gatherer.gather(), lemmas, blending.dim, threads)
    on_progress(Advance(1, 0, 0))

    corpus = gatherer.parsed.pairs if gatherer.parsed else tokens
    shared = ["lemmas"] if len(lemmas) < len(words) else []
    provenance = {
        "corpus": corpus.origin,
        "training": blending.as_recorded(),
        "blended": [*(each.name for each in sources), "spelling", *shared],
        "losses": [],
        "seconds": time.monotonic() - started,
    }
    rule, normalized = tokens.words.rule, tokens.normalized
    usual = zip(words.names, (lemmas.names[at] for at in lemmas.of_word.tolist()), strict=True)
    table = LemmaTable({word: lemma for word, lemma in usual if lemma != word}) if shared else None
    return Vectors(words.names, matrix, normalized, provenance, counts=words.counts, rule=rule, lemmas=table)


class _Gatherer:
    def __init__(
        self,
        tokens: Corpus,
        blending: ModelSettings,
        threads: int,
        on_progress: Listener,
        checkpoints: Path | None,
    ) -> None:
        self._seed, self._threads, self._checkpoints = blending.seed, threads, checkpoints
        self._trainings = {each.model: each for each in blending.sources}
        self.words = VocabularyRows(tokens.words, blending)
        self.lemmas = Lemmas.of(
            self.words.names, self.words.counts, self.words.row_of_id, read_lemma_counts(tokens)
        )
        if blending.sample is None:
            for kind in _WINDOW_KINDS:
                sample = uses.gentle_enough(self._trainings[kind].sample or 0, self.lemmas.counts)
                self._trainings[kind] = self._trainings[kind].model_copy(update={"sample": sample})
        self._trainings["cbow"] = self._trainings["cbow"].model_copy(update={"keep_contexts": True})
        self._tokens = tokens
        if checkpoints:
            checkpoints.mkdir(parents=True, exist_ok=True)
        self.sources = [
            _Source("skipgram", 1.0, 4, partial(self._window_model, "skipgram")),
            _Source("cbow", 1.0, 5, partial(self._window_model, "cbow")),
            _Source("window PPMI", 0.4, 2, self._window_ppmi),
        ]
        self.parsed = read_dependencies(tokens, blending)
        if parsed := self.parsed:
            self.sources += [
                _Source("deps", 0.6, 0.1 if parsed.trained else 6, partial(self._dependency_model, parsed)),
                _Source("dependency PPMI", 0.5, 1, partial(self._dependency_ppmi, parsed)),
            ]
        else:
            self.sources += [_Source("neighbour PPMI", 0.6, 1, self._neighbor_ppmi)]
        self._progress = BlendProgress(
            sum(each.effort for each in self.sources) + _JOINING_EFFORT, on_progress
        )

    def gather(self) -> list[Evidence]:
        evidence = []
        for source in self.sources:
            self._progress.begin_step(source.effort)
            evidence += source.gather(source.weight)
        self._progress.begin_step(_JOINING_EFFORT)
        return evidence

    def _window_model(self, kind: str, weight: float) -> list[Evidence]:
        """Trained on the text with each word read as its usual lemma."""
        # Words under the minimum count are read as one more lemma, which has no uses to train on.
        vocabulary = Vocabulary([*self.lemmas.names, ""], np.append(self.lemmas.exact_counts, 0))
        lemma_of_id = self._lemmas_of(self.words.row_of_id)
        ids = np.where(lemma_of_id == NONE, len(self.lemmas), lemma_of_id)
        renumbering = np.append(ids, SENTENCE_END).astype(np.int32)
        files = [file._replace(renumbering=renumbering) for file in self._tokens.files]
        # The lemmas are in order of frequency, as the model's rows are.
        model = self._trained(kind, replace(self._tokens, words=vocabulary, files=files))
        evidence = [self._evidence_of_lemmas(model.matrix, weight)]
        if contexts := model.contexts:
            del model
            evidence.append(self._evidence_of_lemmas(contexts.matrix, weight * _CONTEXTS_SHARE))
        return evidence

    def _dependency_model(self, parsed: Dependencies, weight: float) -> list[Evidence]:
        model = read_folder(parsed.trained) if parsed.trained else self._trained("deps", parsed.pairs)
        rows = self._rows_of(model.words)
        matrix = np.zeros((len(self.words), model.matrix.shape[1]), np.float32)
        matrix[rows[rows != NONE]] = model.matrix[rows != NONE]
        return [self._evidence_of_words(matrix, weight, knows_grammar=True)]

    def _window_ppmi(self, weight: float) -> list[Evidence]:
        files, rows = self._tokens.files, self.words.row_of_id
        matrix = self._ppmi(uses.window_uses(files, rows, self.lemmas, self._seed), _WINDOW_RANK)
        return [self._evidence_of_words(matrix, weight, knows_grammar=False)]

    def _neighbor_ppmi(self, weight: float) -> list[Evidence]:
        files, rows, counts = self._tokens.files, self.words.row_of_id, self.lemmas.word_counts
        matrix = self._ppmi(uses.neighbor_uses(files, rows, counts, self._seed), _SYNTAX_RANK)
        return [self._evidence_of_words(matrix, weight, knows_grammar=True)]

    def _dependency_ppmi(self, parsed: Dependencies, weight: float) -> list[Evidence]:
        pairs, counts = parsed.pairs, self.lemmas.word_counts
        assert pairs.contexts
        # A parser may cut words otherwise than the window models do, so its ids are its own.
        rows = self._rows_of(pairs.words.names)
        lemmas = self._lemmas_of(rows)[parsed.word_ids]
        contexts = uses.contexts_of_lemmas(parsed.relations, lemmas, pairs.contexts.counts)
        matrix = self._ppmi(
            uses.dependency_uses(pairs.files, rows, counts, contexts, self._seed), _SYNTAX_RANK
        )
        return [self._evidence_of_words(matrix, weight, knows_grammar=True)]

    def _ppmi(self, sampled: Uses, most_rank: int) -> Floats:
        rank = min(max(len(self.lemmas) // _LEMMAS_PER_DIMENSION, 2), most_rank)
        return ppmi_vectors(sampled, trust(self.lemmas.word_counts), rank, self._seed, self._threads)

    def _evidence_of_lemmas(self, matrix: Floats, weight: float) -> Evidence:
        by_lemma, _ = whitened(matrix, self.lemmas.counts, self._threads)
        return Evidence(weight, StoredRows(by_lemma, self._checkpoints))

    def _evidence_of_words(self, matrix: Floats, weight: float, knows_grammar: bool) -> Evidence:
        by_word, strengths = whitened(matrix, self.lemmas.word_counts, self._threads)
        by_lemma = StoredRows(pooled(by_word, self.lemmas, self._threads), self._checkpoints)
        stored = StoredRows(by_word, self._checkpoints)
        return Evidence(weight, by_lemma, stored, strengths if knows_grammar else None)

    def _trained(self, kind: str, corpus: Corpus) -> Vectors:
        training = self._trainings[kind]
        train = partial(train_model, corpus, training, self._threads, self._progress.update)
        if self._checkpoints is None:
            return train()
        finished, epochs = self._checkpoints / kind, self._checkpoints / f"{kind}-epochs"
        model = read_kept(finished, read_folder)
        # Release 0.2.0 kept no context vectors.
        if model and (model.read_contexts or not training.keep_contexts):
            self._progress.update(Advance(1, 1, 0))
            return model
        remove(finished)
        model = train(epochs)
        keep(finished, model, write_folder)
        remove(epochs)
        return model

    def _rows_of(self, words: Iterable[str]) -> Ints:
        row_of_word = dict(zip(self.words.names, range(len(self.words)), strict=True))
        return np.array([row_of_word.get(word, NONE) for word in words], np.int32)

    def _lemmas_of(self, rows: Ints) -> Ints:
        return np.where(rows == NONE, np.int32(NONE), self.lemmas.of_word[rows])
