"""How kernels on several threads signal to each other, through the elements of an int64 array."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from wordkiln.compute.simd import emit_address


def _read(_: Any, array: Any, index: Any) -> Any:
    """The reader also sees all that a thread wrote before it changed the element."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(
            emit_address(context, builder, signature, args), "acquire", 8, typ=ir.IntType(64)
        )

    return types.int64(array, types.int64), emit


def _increment(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        one = context.get_constant(types.int64, 1)
        builder.atomic_rmw("add", emit_address(context, builder, signature, args), one, "acq_rel")

    return types.none(array, types.int64), emit


def _exchange(_: Any, array: Any, index: Any, expected: Any, new: Any) -> Any:
    """Whether the element was as expected, and is now `new`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        outcome = builder.cmpxchg(
            emit_address(context, builder, signature, args), *args[2:], "acq_rel", "acquire"
        )
        return builder.extract_value(outcome, 1)

    return types.boolean(array, types.int64, types.int64, types.int64), emit


read = intrinsic(_read)
increment = intrinsic(_increment)
exchange = intrinsic(_exchange)
yield_core = types.ExternalFunction("sched_yield", types.int32())
sleep_microseconds = types.ExternalFunction("usleep", types.int32(types.uint32))
