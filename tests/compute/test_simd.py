"""The intrinsics through which kernels read and write arrays."""

import numba
import numpy as np

from wordkiln.compute import atomics, simd


def test_an_offset_counts_the_arrays_own_elements():
    @numba.njit
    def work(floats, counters):
        simd.store(floats, 17, simd.load(floats, 1) + simd.splat(np.float32(100)))
        atomics.increment(counters, 2)
        return atomics.exchange(counters, 1, 1, 7), atomics.read(counters, 2)

    floats, counters = np.arange(34, dtype=np.float32), np.arange(3)
    assert work(floats, counters) == (True, 3)
    assert floats.tolist() == [*range(17), *range(101, 117), 33]
    assert counters.tolist() == [0, 7, 3]
