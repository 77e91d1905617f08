"""Projects a training to many cores, from its parts' CPU times on one and from a real batch's tasks.

It assumes that a task takes as long on many cores as on one, so it leaves out the memory's bandwidth. A
longer corpus is the run's repeated, and work on the vocabulary grows with the root of that (Heaps' law).
Starting Python, checking the run's files, counting co-occurrences and saving the model are left out.
"""

import heapq
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numba
import numpy as np

from wordkiln.api.train import _from_run
from wordkiln.compute.atomics import read, sleep_microseconds
from wordkiln.models.training import checkpoint, trainer
from wordkiln.models.training.cooccurrence import count_on_threads
from wordkiln.models.training.corpus import read_run_corpus
from wordkiln.models.training.kinds import COOCCURRENCES
from wordkiln.models.training.learner import VocabularyRows, Work
from wordkiln.models.training.memory import batches_ahead
from wordkiln.models.training.schedule import Schedule
from wordkiln.models.training.tasks import NONE, TaskState
from wordkiln.models.training.thread_pool import ThreadPool
from wordkiln.settings import TrainingOptions
from wordkiln.workers.state.reading import open_catalog

# Assumed: the counter that threads claim tasks from moves between cores, one claim at a time.
SECONDS_PER_CLAIM = 1e-7
# In Python 3.11, this is null unless some thread holds the GIL.
_gil_holder = numba.types.ExternalFunction("_PyThreadState_UncheckedGet", numba.types.intp())


@numba.njit(nogil=True)
def _sample_gil(is_over: np.ndarray) -> float:
    held = samples = 0
    while not read(is_over, 0):
        sleep_microseconds(100)
        held += _gil_holder() != 0
        samples += 1
    return held / max(samples, 1)


@dataclass
class Part:
    seconds: float = 0
    # Of those, the ones that `in_order` shares out, and the ones under the GIL.
    shared: float = 0
    gil: float = 0

    def on(self, threads: int) -> float:
        return max(self.seconds - self.shared + self.shared / threads, self.gil)


def measured(function: Callable[[], Any]) -> tuple[Any, Part]:
    part, is_over = Part(), np.zeros(1, np.int64)

    def in_turn(each: Callable[[Any], Any], items: Any, *_: int) -> Iterator[Any]:
        for item in items:
            started = time.thread_time()
            result = each(item)
            part.shared += time.thread_time() - started
            yield result

    with ThreadPoolExecutor(1) as sampler, ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if name.startswith("wordkiln.") and "in_order" in vars(module):
                stack.enter_context(patch.object(module, "in_order", in_turn))
        share = sampler.submit(_sample_gil, is_over)
        stack.callback(is_over.fill, 1)
        started = time.thread_time()
        result = function()
        part.seconds = time.thread_time() - started
    part.gil = share.result() * part.seconds
    return result, part


def task_seconds(work: Work) -> np.ndarray:
    """The batch's time, shared between its phases as they take alone, and then by the tasks' records."""

    def run(tasks: np.ndarray) -> float:
        task_state, started = TaskState.of(tasks), time.thread_time()
        work.kernel(task_state, tasks, *work.arguments)
        return time.thread_time() - started

    whole, seconds = run(work.tasks), (work.tasks["end"] - work.tasks["first"]).astype(float)
    for phase in np.unique(work.tasks["phase"]):
        is_own = work.tasks["phase"] == phase
        seconds[is_own] *= run(work.tasks[is_own]) / seconds[is_own].sum()
    return seconds * whole / seconds.sum()


def makespan(work: Work, seconds: np.ndarray, threads: int) -> float:
    """How long the tasks take when they start as `claim` starts them."""
    free_at, ends, start, all_done, phase_done = [0.0] * threads, {NONE: 0.0}, 0.0, 0.0, 0.0
    for task, ((phase_start, one, other), length) in enumerate(
        zip(work.task_state.needs.tolist(), seconds.tolist(), strict=True)
    ):
        phase_done = all_done if phase_start == task else phase_done
        start = max(start, free_at[0], ends[one], ends[other], phase_done) + SECONDS_PER_CLAIM
        ends[task] = start + length
        all_done = max(all_done, ends[task])
        heapq.heapreplace(free_at, ends[task])
    return all_done


def handover_seconds(work: Work, threads: int) -> float:
    """All the CPU time that it takes to hand a batch to every thread, which is counted as serial."""
    rounds = 20
    work.task_state.cancel()
    with closing(ThreadPool(threads)) as pool:
        # The first round starts the threads.
        for number in range(1 + rounds):
            if number == 1:
                started = time.process_time()
            pool.start(None, work)
            list(pool.finish(leaving=0))
    return (time.process_time() - started) / rounds


def project(
    run: Path, model: str, dim: int, repeat: int, thread_counts: list[int], scratch: Path
) -> dict[int, float]:
    """Prints the projection, and returns its seconds by the number of threads, with those of one."""
    assert sys.version_info[:2] == (3, 11), "The GIL is sampled in a way that only Python 3.11 allows."
    training = TrainingOptions().for_model(model, dim)
    build = training.kind.learner.load()
    # Each once before it is measured, to load its modules and kernels.
    _sample_gil(np.ones(1, np.int64))
    with patch.object(sys.modules[_from_run.__module__], "read_run_corpus", wraps=read_run_corpus) as reader:
        corpus, training = _from_run(open_catalog(run), training, None, None)
    _, reading = measured(lambda: read_run_corpus(*reader.call_args.args))
    # What is shared out is a pass over the ids, which grows with the corpus itself.
    reading.seconds += reading.shared * (repeat**0.5 - 1)
    reading.shared *= repeat**0.5
    if COOCCURRENCES in training.kind.reads:
        rows = VocabularyRows(corpus.words, training).row_of_id
        corpus = count_on_threads(corpus, rows, training.window, scratch, 1)
    text = corpus.text and replace(corpus.text, files=corpus.text.files * repeat)
    corpus = replace(corpus, files=corpus.files * repeat, text=text)
    build(corpus, training, 1).vectors()
    learner, building = measured(lambda: build(corpus, training, 1))
    schedule = Schedule(learner)
    batches, planning = measured(lambda: schedule._batches(0))
    for batch in batches[:2]:
        work = learner.prepare(batch)
        work.kernel(work.task_state, work.tasks, *work.arguments)
    sample = batches[2:6]
    _, preparing = measured(lambda: [learner.prepare(batch).examples for batch in sample])
    prepare, prepare_gil = preparing.seconds / len(sample), preparing.gil / len(sample)
    _, checking = measured(lambda: trainer._require_sound(learner, checkpoint.Position()))
    _, finishing = measured(lambda: trainer._contiguous(learner.vectors().matrix, 1))
    started = time.monotonic()
    checkpoint.Checkpoints(scratch / "checkpoints").save(learner.state, checkpoint.Position())
    saving = (time.monotonic() - started) * repeat**0.5
    save_interval = max(checkpoint.SECONDS_BETWEEN_SAVES, checkpoint._TRAINING_TIME_PER_SAVE_TIME * saving)
    work = learner.prepare(batches[2])
    seconds, count = task_seconds(work), len(batches) * training.epochs

    def around_batches(threads: int) -> float:
        parts = [reading, building, finishing, *[checking] * training.epochs]
        return sum(part.on(threads) for part in parts) * repeat**0.5 + planning.seconds * training.epochs

    alone = count * (prepare + seconds.sum()) + around_batches(1)
    print(
        f"{training.name}: {alone:.0f} s on one thread, without checkpoints; "
        f"{count} batches of {len(seconds)} tasks; "
        f"preparing is {count * prepare / alone:.0%}, and holds the GIL for {count * prepare_gil / alone:.2%}"
    )
    projected = {1: alone}
    for threads in thread_counts:
        handover = handover_seconds(work, threads)
        # The threads that do not train prepare, and the slower of the two sets the pace.
        period = min(
            max(
                makespan(work, seconds, threads - preparers) + handover,
                prepare / preparers,
                prepare_gil + handover,
            )
            for preparers in range(1, min(batches_ahead(threads) + 1, threads))
        )
        # The first batch is prepared while no thread trains.
        total = count * period + prepare + around_batches(threads)
        saves = total // save_interval * saving
        projected[threads] = total + saves
        efficiency = seconds.sum() / threads / makespan(work, seconds, threads)
        print(
            f"  projected on {threads} threads: {alone / (total + saves):.1f}x, {total + saves:.1f} s, "
            f"of which start-up, checks and the end {around_batches(threads):.2f}, "
            f"handovers {count * handover:.2f}, "
            f"checkpoints {saves:.2f}; the schedule alone is {efficiency:.0%} efficient",
            flush=True,
        )
    return projected
