"""Large arrays whose memory serves again once they have been dropped.

The system hands out fresh memory a page at a time, and wipes each. That is a tenth of a run's time
or more, and a study makes thousands of runs of one size.
"""

import collections
import contextlib
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SMALL = 2**18  # bytes; the C library reuses such blocks itself
_MOST_KEPT = 2**28  # bytes, of which those that were never written take no memory
_LINE = 64

_spare: collections.deque[NDArray[np.uint8]] = collections.deque()


def empty(size: int, dtype: Any) -> NDArray:
    """Like `np.empty`. A large array starts where a cache line does."""
    needed = size * np.dtype(dtype).itemsize
    if needed < _SMALL:
        return np.empty(size, dtype)
    step = 1 << needed.bit_length() - 3  # sizes that differ a little share their blocks
    block = _take((needed // step + 1) * step + _LINE)
    # Every view of an array made from a memoryview keeps that array alive, and not just the block.
    array = np.frombuffer(block.data, dtype, size, -block.ctypes.data % _LINE)
    weakref.finalize(array, _keep, block).atexit = False
    return array


def zeros(size: int, dtype: Any) -> NDArray:
    """Like `np.zeros`, but every byte is written."""
    array = empty(size, dtype)
    array.view(np.uint8).fill(0)
    return array


def converted(values: NDArray, dtype: Any) -> NDArray:
    """Like `values.astype(dtype)`."""
    array = empty(len(values), dtype)
    array[:] = values
    return array


def _take(length: int) -> NDArray[np.uint8]:
    # A finalizer or another thread may change the deque at any moment, so it is never iterated.
    with contextlib.suppress(IndexError):
        for _ in range(len(_spare)):
            if len(block := _spare.pop()) == length:
                return block
            _spare.appendleft(block)
    return np.empty(length, np.uint8)


def _keep(block: NDArray[np.uint8]) -> None:
    if len(block) <= _MOST_KEPT // 4:
        _spare.append(block)
        with contextlib.suppress(IndexError):
            while sum(map(len, _spare.copy())) > _MOST_KEPT:
                _spare.popleft()
