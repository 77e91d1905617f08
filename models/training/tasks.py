"""A batch's tasks, and how threads share them out without leaving their kernel.

Tasks start in the order of their table, each once the earlier tasks that touch its rows are done. Every row
thus goes through the same steps in the same order as on one thread.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Ints
from wordkiln.compute.atomics import exchange, increment, read, sleep_microseconds, yield_core
from wordkiln.compute.kernels import exact_inlined, exact_kernel

NONE = -1
Tasks = NDArray[Any]
_TASK = np.dtype(
    [
        # What to do, for a model with several kinds of task. A change of phase waits for all earlier tasks.
        ("phase", np.int32),
        # Its range of the batch's records.
        ("first", np.int32),
        ("end", np.int32),
        # The two stripes that it needs to itself, or NONE.
        ("input_stripe", np.int32),
        ("output_stripe", np.int32),
        # Where its negatives start.
        ("first_negative", np.int32),
    ]
)
# The counters of a task state, which are a cache line apart.
_NEXT, _DONE, _TOTAL, _COUNTERS = 0, 16, 32, 40
_CANCELLED = 2**62
# A wait is mostly for a few microseconds. One that lasts means that some thread has lost its core.
_YIELDS_BEFORE_SLEEP = 100
_SLEEP_MICROSECONDS, _LONGEST_SLEEP_MICROSECONDS = 20, 2000


def tasks_between(starts: Ints, **fields: Ints | int) -> Tasks:
    """A task for each range between two neighbours of `starts`."""
    tasks = np.zeros(len(starts) - 1, _TASK)
    defaults = {"first": starts[:-1], "end": starts[1:], "input_stripe": NONE, "output_stripe": NONE}
    for name, values in (defaults | fields).items():
        tasks[name] = values
    return tasks


def in_sequence(tables: Sequence[Tasks], steps: int = 1) -> Tasks:
    """The tasks that are not empty: every table's of the first step, then every table's of the next."""
    # As plain bytes, which NumPy copies far faster than fields.
    raw = np.dtype((np.void, _TASK.itemsize))
    tasks = np.concatenate([table.view(raw).reshape(steps, -1) for table in tables], axis=1).ravel()
    is_needed = tasks.view(_TASK)["end"] > tasks.view(_TASK)["first"]
    return tasks[is_needed].view(_TASK)


class TaskState(NamedTuple):
    """How far the threads are with a batch."""

    # For each task: how many tasks must be done before it, and two that must be among them.
    needs: Ints
    # Task t's flag is at 1 + t, and NONE's is set.
    is_done: Ints
    losses: NDArray[np.float64]
    counters: Ints
    # Those of the batch before, which must be finished first.
    earlier_counters: Ints

    @classmethod
    def of(cls, tasks: Tasks) -> "TaskState":
        is_done, counters = np.zeros(len(tasks) + 1, np.int64), np.zeros(_COUNTERS, np.int64)
        is_done[1 + NONE], counters[_TOTAL] = 1, len(tasks)
        return cls(_needs(tasks), is_done, np.zeros(len(tasks)), counters, np.zeros_like(counters))

    def after(self, earlier: "TaskState") -> "TaskState":
        return self._replace(earlier_counters=earlier.counters)

    def cancel(self) -> None:
        """Threads return once they finish the task in hand."""
        self.counters[_NEXT] = _CANCELLED


@exact_kernel
def claim(task_state: TaskState) -> int:
    """Wait until the next task can start, and take it. NONE if there are no more.

    A thread holds no task while it waits, so one that sleeps keeps no other waiting.
    """
    waits = 0
    while True:
        task = read(task_state.counters, _NEXT)
        if task >= len(task_state.needs):
            return NONE
        if not _is_ready(task_state, task):
            waits += 1
            if waits <= _YIELDS_BEFORE_SLEEP:
                yield_core()
            else:
                microseconds = (waits - _YIELDS_BEFORE_SLEEP) * _SLEEP_MICROSECONDS
                sleep_microseconds(min(microseconds, _LONGEST_SLEEP_MICROSECONDS))
        elif exchange(task_state.counters, _NEXT, task, task + 1):
            return int(task)


@exact_kernel
def finish(task_state: TaskState, task: int, loss: float) -> None:
    task_state.losses[task] = loss
    increment(task_state.is_done, 1 + task)
    increment(task_state.counters, _DONE)


@exact_inlined
def _is_ready(task_state: TaskState, task: int) -> bool:
    if task == 0:
        return bool(read(task_state.earlier_counters, _DONE) == task_state.earlier_counters[_TOTAL])
    done_before, one, other = task_state.needs[task, 0], task_state.needs[task, 1], task_state.needs[task, 2]
    return bool(
        read(task_state.is_done, 1 + one)
        and read(task_state.is_done, 1 + other)
        and read(task_state.counters, _DONE) >= done_before
    )


@exact_kernel
def _needs(tasks: Tasks) -> Ints:
    stripes = 0
    for task in tasks:
        stripes = max(stripes, task["input_stripe"] + 1, task["output_stripe"] + 1)
    needs, last_holder = np.empty((len(tasks), 3), np.int32), np.full(stripes + 1, NONE, np.int32)
    phase_start = 0
    for number, task in enumerate(tasks):
        if task["phase"] != tasks[phase_start]["phase"]:
            phase_start = number
        needs[number, 0] = phase_start
        needs[number, 1], needs[number, 2] = (
            last_holder[task["input_stripe"]],
            last_holder[task["output_stripe"]],
        )
        last_holder[task["input_stripe"]] = last_holder[task["output_stripe"]] = number
        last_holder[NONE] = NONE
    return needs
