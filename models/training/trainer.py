"""Runs the epochs, with their checkpoints, reports and checks."""

import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from wordkiln.compute.threads import in_order
from wordkiln.errors import TrainingError
from wordkiln.progress import Listener, log
from wordkiln.settings import ModelSettings, Training
from wordkiln.settings.base import listed

from ..vectors import Vectors
from .checkpoint import Checkpoints, Position
from .corpus import Corpus
from .earlier import Earlier
from .learner import Learner, slabs
from .schedule import Schedule
from .thread_pool import ThreadPool

_NAMED_WORDS = 3
_SECONDS_BETWEEN_REPORTS = 0.25
# No weight or AdaGrad sum of a sound model comes near this.
_DIVERGED = 1e12


def train_model(
    corpus: Corpus,
    settings: ModelSettings,
    threads: int,
    on_progress: Listener,
    checkpoints: Path | None = None,
    earlier: Earlier | None = None,
) -> Vectors:
    """Train a model. It is the same to the bit on any number of threads, from a checkpoint or not."""
    started = time.monotonic()
    training = Training(**settings.for_corpus(corpus.tokens).model_dump())
    assert training.kind.learner
    learner: Learner = training.kind.learner.load()(corpus, training, threads)
    if earlier:
        _start_from(earlier, learner)
        _name_words_left_out(earlier, corpus, training)
    schedule, saves = Schedule(learner), Checkpoints(checkpoints)
    position = saves.restore(learner.state)
    if position.seconds:
        log.info("%s: going on from its checkpoint in epoch %d.", training.name, position.epoch + 1)
    if position.portion:
        schedule.migrate(position)
    started -= position.seconds
    resumed_at, reported_at = None, 0.0

    with closing(ThreadPool(threads)) as pool:
        to_start = schedule.batches_per_epoch - position.batch
        for batch, work in pool.prepared(learner.prepare, schedule.batches_from(position)):
            resumed_at = batch.first_share if resumed_at is None else resumed_at
            pool.start(batch, work)
            to_start -= 1
            # A check or a checkpoint needs every thread at rest.
            is_pause = not to_start or saves.is_due
            for result in pool.finish(leaving=0 if is_pause else 1):
                position.add(result.loss, result.examples)
                if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                    on_progress(schedule.advance(result.batch.last_share, resumed_at, position))
                    reported_at = time.monotonic()
            if not is_pause:
                continue
            _require_sound(learner, position)
            if not to_start:
                position, to_start = position.next_epoch(), schedule.batches_per_epoch
            if saves.is_due and position.epoch < training.epochs:
                position.seconds = time.monotonic() - started
                saves.save(learner.state, position)

    if not any(position.losses):
        raise TrainingError(f"The corpus is too small to train {training.model}: it gave no pairs. Add text.")
    on_progress(schedule.advance(1, 1 if resumed_at is None else resumed_at, position))
    provenance = {
        "corpus": corpus.origin,
        "training": training.as_recorded(),
        "losses": position.losses,
        "seconds": time.monotonic() - started,
    }
    vectors = learner.vectors()
    vectors = replace(
        vectors,
        matrix=vectors.matrix.copy(),
        provenance=provenance,
        read_contexts=vectors.read_contexts if training.keep_contexts else None,
    )
    return earlier.added_to(vectors) if earlier else vectors


def _start_from(earlier: Earlier, learner: Learner) -> None:
    source, known = earlier.source or "init", int(learner.start_from(earlier).sum())
    if not known:
        raise TrainingError(
            f"{source}: has none of the corpus's words. Give other vectors, or leave out --init."
        )
    new = len(learner.words) - known
    log.info(
        "%s: %s words start from %s, and %s are new.", learner.training.name, f"{known:,}", source, f"{new:,}"
    )


def _name_words_left_out(earlier: Earlier, corpus: Corpus, training: Training) -> None:
    """A small text is often given for the sake of its new words, which are the likeliest to be too rare."""
    least, known = training.min_count, set(earlier.vectors.words)
    words = zip(corpus.words.names, corpus.words.counts.tolist(), strict=True)
    lost = Counter({word: count for word, count in words if count < least and word not in known})
    problem = f"{training.name}: new words that occur under {least} times are left out"
    if lost:
        examples = listed([repr(word) for word, _ in lost.most_common(_NAMED_WORDS)])
        log.warning(
            "%s (%s, such as %s). Lower --min-count to keep them.", problem, f"{len(lost):,}", examples
        )
    elif corpus.run and least > 1:
        # A run's vocabulary lacks them, so they cannot be named.
        log.info("%s, as the run's --min-count asks.", problem)


def _require_sound(learner: Learner, position: Position) -> None:
    """Checked here, because the kernels' fast arithmetic cannot tell a NaN."""
    is_last = position.epoch + 1 == learner.training.epochs
    is_hopeless = is_last and position.loss > learner.hopeless_loss * max(position.examples, 1)
    parts = [array[rows] for array in learner.state.values() for rows in slabs(array)]
    is_bounded = in_order(lambda part: max(part.max(), -part.min()) < _DIVERGED, parts, learner.threads)
    if is_hopeless or not all(is_bounded):
        raise TrainingError(
            f"{learner.training.name} diverged in epoch {position.epoch + 1}, and is not saved. "
            f"Give a --learning-rate under {learner.training.learning_rate:g}."
        )
