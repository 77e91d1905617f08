"""Inputs that are made of several rows: a word's n-grams, a window's words, or both.

Such a model trains a *step* of some thousand tokens at a time, in phases in which each row has one owner. The
inputs are put together in scratch matrices, `train_pairs` moves them there, and the moves are added to every
row that went into them.
"""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel
from wordkiln.compute.simd import WIDTH, load, multiply_add, prefetch, prefetch_to_read, splat, store

from .tasks import NONE, Tasks, TaskState, claim, finish
from .tiles import COPY, MERGE, Examples, train_task

# Each neighbour predicts the centre alone; or their mean does; or they do side by side, each in its place.
EACH, MEAN, SIDE_BY_SIDE = range(3)
# A step's phases. The first and the last two are for n-grams, and those around TRAIN are for windows.
COMPOSE, JOIN, TRAIN, GATHER, ADD_TO_WORDS, SUBTRACT, ADD_TO_NGRAMS = range(7)
# A row's moves within a step all start from one place, so the sum of very many would overshoot. It is cut
# down to that of so many occurrences.
MOST_OCCURRENCES = 24
_LOOKAHEAD = 6
_ONE = np.float32(1)
_ZERO = np.float32(0)


class Matrices(NamedTuple):
    inputs: Floats
    outputs: Floats
    # The words' vectors: `inputs` itself or, with n-grams, scratch with a row for each word of the step.
    words: Floats
    # The rest is scratch. With n-grams, each word's start and then its move, and how often it occurs.
    word_moves: Floats
    occurrences: Floats
    # For each token of the step: its window joined and then that one's move, and the token's own move.
    hidden: Floats
    token_moves: Floats


class Windows(NamedTuple):
    joining: int
    window: int
    step_tokens: int
    # For each token: its row of `words`, its weight in a mean, and its window's first token and end.
    tokens: Ints
    weights: Floats
    reaches: Ints
    # (row of `token_moves`, row of `words`), by the latter's stripe.
    additions: Ints
    stripe_bits: int


class Ngrams(NamedTuple):
    # Word w is the mean of the input rows `parts[part_starts[w] : part_starts[w + 1]]`.
    parts: Ints
    part_starts: Ints
    # For each distinct word of each step: (word, row of `words`, occurrences).
    words: Ints
    # (row of `word_moves`, input row), by the latter's stripe.
    additions: Ints
    stripe_bits: int


@exact_kernel
def train_bags(
    task_state: TaskState,
    tasks: Tasks,
    matrices: Matrices,
    windows: Windows,
    ngrams: Ngrams,
    examples: Examples,
) -> None:
    is_each = windows.joining == EACH
    trained = matrices.words if is_each else matrices.hidden
    once = np.ones(len(matrices.token_moves), np.float32)
    counts = np.zeros((len(matrices.inputs) >> min(windows.stripe_bits, ngrams.stripe_bits)) + 1, np.float32)
    number = claim(task_state)
    while number != NONE:
        phase, first, end, loss = tasks[number]["phase"], tasks[number]["first"], tasks[number]["end"], 0.0
        if phase == COMPOSE:
            compose(
                matrices.inputs, ngrams.parts, ngrams.part_starts, ngrams.words[first:end], matrices.words
            )
            for word in ngrams.words[first:end]:
                _set(matrices.word_moves, word[1], matrices.words, _ZERO)
                matrices.occurrences[word[1]] = min(word[2], MOST_OCCURRENCES)
        elif phase == JOIN:
            _join(matrices.words, windows, first, end, matrices.hidden)
        elif phase in (TRAIN, COPY, MERGE):
            loss = train_task(tasks, number, trained, matrices.outputs, examples, not is_each)
        elif phase == GATHER:
            _gather(matrices.hidden, windows, first, end, matrices.token_moves)
        elif phase == ADD_TO_WORDS:
            _add(
                matrices.token_moves,
                once,
                windows.additions[first:end],
                windows.stripe_bits,
                counts,
                matrices.words,
            )
        elif phase == SUBTRACT:
            for word in ngrams.words[first:end]:
                _set(matrices.word_moves, word[1], matrices.words, -_ONE)
        else:
            _add(
                matrices.word_moves,
                matrices.occurrences,
                ngrams.additions[first:end],
                ngrams.stripe_bits,
                counts,
                matrices.inputs,
            )
        finish(task_state, number, loss)
        number = claim(task_state)


@exact_kernel
def compose(inputs: Floats, parts: Ints, part_starts: Ints, words: Ints, means: Floats) -> None:
    """For each (word, row), set that row of `means` to the mean of the word's parts."""
    width = inputs.shape[1]
    for at in range(len(words)):
        ahead = words[min(at + 1, len(words) - 1), 0]
        coming, last_coming = part_starts[ahead], part_starts[ahead + 1] - 1
        own = parts[part_starts[words[at, 0]] : part_starts[words[at, 0] + 1]]
        share = splat(_ONE / np.float32(len(own)))
        mean = words[at, 1] * width
        for lane in range(0, width, WIDTH):
            store(means, mean + lane, splat(_ZERO))
        for place in range(len(own)):
            row, coming_row = own[place] * width, parts[min(coming + place, last_coming)] * width
            for lane in range(0, width, WIDTH):
                prefetch_to_read(inputs, coming_row + lane)
                store(
                    means,
                    mean + lane,
                    multiply_add(share, load(inputs, row + lane), load(means, mean + lane)),
                )
        for part in parts[coming + len(own) : last_coming + 1]:
            for lane in range(0, width, WIDTH):
                prefetch_to_read(inputs, part * width + lane)


@exact_kernel
def _join(words: Floats, windows: Windows, first: int, end: int, hidden: Floats) -> None:
    width, tokens, window = words.shape[1], windows.tokens, windows.window
    step_first = first - first % windows.step_tokens
    rows, shares = np.empty(2 * window + 1, np.int64), np.empty(2 * window + 1, np.float32)
    for centre in range(first, end):
        ahead = tokens[min(centre + window + _LOOKAHEAD, len(tokens) - 1)]
        for lane in range(0, width, WIDTH):
            prefetch_to_read(words, ahead * width + lane)
        low, high = windows.reaches[centre, 0], windows.reaches[centre, 1]
        target = (centre - step_first) * hidden.shape[1]
        if low == high:
            continue
        if windows.joining == MEAN:
            size, weight = high - low - 1, _ZERO
            for place in range(size):
                at = low + place + (low + place >= centre)
                rows[place], shares[place] = tokens[at] * width, windows.weights[at]
                weight += shares[place]
            _sum(words, rows, shares, size, _ONE / weight, hidden, target, width)
        else:
            for at in range(centre - window, centre + window + 1):
                if at != centre:
                    row, is_there = tokens[min(max(at, low), high - 1)] * width, np.float32(low <= at < high)
                    for lane in range(0, width, WIDTH):
                        store(hidden, target + lane, splat(is_there) * load(words, row + lane))
                    target += width


@exact_kernel
def _gather(hidden: Floats, windows: Windows, first: int, end: int, token_moves: Floats) -> None:
    """Each token takes the whole move of every window that it is in, as in word2vec and fastText."""
    width, window = token_moves.shape[1], windows.window
    step_first = first - first % windows.step_tokens
    step_end = min(step_first + windows.step_tokens, len(windows.tokens))
    rows, shares = np.empty(2 * window + 1, np.int64), np.ones(2 * window + 1, np.float32)
    place_width = width if windows.joining == SIDE_BY_SIDE else 0
    for at in range(first, end):
        ahead = min(at + window + _LOOKAHEAD // 2, step_end - 1) - step_first
        for lane in range(0, hidden.shape[1], WIDTH):
            prefetch_to_read(hidden, ahead * hidden.shape[1] + lane)
        size = 0
        for centre in range(max(at - window, step_first), min(at + window + 1, step_end)):
            place = at - centre + window - (at > centre)
            rows[size] = (centre - step_first) * hidden.shape[1] + place * place_width
            size += (windows.reaches[centre, 0] <= at) & (at < windows.reaches[centre, 1]) & (at != centre)
        _sum(hidden, rows, shares, size, _ONE, token_moves, (at - step_first) * width, width)


@exact_kernel
def _add(
    moves: Floats, occurrences: Floats, additions: Ints, stripe_bits: int, counts: Floats, target: Floats
) -> None:
    """Add rows of `moves` to rows of one stripe of `target`. `counts` has a zero for each rank."""
    width = target.shape[1]
    for at in range(len(additions)):
        counts[np.uint64(additions[at, 1] >> stripe_bits)] += occurrences[np.uint64(additions[at, 0])]
    for at in range(len(additions)):
        source, row = additions[at, 0], additions[at, 1]
        ahead = np.uint64(min(at + _LOOKAHEAD, len(additions) - 1))
        coming_source, coming_row = additions[ahead, 0] * width, additions[ahead, 1] * width
        share = splat(min(np.float32(MOST_OCCURRENCES) / counts[np.uint64(row >> stripe_bits)], _ONE))
        for lane in range(0, width, WIDTH):
            prefetch_to_read(moves, coming_source + lane)
            prefetch(target, coming_row + lane)
            moved = multiply_add(share, load(moves, source * width + lane), load(target, row * width + lane))
            store(target, row * width + lane, moved)
    for at in range(len(additions)):
        counts[np.uint64(additions[at, 1] >> stripe_bits)] = 0


@exact_inlined
def _sum(
    source: Floats,
    rows: Ints,
    shares: Floats,
    size: int,
    scale: np.float32,
    target: Floats,
    at: int,
    width: int,
) -> None:
    # Four vectors at a time, whose sums need not wait for each other. Those past the end repeat the last.
    last = width - WIDTH
    for lane in range(0, width, 4 * WIDTH):
        lanes = lane, min(lane + WIDTH, last), min(lane + 2 * WIDTH, last), min(lane + 3 * WIDTH, last)
        first = second = third = fourth = splat(_ZERO)
        for place in range(size):
            row, share = rows[place], splat(shares[place] * scale)
            first = multiply_add(share, load(source, row + lanes[0]), first)
            second = multiply_add(share, load(source, row + lanes[1]), second)
            third = multiply_add(share, load(source, row + lanes[2]), third)
            fourth = multiply_add(share, load(source, row + lanes[3]), fourth)
        store(target, at + lanes[0], first)
        store(target, at + lanes[1], second)
        store(target, at + lanes[2], third)
        store(target, at + lanes[3], fourth)


@exact_inlined
def _set(target: Floats, row: int, source: Floats, kept: np.float32) -> None:
    """Set a row to that of `source`, plus `kept` times itself."""
    for at in range(row * source.shape[1], (row + 1) * source.shape[1], WIDTH):
        store(target, at, multiply_add(splat(kept), load(target, at), load(source, at)))
