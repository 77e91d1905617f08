"""Sixteen floats as one numba value.

Left alone, the compiler vectorises a loop over seven short rows poorly, because they might overlap. These
operations state the vector form outright; LLVM maps it to AVX-512, AVX2 or NEON. Offsets are not checked.
"""

import operator
from collections.abc import Callable
from functools import partial, wraps
from itertools import zip_longest
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from wordkiln.arrays import Floats

WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)
_FLOAT_BYTES = 4


class SimdType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Simd")


_SIMD = SimdType()
register_model(SimdType)(lambda manager, simd_type: models.PrimitiveModel(manager, simd_type, VECTOR))


def _define_operator(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda left, right: _SIMD if left == right == _SIMD else None)
    lower_builtin(operation, SimdType, SimdType)(
        lambda context, builder, signature, args: getattr(builder, instruction)(*args, flags=("contract",))
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def padded_matrix(rows: int, dim: int) -> Floats:
    """Zeros, with each row a whole number of cache lines. Kernels may call it too."""
    vectors_per_row = (dim + WIDTH - 1) // WIDTH
    width = vectors_per_row * WIDTH
    memory = np.zeros(rows * width + WIDTH, np.float32)
    # Skip the floats that lie before the first cache line's start.
    first = -np.int64(memory.ctypes.data) // _FLOAT_BYTES % WIDTH
    return memory[first : first + rows * width].reshape(rows, width)


register_jitable(padded_matrix)


def emit_offset(builder: Any, start: Any, offset: Any, element: Any) -> Any:
    """An opaque pointer to the place that lies so many of this type of element after `start`."""
    address = builder.gep(start, [offset], source_etype=element)
    # numba's pointers are still typed, and llvmlite skips a cast from such a one as needless.
    address.type = ir.PointerType()
    return address


def emit_call(builder: Any, name: str, result: Any, args: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args, **options)


def array_operation(result: Any, *others: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic that takes an array, an offset into it, and arguments of these `others` types.

    The function that emits its code gets the array as a function from an offset to that element's address.
    """

    def define(emit: Callable[..., Any]) -> Any:
        @wraps(emit)
        def typed(_: Any, array: Any, *__: Any) -> Any:
            def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
                start = context.make_array(array)(context, builder, args[0]).data
                address_of = partial(emit_offset, builder, start, element=context.get_data_type(array.dtype))
                return emit(builder, address_of, *args[1:])

            return result(array, types.int64, *others), lower

        return intrinsic(typed)

    return define


@array_operation(_SIMD)
def load(builder: Any, address_of: Any, offset: Any) -> Any:
    return builder.load(address_of(offset), align=4, typ=VECTOR)


@array_operation(types.none, _SIMD)
def store(builder: Any, address_of: Any, offset: Any, vector: Any) -> None:
    builder.store(vector, address_of(offset), align=4)


@array_operation(types.none, _SIMD)
def store_integers(builder: Any, address_of: Any, offset: Any, vector: Any) -> None:
    """Round to 16-bit integers, which must be in range, and store them in the place of eight floats."""
    # Adding this moves a float's whole part, rounded, into its lowest bits.
    shifted = builder.fadd(vector, VECTOR([1.5 * 2**23] * WIDTH))
    halves = ir.VectorType(ir.IntType(16), WIDTH)
    integers = builder.trunc(builder.bitcast(shifted, ir.VectorType(_INT, WIDTH)), halves)
    builder.store(integers, address_of(offset), align=4)


def _prefetcher(for_writing: bool) -> Any:
    """A line that is fetched for writing is taken away from every other core."""

    @array_operation(types.none)
    def fetch(builder: Any, address_of: Any, offset: Any) -> None:
        keep_close, is_data = _INT(3), _INT(1)
        arguments = [address_of(offset), _INT(int(for_writing)), keep_close, is_data]
        emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), arguments)

    return fetch


def emit_splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(VECTOR(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)([0] * WIDTH))


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of a function that emits its code. Kernels call it without the `builder`."""

    def define(emit: Callable[..., Any]) -> Any:
        @wraps(emit)
        def typed(*_: Any) -> Any:
            return signature, lambda context, builder, _, args: emit(builder, *args)

        return intrinsic(typed)

    return define


splat = _operation(_SIMD(types.float32))(emit_splat)


@_operation(_SIMD(_SIMD, _SIMD, _SIMD))
def multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    return emit_call(builder, f"llvm.fmuladd.v{WIDTH}f32", VECTOR, [left, right, addend])


@_operation(_SIMD(_SIMD))
def square_root(builder: Any, square: Any) -> Any:
    return emit_call(builder, f"llvm.sqrt.v{WIDTH}f32", VECTOR, [square])


@_operation(_SIMD(_SIMD, _SIMD))
def over_root(builder: Any, dividend: Any, square: Any) -> Any:
    """Quicker than dividing by `square_root`, but it starts from an estimate that varies by processor."""
    root = emit_call(builder, f"llvm.sqrt.v{WIDTH}f32", VECTOR, [square], fastmath=("fast",))
    return builder.fdiv(dividend, root, flags=("fast",))


@_operation(_SIMD(_SIMD, _SIMD))
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_operation(types.float32(_SIMD))
def highest(builder: Any, vector: Any) -> Any:
    name = f"llvm.vector.reduce.fmax.v{WIDTH}f32"
    return emit_call(builder, name, ir.FloatType(), [vector], fastmath=("fast",))


@_operation(types.int64(_SIMD, _SIMD))
def first_equal(builder: Any, left: Any, right: Any) -> Any:
    """The first position in which the two are equal, or `WIDTH`."""
    bits = builder.bitcast(builder.fcmp_ordered("==", left, right), ir.IntType(WIDTH))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), ir.IntType(64))


@_operation(types.float32(_SIMD))
def total(builder: Any, vector: Any) -> Any:
    name = f"llvm.vector.reduce.fadd.v{WIDTH}f32"
    return emit_call(builder, name, ir.FloatType(), [ir.FloatType()(-0.0), vector], fastmath=("fast",))


@_operation(_SIMD(_SIMD, types.int64))
def masked(builder: Any, vector: Any, bits: Any) -> Any:
    """Zero in each lane whose bit is not set."""
    is_kept = builder.bitcast(builder.trunc(bits, ir.IntType(WIDTH)), ir.VectorType(ir.IntType(1), WIDTH))
    return builder.select(is_kept, vector, VECTOR(None))


@_operation(_SIMD(_SIMD, types.int64))
def spread(builder: Any, vector: Any, lane: Any) -> Any:
    """One lane's value in every lane."""
    return emit_splat(builder, builder.extract_element(vector, lane))


def _totals(_: Any, vectors: Any) -> Any:
    """The total of each of up to sixteen vectors, in the first lanes of one. They share their additions."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = cgutils.unpack_tuple(builder, args[0])
        # Each round folds two vectors into one, in which a total is spread over half as many lanes.
        for lanes in (8, 4, 2, 1):
            lower = [lane for lane in range(2 * WIDTH) if not lane & lanes]
            halves = [ir.VectorType(_INT, WIDTH)([lane + skip for lane in lower]) for skip in (0, lanes)]
            sums = [
                builder.fadd(*(builder.shuffle_vector(left, right, half) for half in halves))
                for left, right in zip_longest(sums[::2], sums[1::2], fillvalue=VECTOR(None))
            ]
        return sums[0]

    return _SIMD(vectors), emit


prefetch = _prefetcher(for_writing=True)
prefetch_to_read = _prefetcher(for_writing=False)
totals = intrinsic(_totals)
