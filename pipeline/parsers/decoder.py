"""Greedy non-monotonic arc-eager decoding (Honnibal and Johnson 2015), one tree a sentence."""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.compiled import kernel
from wordkiln.lanes import WIDTH, load, multiply_add, splat, store

SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
NONE = -1
ROOT_LABEL = 0
# The tokens that describe a state: two of the buffer, three of the stack, and three outermost children.
SLOTS = 8
# Classes are scored this many at a time, so the output layer is padded to a multiple.
CLASS_BLOCK = 4 * WIDTH


class Scorer(NamedTuple):
    projection: Floats  # (width, hidden)
    projection_bias: Floats
    slot_weights: Floats  # (hidden, SLOTS * pieces * hidden)
    empty_slots: Floats  # what a slot adds when no token fills it
    hidden_bias: Floats
    output_weights: Floats  # (hidden, classes)
    output_bias: Floats


class Moves(NamedTuple):
    """What each output class does."""

    kinds: Ints
    labels: Ints
    # For a lifted arc, the label of the head that it was lifted from.
    lifted_from: Ints


def decode(encoded: Floats, starts: Ints, scorer: Scorer, moves: Moves, heads: Ints, labels: Ints) -> None:
    """Parse the sentences that begin at `starts` in `encoded`, into CoNLL-U `heads` and `labels`."""
    hidden = encoded @ scorer.projection
    hidden += scorer.projection_bias
    # What each token adds to the hidden layer from each slot, so that a state costs only a sum.
    slot_values = (hidden @ scorer.slot_weights).reshape(len(encoded), SLOTS, -1)
    _decode_sentences(slot_values, starts, *scorer[3:], *moves, heads, labels)


@kernel
def _decode_sentences(
    slot_values: Floats,
    starts: Ints,
    empty_slots: Floats,
    hidden_bias: Floats,
    output_weights: Floats,
    output_bias: Floats,
    kinds: Ints,
    class_labels: Ints,
    class_lifted_from: Ints,
    all_heads: Ints,
    all_labels: Ints,
) -> None:
    hidden = np.empty(len(hidden_bias), np.float32)
    scores = np.empty(len(output_bias), np.float32)
    slots = np.empty(SLOTS, np.int64)
    allowed = np.zeros(BREAK + 1, np.bool_)
    scratch = np.empty((8, len(slot_values)), np.int32)
    stack, buffer, arc_class, unshifted = scratch[0], scratch[1], scratch[2], scratch[3]
    leftmost, rightmost, earlier_sibling, lifted_from = scratch[4], scratch[5], scratch[6], scratch[7]

    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        length = end - first
        values, heads, labels = slot_values[first:end], all_heads[first:end], all_labels[first:end]
        for token in range(length):
            heads[token] = leftmost[token] = rightmost[token] = arc_class[token] = NONE
            unshifted[token] = 0
            buffer[token] = length - 1 - token
        depth, waiting = 0, length

        while waiting > 0 or depth > 1:
            top = stack[depth - 1] if depth > 0 else NONE
            front = buffer[waiting - 1] if waiting > 0 else NONE
            if depth == 0 or waiting == 0:
                chosen, kind = NONE, SHIFT if depth == 0 else REDUCE
            else:
                slots[0], slots[2] = front, top
                slots[1] = buffer[waiting - 2] if waiting > 1 else NONE
                slots[3] = stack[depth - 2] if depth > 1 else NONE
                slots[4] = stack[depth - 3] if depth > 2 else NONE
                slots[5], slots[6], slots[7] = leftmost[front], leftmost[top], rightmost[top]
                allowed[SHIFT] = waiting > 1 and not unshifted[front]
                # Popping the last stack token early would start a second tree.
                allowed[REDUCE] = depth > 1
                allowed[LEFT] = allowed[RIGHT] = True
                _activate(values, slots, empty_slots, hidden_bias, len(output_weights), hidden)
                _score_classes(hidden, output_weights, output_bias, scores)
                chosen = _best_allowed(scores, kinds, allowed)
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


@kernel
def _activate(
    values: Floats, slots: Ints, empty_slots: Floats, bias: Floats, width: int, hidden: Floats
) -> None:
    """Leave the maxout of the slots' sum in `hidden[:width]`."""
    for unit in range(len(bias)):
        hidden[unit] = bias[unit]
    for slot in range(SLOTS):
        token = slots[slot]
        if token == NONE:
            for unit in range(len(bias)):
                hidden[unit] += empty_slots[slot, unit]
        else:
            for unit in range(len(bias)):
                hidden[unit] += values[token, slot, unit]
    for first in range(width, len(bias), width):
        piece = hidden[first : first + width]
        for unit in range(width):
            hidden[unit] = max(hidden[unit], piece[unit])


@kernel
def _score_classes(hidden: Floats, weights: Floats, bias: Floats, scores: Floats) -> None:
    classes = len(bias)
    for first in range(0, classes, CLASS_BLOCK):
        a, b, c, d = first, first + WIDTH, first + 2 * WIDTH, first + 3 * WIDTH
        sum_a, sum_b, sum_c, sum_d = load(bias, a), load(bias, b), load(bias, c), load(bias, d)
        for unit in range(len(weights)):
            value, row = splat(hidden[unit]), unit * classes
            sum_a = multiply_add(value, load(weights, row + a), sum_a)
            sum_b = multiply_add(value, load(weights, row + b), sum_b)
            sum_c = multiply_add(value, load(weights, row + c), sum_c)
            sum_d = multiply_add(value, load(weights, row + d), sum_d)
        for at, lanes in ((a, sum_a), (b, sum_b), (c, sum_c), (d, sum_d)):
            store(scores, at, lanes)


@kernel
def _best_allowed(scores: Floats, kinds: Ints, allowed: Flags) -> int:
    best, best_score = NONE, np.finfo(np.float32).min
    for candidate in range(len(kinds)):
        if scores[candidate] > best_score and allowed[kinds[candidate]]:
            best, best_score = candidate, scores[candidate]
    return best


@kernel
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
