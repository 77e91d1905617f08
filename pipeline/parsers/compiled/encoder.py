"""The CNN encoder: an embedding, then residual layers of a three-token window, a maxout and a layer norm.

Each window product is computed with Winograd's F(4, 3) (Lavin and Gray 2016): four neighbouring rows take
six matrix products instead of twelve. Rows are padded with zeros to whole vectors; `units` is the true width.
"""

from typing import Any, NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.compute.kernels import exact_inlined, exact_kernel
from wordkiln.compute.simd import (
    WIDTH,
    load,
    maximum,
    multiply_add,
    padded_matrix,
    prefetch_to_read,
    splat,
    spread,
    square_root,
    store,
    totals,
)

from .matmul import ROWS, Panels, columns_of, compiled_ceil_div, multiply, prepare

TILE = 4
POINTS = 6
# Tiles that go through a layer together. With the layer's weights, they stay in the second cache.
_TILES_PER_STEP = 2 * ROWS
_VARIANCE_FLOOR = np.float32(1e-8)
_LOWEST = np.finfo(np.float32).min
_ZERO = np.float32(0)
# Winograd's points are 0, plus and minus these two, and infinity. The usual 1 and 2 magnify rounding more.
_NEAR, _FAR = np.float32(0.625), np.float32(1.5)


class Layers(NamedTuple):
    filters: Panels  # for each layer and point, a packed (width, pieces * width)
    biases: Floats
    gains: Floats
    shifts: Floats
    units: int


def transform_filter(weights: Floats) -> Floats:
    """From the (previous, own, next) weights stacked in rows, to one matrix for each Winograd point."""
    points = np.array([0, _NEAR, -_NEAR, _FAR, -_FAR], np.float64)
    divisors = (points[:, None] - points + np.eye(len(points))).prod(axis=1, keepdims=True)
    transform = np.vstack([points[:, None] ** np.arange(3) / divisors, [0, 0, 1]])
    taps = weights.reshape(3, len(weights) // 3, -1)
    return np.tensordot(transform, taps, axes=1).astype(np.float32)


@exact_kernel
def project(vectors: Floats, row_ids: Ints, panels: Panels, bias: Floats) -> Floats:
    """`vectors[row_ids] @ weights + bias`, where a negative id stands for a zero row."""
    rows = padded_matrix(compiled_ceil_div(len(row_ids), ROWS) * ROWS, vectors.shape[1])
    for row, row_id in enumerate(row_ids):
        if row_id >= 0:
            for column in range(vectors.shape[1]):
                rows[row, column] = vectors[row_id, column]
    prepare(rows, panels)
    out = padded_matrix(len(rows), columns_of(panels))
    multiply(rows, panels, out)
    for row in range(len(rows)):
        for lane in range(0, len(bias), WIDTH):
            at = row * out.shape[1] + lane
            store(out, at, load(out, at) + load(bias, lane))
    return out


@exact_kernel
def embed(
    table: Floats, row_ids: Ints, starts: Floats, gain: Floats, shift: Floats, units: int, out: Floats
) -> None:
    """For each token, the normalised maxout of its row of `starts` plus its rows of `table`.

    `out` has a whole number of tiles.
    """
    width, outputs = len(gain), table.shape[1]
    best = padded_matrix(TILE, width)
    for token in range(len(row_ids)):
        for row in row_ids[min(token + 1, len(row_ids) - 1)]:
            for at in range(0, outputs, WIDTH):
                prefetch_to_read(table, row * outputs + at)
        for lane in range(0, width, WIDTH):
            highest = splat(_LOWEST)
            for at in range(lane, outputs, width):
                piece = load(starts, token % len(starts) * starts.shape[1] + at)
                for part in range(row_ids.shape[1]):
                    piece = piece + load(table, row_ids[token, part] * outputs + at)
                highest = maximum(highest, piece)
            store(best, token % TILE * width + lane, highest)
        if token % TILE == TILE - 1 or token == len(row_ids) - 1:
            _add_normalized(best, gain, shift, units, out, token - token % TILE)


@exact_kernel
def encode(embeddings: Floats, row_ids: Ints, starts: Ints, layers: Layers) -> Floats:
    """A prepared row for each token of the sentences that `starts` marks in `row_ids`, and `ROWS` spare ones.

    As in training, zero rows lie around a sentence and pass through the layers like tokens. Each sentence
    has rows and tiles of its own, so that even its rounding does not depend on its neighbours.
    """
    filters, biases, gains, shifts, units = layers
    depth, width = len(filters), embeddings.shape[1]
    margin = depth // 2 + 1
    # The first rows are a tile that is far from any token.
    firsts = starts - starts[0] + POINTS + margin + (2 * margin + TILE) * np.arange(len(starts))
    lengths = np.diff(starts)
    rows = padded_matrix(firsts[-1], width)
    for sentence in range(len(lengths)):
        for token in range(lengths[sentence]):
            _copy_row(embeddings, row_ids[starts[sentence] + token], rows, firsts[sentence] + token)

    reached = 0
    for layer in range(depth):
        # How far beyond a sentence the rows both depend on it and can still affect it.
        reach = min(layer + 1, depth - 1 - layer)
        for row in range(POINTS):
            _copy_row(rows, 1, rows, row)
        tiles, count = np.zeros(len(rows) // TILE + 1, np.int64), 1
        for sentence in range(len(lengths)):
            first, last = firsts[sentence], firsts[sentence] + lengths[sentence] - 1
            for distance in range(reached + 1, reach + 2):
                _copy_row(rows, 1, rows, first - distance)
                _copy_row(rows, 1, rows, last + distance)
            for row in range(first - reach, last + reach + 1, TILE):
                tiles[count] = row - 1
                count += 1
        _apply_layer(rows, tiles[:count], filters[layer], biases[layer], gains[layer], shifts[layer], units)
        reached = reach

    encoded = padded_matrix(starts[-1] - starts[0] + ROWS, width)
    for sentence in range(len(lengths)):
        for token in range(lengths[sentence]):
            _copy_row(rows, firsts[sentence] + token, encoded, starts[sentence] - starts[0] + token)
    prepare(encoded, filters)
    return encoded


@exact_kernel
def _apply_layer(
    rows: Floats, tiles: Ints, filters: Panels, bias: Floats, gain: Floats, shift: Floats, units: int
) -> None:
    """A tile reads six rows from its place in `tiles`, and changes the middle four."""
    width, step = rows.shape[1], _TILES_PER_STEP
    points = padded_matrix(POINTS * step, width)
    products = padded_matrix(POINTS * step, columns_of(filters[0]))
    best = padded_matrix(TILE, width)
    _spread_tiles(rows, tiles[:step], points)
    for first in range(0, len(tiles), step):
        prepare(points, filters)
        for point in range(POINTS):
            own = slice(point * step, (point + 1) * step)
            multiply(points[own], filters[point], products[own])
        # The next tiles look at this step's last row, which is about to change.
        _spread_tiles(rows, tiles[first + step : first + 2 * step], points)
        _finish_tiles(products, bias, gain, shift, units, best, rows, tiles[first : first + step])


@exact_inlined
def _spread_tiles(rows: Floats, tiles: Ints, points: Floats) -> None:
    """Winograd's input transform, from each tile's six rows to its six points."""
    width = rows.shape[1]
    point = _TILES_PER_STEP * width
    near, far, near2, far2 = splat(_NEAR), splat(_FAR), splat(_NEAR * _NEAR), splat(_FAR * _FAR)
    for tile in range(_TILES_PER_STEP):
        # A step that is not full is made up with the first tile of all.
        first = tiles[tile] if tile < len(tiles) else 0
        for lane in range(0, width, WIDTH):
            at, to = first * width + lane, tile * width + lane
            d0, d1, d2 = load(rows, at), load(rows, at + width), load(rows, at + 2 * width)
            d3, d4, d5 = load(rows, at + 3 * width), load(rows, at + 4 * width), load(rows, at + 5 * width)
            near_even, near_odd = d4 - far2 * d2, d3 - far2 * d1
            far_even, far_odd = d4 - near2 * d2, d3 - near2 * d1
            store(points, to, near_even - near2 * (d2 - far2 * d0))
            store(points, to + point, near_even + near * near_odd)
            store(points, to + 2 * point, near_even - near * near_odd)
            store(points, to + 3 * point, far_even + far * far_odd)
            store(points, to + 4 * point, far_even - far * far_odd)
            store(points, to + 5 * point, d5 - far2 * d3 - near2 * near_odd)


@exact_inlined
def _finish_tiles(
    m: Floats, bias: Floats, gain: Floats, shift: Floats, units: int, best: Floats, rows: Floats, tiles: Ints
) -> None:
    """Winograd's output transform of the products `m`, then the maxout, the layer norm and the residual."""
    width, point = len(gain), _TILES_PER_STEP * m.shape[1]
    near, far = splat(_NEAR), splat(_FAR)
    near2, far2 = near * near, far * far
    near3, far3 = near2 * near, far2 * far
    for tile in range(len(tiles)):
        for lane in range(0, width, WIDTH):
            y0 = y1 = y2 = y3 = splat(_LOWEST)
            for output in range(lane, len(bias), width):
                at, offset = tile * m.shape[1] + output, load(bias, output)
                m1, m2 = load(m, at + point), load(m, at + 2 * point)
                m3, m4 = load(m, at + 3 * point), load(m, at + 4 * point)
                near_sum, near_gap, far_sum, far_gap = m1 + m2, m1 - m2, m3 + m4, m3 - m4
                y0 = maximum(y0, offset + near_sum + far_sum + load(m, at))
                y1 = maximum(y1, offset + near * near_gap + far * far_gap)
                y2 = maximum(y2, offset + near2 * near_sum + far2 * far_sum)
                y3 = maximum(y3, offset + near3 * near_gap + far3 * far_gap + load(m, at + 5 * point))
            store(best, lane, y0)
            store(best, width + lane, y1)
            store(best, 2 * width + lane, y2)
            store(best, 3 * width + lane, y3)
        _add_normalized(best, gain, shift, units, rows, tiles[tile] + 1)


@exact_inlined
def _copy_row(source: Floats, row: int, target: Floats, to: int) -> None:
    width = source.shape[1]
    for lane in range(0, width, WIDTH):
        store(target, to * width + lane, load(source, row * width + lane))


@exact_inlined
def _add_normalized(best: Floats, gain: Floats, shift: Floats, units: int, rows: Floats, first: int) -> None:
    """Add the layer norm of each of the four rows of `best` to the `rows` from `first` on."""
    width, share = len(gain), splat(np.float32(1) / np.float32(units))
    sum0, squares0 = _sum_and_squares(best, 0)
    sum1, squares1 = _sum_and_squares(best, 1)
    sum2, squares2 = _sum_and_squares(best, 2)
    sum3, squares3 = _sum_and_squares(best, 3)
    means = totals((sum0, sum1, sum2, sum3)) * share
    variances = totals((squares0, squares1, squares2, squares3)) * share - means * means
    scales = splat(np.float32(1)) / square_root(maximum(variances, splat(_ZERO)) + splat(_VARIANCE_FLOOR))
    for row in range(TILE):
        mean, scale = spread(means, row), spread(scales, row)
        for lane in range(0, width, WIDTH):
            normalized = (load(best, row * width + lane) - mean) * scale * load(gain, lane) + load(
                shift, lane
            )
            at = (first + row) * width + lane
            store(rows, at, load(rows, at) + normalized)


@exact_inlined
def _sum_and_squares(rows: Floats, row: int) -> tuple[Any, Any]:
    """Two vectors, whose lanes add up to the row's sum and to the sum of its squares."""
    sums = squares = splat(_ZERO)
    for lane in range(0, rows.shape[1], WIDTH):
        value = load(rows, row * rows.shape[1] + lane)
        sums, squares = sums + value, multiply_add(value, value, squares)
    return sums, squares
