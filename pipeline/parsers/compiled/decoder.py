"""Greedy non-monotonic arc-eager decoding (Honnibal and Johnson 2015), one tree a sentence."""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel
from wordkiln.compute.simd import WIDTH, load, maximum, padded_matrix, splat, store

from .classifier import FORBIDDEN, NONE, best_class
from .matmul import ROWS, Panels, columns_of, compiled_ceil_div, multiply, multiply_row, prepare

SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
ROOT_LABEL = 0
# The tokens that describe a state: two of the buffer, three of the stack, and three outermost children.
SLOTS = 8
# Their products stay in the second cache.
_HELD_TOKENS = 96


class Scorer(NamedTuple):
    projection: Panels  # packed (width, hidden)
    slot_weights: Panels  # packed (hidden, SLOTS * pieces * hidden)
    empty_slots: Floats  # what a slot adds when no token fills it
    hidden_bias: Floats  # (pieces, hidden)
    output_weights: Panels  # packed (hidden, classes)
    # By whether a shift and a reduction are allowed. A move that is not has `FORBIDDEN`.
    output_biases: Floats


class Moves(NamedTuple):
    """What each output class does."""

    kinds: Ints
    labels: Ints
    # For a lifted arc, the label of the head that it was lifted from.
    lifted_from: Ints


@exact_kernel
def decode(
    encoded: Floats, starts: Ints, scorer: Scorer, moves: Moves, all_heads: Ints, all_labels: Ints
) -> None:
    """Parse into CoNLL-U heads and labels. A sentence begins at its `starts` there.

    `encoded` is prepared, begins with the first of these sentences, and goes on for `ROWS` past the last.
    """
    projection, slot_weights, empty_slots, hidden_bias, output_weights, output_biases = scorer
    kinds, class_labels, class_lifted_from = moves
    max_rows = np.diff(starts).max() + ROWS
    projected = padded_matrix(len(encoded), columns_of(projection))
    multiply(encoded[: compiled_ceil_div(len(encoded) - ROWS, ROWS) * ROWS], projection, projected)
    prepare(projected, slot_weights)
    # What each token adds to the hidden layer from each slot, so that a state costs only a sum.
    # After the row for no token, it holds the tokens from `held_first` to `held_end`.
    held_first = held_end = starts[0]
    values = padded_matrix(1 + max(max_rows, _HELD_TOKENS), columns_of(slot_weights))
    for lane in range(0, len(empty_slots), WIDTH):
        store(values, lane, load(empty_slots, lane))
    hidden, scores = padded_matrix(1, hidden_bias.shape[1]), padded_matrix(1, columns_of(output_weights))
    slots, offsets = np.empty(SLOTS, np.int64), np.empty(SLOTS, np.int64)
    scratch = np.empty((8, max_rows), np.int32)
    stack, buffer, arc_class, unshifted = scratch[0], scratch[1], scratch[2], scratch[3]
    leftmost, rightmost, earlier_sibling, lifted_from = scratch[4], scratch[5], scratch[6], scratch[7]

    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        length, heads, labels = end - first, all_heads[first:end], all_labels[first:end]
        if end + ROWS - held_first >= len(values):
            held_first = held_end = first
        # Rows come in whole patches, and those to spare are the next sentence's.
        rows = compiled_ceil_div(end - held_end, ROWS) * ROWS
        multiply(projected[held_end - starts[0] :][:rows], slot_weights, values[1 + held_end - held_first :])
        held_end += rows
        for token in range(length):
            heads[token] = leftmost[token] = rightmost[token] = arc_class[token] = NONE
            unshifted[token] = 0
            buffer[token] = length - 1 - token
        depth, waiting = 0, length

        while waiting > 0 or depth > 1:
            top = stack[depth - 1] if depth > 0 else NONE
            front = buffer[waiting - 1] if waiting > 0 else NONE
            if depth == 0 or waiting == 0:
                chosen = NONE
                kind = SHIFT if depth == 0 else REDUCE
            else:
                slots[0], slots[2] = front, top
                slots[1] = buffer[waiting - 2] if waiting > 1 else NONE
                slots[3] = stack[depth - 2] if depth > 1 else NONE
                slots[4] = stack[depth - 3] if depth > 2 else NONE
                slots[5], slots[6], slots[7] = leftmost[front], leftmost[top], rightmost[top]
                may_shift = waiting > 1 and not unshifted[front]
                # Popping the last stack token early would start a second tree.
                may_reduce = depth > 1
                allowed = 2 * may_shift + may_reduce
                _activate(values, 1 + first - held_first, slots, offsets, hidden_bias, hidden)
                prepare(hidden, output_weights)
                multiply_row(hidden, output_weights, scores)
                chosen = best_class(scores, 0, output_biases, allowed)
                if chosen == NONE:
                    raise FloatingPointError("the parser's scores are not numbers")
                kind = kinds[chosen]

            if kind == LEFT:
                if heads[top] != NONE:
                    rightmost[heads[top]] = earlier_sibling[top]
                heads[top], arc_class[top], leftmost[front] = front, chosen, top
                unshifted[front] = 0
                depth -= 1
            elif kind == REDUCE:
                depth -= 1
                if heads[top] == NONE:
                    buffer[waiting], unshifted[top] = top, 1
                    waiting += 1
            else:
                if kind == RIGHT:
                    heads[front], arc_class[front] = top, chosen
                    earlier_sibling[front], rightmost[top] = rightmost[top], front
                stack[depth] = front
                depth, waiting = depth + 1, waiting - 1

        for token in range(length):
            is_root = heads[token] == NONE
            labels[token] = ROOT_LABEL if is_root else class_labels[arc_class[token]]
            lifted_from[token] = NONE if is_root else class_lifted_from[arc_class[token]]
        _lower_lifted_arcs(heads, labels, lifted_from, stack)
        for token in range(length):
            heads[token] += 1


@exact_inlined
def _activate(
    values: Floats, first_row: int, slots: Ints, offsets: Ints, bias: Floats, hidden: Floats
) -> None:
    """The maxout of the slots' sum. Row 0 of `values` stands for no token. `offsets` is scratch space."""
    for slot in range(SLOTS):
        row = 0 if slots[slot] == NONE else first_row + slots[slot]
        offsets[slot] = row * values.shape[1] + slot * bias.size
    for lane in range(0, hidden.size, WIDTH):
        best = splat(FORBIDDEN)
        for at in range(lane, bias.size, hidden.size):
            piece = load(bias, at)
            for slot in range(SLOTS):
                piece = piece + load(values, offsets[slot] + at)
            best = maximum(best, piece)
        store(hidden, lane, best)


@exact_kernel
def _lower_lifted_arcs(heads: Ints, labels: Ints, lifted_from: Ints, queue: Ints) -> None:
    """Undo pseudo-projective lifting (Nivre and Nilsson 2005).

    A lifted token moves to the nearest descendant of its head, breadth first, that has the label it names.
    """
    for token in range(len(heads)):
        if lifted_from[token] == NONE:
            continue
        queue[0] = heads[token]
        visited, queued, found = 0, 1, False
        while visited < queued and not found:
            for child in range(len(heads)):
                if heads[child] != queue[visited] or child == token:
                    continue
                if labels[child] == lifted_from[token] and lifted_from[child] == NONE:
                    heads[token], found = child, True
                    break
                queue[queued] = child
                queued += 1
            visited += 1
        lifted_from[token] = NONE
