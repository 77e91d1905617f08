"""Small matrix products, for kernels to call between their other steps.

BLAS repacks the weights at every call, so it needs matrices too large for the cache. Here they are packed
once, as 32-bit floats or as 16-bit integers. An x86 processor multiplies the integers faster, and with
VNNI twice as fast. They keep about 13 bits of a value, where bfloat16 would keep 8: too few for Winograd's
transforms.

A row's product depends on that row alone, so a result is the same in any batch. Sums of integers are exact,
so it is also the same with AVX2 and with AVX-512.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from wordkiln.arrays import Floats, ceil_div
from wordkiln.compute.kernels import exact_inlined, exact_kernel, has_cpu_feature
from wordkiln.compute.simd import (
    VECTOR,
    WIDTH,
    emit_call,
    emit_offset,
    emit_splat,
    load,
    multiply_add,
    padded_matrix,
    splat,
    store_integers,
    total,
)

# (panels, inputs, columns) floats, or (panels, pairs of inputs + 1, 2 * columns) integers. There a panel's
# last row holds a float for each column: what one unit of its integers is worth.
Panels = NDArray[np.float32 | np.int16]
Precision = type[np.float32] | type[np.int16]

# The quickest first.
PRECISIONS: tuple[Precision, ...] = (np.int16, np.float32) if has_cpu_feature("avx2") else (np.float32,)
# A patch of results stays in the registers: this many rows, of the columns of one panel.
ROWS = 6
_NARROW_PANEL, _WIDE_PANEL = (3 * WIDTH, 4 * WIDTH) if has_cpu_feature("avx512f") else (WIDTH, WIDTH)
# A single row needs as many sums at a time, or each would wait for its last addition.
ROW_PANEL = WIDTH * (8 if has_cpu_feature("avx512f") else 4)

# Rows and columns are scaled to these lengths, so that no product of the two can overflow 32 bits.
_ROW_LENGTH = np.float32(32_700)
_COLUMN_LENGTH = 65_400
_TINY = np.float32(1e-20)
_CELL_BYTES = 4

# For kernels, which cannot call plain Python.
compiled_ceil_div = exact_inlined(ceil_div)


def padded(values: Floats) -> Floats:
    """With zeros after the last axis's end, up to a whole number of SIMD vectors."""
    rows = padded_matrix(values.size // values.shape[-1], values.shape[-1])
    rows[:, : values.shape[-1]] = values.reshape(len(rows), -1)
    return rows.reshape(*values.shape[:-1], -1)


def packed(weights: Floats, precision: Precision, columns: int | None = None) -> Panels:
    """Weights of the shape (..., inputs, outputs), cut into panels of a width that leaves little over."""
    columns = columns or min(_WIDE_PANEL, _NARROW_PANEL, key=lambda width: -weights.shape[-1] % width)
    leading = [(0, 0)] * (weights.ndim - 2)
    whole = np.pad(weights, [*leading, (0, weights.shape[-2] % 2), (0, -weights.shape[-1] % columns)])
    panels = whole.reshape(*whole.shape[:-1], -1, columns).swapaxes(-2, -3)
    return padded(panels) if precision is np.float32 else _as_integers(panels)


def _as_integers(panels: Floats) -> Panels:
    lengths = np.linalg.norm(panels, axis=-2, keepdims=True)
    largest = np.abs(panels).max(axis=-2, keepdims=True)
    units = np.maximum(lengths / _COLUMN_LENGTH, largest / _ROW_LENGTH).astype(np.float32) + _TINY
    integers = np.rint(panels / units).astype(np.int16)
    # The instruction takes the weights of two neighbouring inputs from one 32-bit cell.
    pairs = np.stack([integers[..., 0::2, :], integers[..., 1::2, :]], axis=-1)
    cells = np.concatenate([np.ascontiguousarray(pairs).view(np.float32)[..., 0], units], axis=-2)
    return padded(cells).view(np.int16)


@exact_inlined
def columns_of(panels: Panels) -> int:
    """How many columns a product with them has."""
    return int(len(panels) * panels.strides[1] // _CELL_BYTES)


@exact_inlined
def prepare(rows: Floats, panels: Panels) -> None:
    """Turn `rows`, in place, into what `multiply` takes with such `panels`.

    For integers, a row's first half then holds them, and its last float is what one unit is worth.
    """
    if panels.itemsize == rows.itemsize:
        return
    width = rows.shape[1]
    for row in range(len(rows)):
        squares = splat(np.float32(0))
        for at in range(row * width, (row + 1) * width, WIDTH):
            squares = multiply_add(load(rows, at), load(rows, at), squares)
        unit = np.sqrt(total(squares)) * (np.float32(1) / _ROW_LENGTH) + _TINY
        scale = splat(np.float32(1) / unit)
        for lane in range(0, width, WIDTH):
            store_integers(rows, row * width + lane // 2, load(rows, row * width + lane) * scale)
        rows[row, width - 1] = unit


@exact_kernel
def multiply(left: Floats, panels: Panels, out: Floats) -> None:
    """`out = left @ weights`, for a prepared `left` of a multiple of `ROWS` rows."""
    is_wide = panels.strides[1] == _WIDE_PANEL * _CELL_BYTES
    for panel in range(len(panels)):
        for row in range(0, len(left), ROWS):
            if is_wide:
                _wide_patch(left, panels, out, row, panel)
            else:
                _narrow_patch(left, panels, out, row, panel)


@exact_inlined
def multiply_row(left: Floats, panels: Panels, out: Floats) -> None:
    """The same for one row, with panels of `ROW_PANEL` columns."""
    for panel in range(len(panels)):
        _row_patch(left, panels, out, 0, panel)


def _define_patch(rows: int, columns: int) -> Any:
    """LLVM code for one patch of the product: this many rows of `left`, times one panel."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        left, panels, out = (
            _Cells(context, builder, kind, array)
            for kind, array in zip(signature.args[:3], args[:3], strict=True)
        )
        first_row, panel = args[3:]
        number, lanes = ir.IntType(64), range(0, columns, WIDTH)
        are_integers = signature.args[1].dtype == types.int16
        add_product = _add_integer_product if are_integers else _add_float_product
        depth = builder.sub(panels.shape[1], number(int(are_integers)))
        row_numbers = [builder.add(first_row, number(row)) for row in range(rows)]
        panel_start = builder.mul(panel, panels.shape[1])

        def panel_row(index: Any) -> list[Any]:
            row = builder.add(panel_start, index)
            places = (panels.cell(row, number(columns), number(lane)) for lane in lanes)
            return [builder.load(place, align=4, typ=VECTOR) for place in places]

        def left_cell(row: Any, column: Any) -> Any:
            return emit_splat(
                builder, builder.load(left.cell(row, left.shape[1], column), typ=ir.FloatType())
            )

        sums = [[cgutils.alloca_once_value(builder, VECTOR(None)) for _ in lanes] for _ in row_numbers]
        with cgutils.for_range(builder, depth) as loop:
            weights = panel_row(loop.index)
            for row, totals in zip(row_numbers, sums, strict=True):
                value = left_cell(row, loop.index)
                for weight, place in zip(weights, totals, strict=True):
                    builder.store(add_product(builder, builder.load(place), value, weight), place)
            last_block = builder.block
        if are_integers and rows > 1 and not has_cpu_feature("avx512vnni"):
            _keep_rolled(builder.module, last_block.terminator)
        for row, totals in zip(row_numbers, sums, strict=True):
            results = [builder.load(place) for place in totals]
            if are_integers:
                row_unit = left_cell(row, builder.sub(left.shape[1], number(1)))
                results = [
                    builder.fmul(builder.fmul(_as_floats(builder, result), row_unit), column_units)
                    for result, column_units in zip(results, panel_row(depth), strict=True)
                ]
            for lane, result in zip(lanes, results, strict=True):
                column = builder.add(builder.mul(panel, number(columns)), number(lane))
                builder.store(result, out.cell(row, out.shape[1], column), align=4)

    def typed(_: Any, left: Any, panels: Any, out: Any, first_row: Any, panel: Any) -> Any:
        return types.none(left, panels, out, types.int64, types.int64), emit

    return intrinsic(typed)


def _keep_rolled(module: Any, back_branch: Any) -> None:
    """Forbid LLVM to unroll a loop. Without VNNI, a patch leaves no register for a second step's values."""
    hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    # A loop's metadata must begin with itself, which llvmlite cannot say at once.
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, hint)
    back_branch.set_metadata("llvm.loop", loop)


class _Cells:
    """Addresses in an array that is taken as rows of 32-bit cells, whatever its type."""

    def __init__(self, context: Any, builder: Any, kind: Any, array: Any) -> None:
        fields = context.make_array(kind)(context, builder, array)
        self.shape = cgutils.unpack_tuple(builder, fields.shape)
        self._builder, self._start = builder, fields.data

    def cell(self, row: Any, width: Any, column: Any) -> Any:
        index = self._builder.add(self._builder.mul(row, width), column)
        return emit_offset(self._builder, self._start, index, ir.FloatType())


_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


def _add_float_product(builder: Any, sums: Any, left: Any, right: Any) -> Any:
    return emit_call(builder, f"llvm.fmuladd.v{WIDTH}f32", VECTOR, [left, right, sums])


def _add_integer_product(builder: Any, sums: Any, left: Any, right: Any) -> Any:
    """To each 32-bit sum, add the products of the two pairs of 16-bit integers in its place."""
    sums = builder.bitcast(sums, _INTEGERS)
    if has_cpu_feature("avx512vnni"):
        operands = [sums, *(builder.bitcast(each, _INTEGERS) for each in (left, right))]
        return builder.bitcast(
            emit_call(builder, "llvm.x86.avx512.vpdpwssd.512", _INTEGERS, operands), VECTOR
        )
    if has_cpu_feature("avx512bw"):
        pairs = [builder.bitcast(each, ir.VectorType(ir.IntType(16), 2 * WIDTH)) for each in (left, right)]
        products = emit_call(builder, "llvm.x86.avx512.pmaddw.d.512", _INTEGERS, pairs)
    else:
        halves = [_pair_products(builder, left, right, first) for first in (0, WIDTH // 2)]
        products = builder.shuffle_vector(*halves, _INTEGERS(list(range(WIDTH))))
    # LLVM makes one instruction of the product and this sum where the processor has AVX-VNNI.
    return builder.bitcast(builder.add(sums, products), VECTOR)


def _pair_products(builder: Any, left: Any, right: Any, first: int) -> Any:
    """AVX2's `vpmaddwd` of the half of both vectors that starts at this lane."""
    half, pairs = ir.VectorType(ir.IntType(32), WIDTH // 2), ir.VectorType(ir.IntType(16), WIDTH)
    lanes = half(list(range(first, first + WIDTH // 2)))
    operands = [builder.bitcast(builder.shuffle_vector(each, each, lanes), pairs) for each in (left, right)]
    return emit_call(builder, "llvm.x86.avx2.pmadd.wd", half, operands)


def _as_floats(builder: Any, sums: Any) -> Any:
    return builder.sitofp(builder.bitcast(sums, _INTEGERS), VECTOR)


_narrow_patch = _define_patch(ROWS, _NARROW_PANEL)
_wide_patch = _define_patch(ROWS, _WIDE_PANEL)
_row_patch = _define_patch(1, ROW_PANEL)
