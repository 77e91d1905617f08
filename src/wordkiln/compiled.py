"""How numba kernels are declared, and the array types that they take."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first call and keep the result on disk. The kernel runs without the GIL."""
    return cast(_Function, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))
