"""The CNN encoder: residual layers of a three-token window, a maxout and a layer norm.

Each window product is computed with Winograd's F(4, 3) (Lavin and Gray 2016): four neighbouring rows take
six matrix products instead of twelve.
"""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compiled import kernel

TILE = 4
POINTS = 6
_VARIANCE_FLOOR = np.float32(1e-8)
_TWO, _FOUR, _FIVE, _EIGHT = np.array([2, 4, 5, 8], np.float32)
_FILTER_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24


class Layers(NamedTuple):
    filters: Floats  # (depth, POINTS, width, pieces * width)
    biases: Floats
    gains: Floats
    shifts: Floats
    # Zero rows around each sentence. They pass through the layers like tokens, as they did in training.
    gap: int


def transform_filter(weights: Floats) -> Floats:
    """From the (previous, own, next) weights stacked in rows, to one matrix for each Winograd point."""
    taps = weights.reshape(3, len(weights) // 3, -1)
    return np.tensordot(_FILTER_TRANSFORM, taps, axes=1).astype(np.float32)


def encode(embeddings: Floats, row_ids: Ints, layers: Layers) -> Floats:
    """Encode the rows `embeddings[row_ids]`, where a negative id stands for a zero row."""
    tiles = -(-len(row_ids) // TILE)
    _, _, width, outputs = layers.filters.shape
    # The first and last rows stay zero: they are the window's view past either end.
    rows = np.zeros((tiles * TILE + 2, width), np.float32)
    _gather(embeddings, row_ids, rows[1:])
    spread = np.empty((POINTS, tiles, width), np.float32)
    products = np.empty((POINTS, tiles, outputs), np.float32)
    for filters, bias, gain, shift in zip(*layers[:4], strict=True):
        _spread_tiles(rows, spread)
        np.matmul(spread, filters, out=products)
        _finish_tiles(products, bias, gain, shift, rows)
    return rows[1:]


@kernel
def add_maxout_norm(pieces: Floats, gain: Floats, shift: Floats, rows: Floats) -> None:
    """Add to each of `rows` the layer norm of the maximum over its pieces, which are overwritten."""
    width = len(gain)
    for row in range(len(pieces)):
        best = pieces[row, :width]
        for first in range(width, pieces.shape[1], width):
            piece = pieces[row, first : first + width]
            for unit in range(width):
                best[unit] = max(best[unit], piece[unit])
        total = np.float32(0)
        for unit in range(width):
            total += best[unit]
        mean = total / np.float32(width)
        squares = np.float32(0)
        for unit in range(width):
            squares += (best[unit] - mean) * (best[unit] - mean)
        scale = np.float32(1) / np.sqrt(squares / np.float32(width) + _VARIANCE_FLOOR)
        for unit in range(width):
            rows[row, unit] += (best[unit] - mean) * scale * gain[unit] + shift[unit]


@kernel
def _gather(embeddings: Floats, row_ids: Ints, rows: Floats) -> None:
    for row in range(len(row_ids)):
        if row_ids[row] >= 0:
            source = embeddings[row_ids[row]]
            for unit in range(len(source)):
                rows[row, unit] = source[unit]


@kernel
def _spread_tiles(rows: Floats, spread: Floats) -> None:
    # One loop an output: with few arrays in a loop, the compiler can prove it safe to vectorise.
    width = rows.shape[1]
    for tile in range(spread.shape[1]):
        d = rows[tile * TILE : tile * TILE + POINTS]
        for u in range(width):
            spread[0, tile, u] = _FOUR * d[0, u] - _FIVE * d[2, u] + d[4, u]
        for u in range(width):
            spread[1, tile, u] = d[3, u] + d[4, u] - _FOUR * (d[1, u] + d[2, u])
        for u in range(width):
            spread[2, tile, u] = d[4, u] - d[3, u] + _FOUR * (d[1, u] - d[2, u])
        for u in range(width):
            spread[3, tile, u] = d[4, u] - d[2, u] + _TWO * (d[3, u] - d[1, u])
        for u in range(width):
            spread[4, tile, u] = d[4, u] - d[2, u] - _TWO * (d[3, u] - d[1, u])
        for u in range(width):
            spread[5, tile, u] = _FOUR * d[1, u] - _FIVE * d[3, u] + d[5, u]


@kernel
def _finish_tiles(m: Floats, bias: Floats, gain: Floats, shift: Floats, rows: Floats) -> None:
    outputs = len(bias)
    pieces = np.empty((TILE, outputs), np.float32)
    for t in range(m.shape[1]):
        for u in range(outputs):
            near_sum, near_gap = m[1, t, u] + m[2, t, u], m[1, t, u] - m[2, t, u]
            far_sum, far_gap = m[3, t, u] + m[4, t, u], m[3, t, u] - m[4, t, u]
            pieces[0, u] = bias[u] + m[0, t, u] + near_sum + far_sum
            pieces[1, u] = bias[u] + near_gap + _TWO * far_gap
            pieces[2, u] = bias[u] + near_sum + _FOUR * far_sum
            pieces[3, u] = bias[u] + near_gap + _EIGHT * far_gap + m[5, t, u]
        add_maxout_norm(pieces, gain, shift, rows[1 + t * TILE : 1 + (t + 1) * TILE])
