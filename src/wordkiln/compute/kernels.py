"""How numba kernels are declared."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import get_host_cpu_features

from wordkiln.compute.kernel_cache import keep_on_disk

_Function = TypeVar("_Function", bound=Callable[..., Any])


def has_cpu_feature(name: str) -> bool:
    """Whether the processor that numba compiles for has it. The names are LLVM's, such as "avx512f"."""
    features = numba.config.CPU_FEATURES
    return f"+{name}" in (get_host_cpu_features() if features is None else features).split(",")


def kernel(function: _Function) -> _Function:
    """Compile on first call and keep the result on disk. The kernel runs without the GIL."""
    return _compiled(function, fastmath=True)


def exact_kernel(function: _Function) -> _Function:
    """A kernel whose arithmetic is done as written.

    Free to reorder sums, the compiler gives other bits in the process that compiles than in those that load.
    """
    return _compiled(function, fastmath=False)


def _compiled(function: _Function, fastmath: bool) -> _Function:
    dispatcher = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(dispatcher)
    return cast(_Function, dispatcher)


def exact_inlined(function: _Function) -> _Function:
    """For a small part of an `exact_kernel`, where a call that passes arrays costs more than its work."""
    return cast(_Function, numba.njit(fastmath=False, error_model="numpy", forceinline=True)(function))
