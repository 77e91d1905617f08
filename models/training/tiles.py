"""Negative sampling tile by tile, for the models whose input is one row."""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_kernel

from .copies import update_copies
from .step import train_pairs
from .tasks import NONE, Tasks, TaskState, claim, finish, in_sequence, tasks_between

# The phases at a batch's ends.
COPY, MERGE = -1, -2


class Examples(NamedTuple):
    """A batch's (input row, output row) pairs, in the order of their tasks, with what `train_pairs` needs."""

    pairs: Ints
    negatives: Ints
    negatives_per_pair: int
    fresh: int
    first_learning_rate: float
    last_learning_rate: float
    # The `originals` of the copies that each matrix ends in.
    input_copies: Ints
    output_copies: Ints


def with_copying(tasks: Tasks) -> Tasks:
    """The tasks, between one that makes the copies and one that merges them."""
    opening, closing = (tasks_between(np.arange(2), phase=phase) for phase in (COPY, MERGE))
    return in_sequence([opening, tasks, closing])


@exact_kernel
def train_tiles(
    task_state: TaskState, tasks: Tasks, inputs: Floats, outputs: Floats, examples: Examples
) -> None:
    number = claim(task_state)
    while number != NONE:
        finish(task_state, number, train_task(tasks, number, inputs, outputs, examples, False))
        number = claim(task_state)


@exact_kernel
def train_task(
    tasks: Tasks, number: int, inputs: Floats, outputs: Floats, examples: Examples, leaves_moves: bool
) -> float:
    task, rate = tasks[number], examples.first_learning_rate
    if task["phase"] in (COPY, MERGE):
        update_copies(inputs, examples.input_copies, task["phase"] == MERGE)
        update_copies(outputs, examples.output_copies, task["phase"] == MERGE)
        return 0.0
    rate_step = (examples.last_learning_rate - rate) / len(examples.pairs)
    return train_pairs(
        inputs,
        outputs,
        examples.pairs[task["first"] : task["end"]],
        examples.negatives[task["first_negative"] :],
        examples.negatives_per_pair,
        examples.fresh,
        (rate + rate_step * task["first"], rate + rate_step * task["end"]),
        leaves_moves,
    )
