"""How kernels on several threads signal to each other, through the elements of an int64 array."""

from typing import Any

from llvmlite import ir
from numba import types

from wordkiln.compute.simd import array_operation


@array_operation(types.int64)
def read(builder: Any, address_of: Any, index: Any) -> Any:
    """The reader also sees all that a thread wrote before it changed the element."""
    return builder.load_atomic(address_of(index), "acquire", 8, typ=ir.IntType(64))


@array_operation(types.none)
def increment(builder: Any, address_of: Any, index: Any) -> None:
    builder.atomic_rmw("add", address_of(index), ir.IntType(64)(1), "acq_rel")


@array_operation(types.boolean, types.int64, types.int64)
def exchange(builder: Any, address_of: Any, index: Any, expected: Any, new: Any) -> Any:
    """Whether the element was as expected, and is now `new`."""
    outcome = builder.cmpxchg(address_of(index), expected, new, "acq_rel", "acquire")
    return builder.extract_value(outcome, 1)


yield_core = types.ExternalFunction("sched_yield", types.int32())
sleep_microseconds = types.ExternalFunction("usleep", types.int32(types.uint32))
