"""What Numba kernels are made with."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numba.extending import register_jitable

from saywhy.arrays import Array

F = TypeVar("F", bound=Callable)

_SMALL, _MAPPED = 1 << 20, 33 << 20  # bytes


def helper(function: F) -> F:
    """Let kernels call a function that allocates nothing, and so can do without slow reference counts."""
    return register_jitable(_nrt=False)(function)


def scratch(length: int, dtype: type) -> Array:
    """At least this much room for a kernel's output, of which only the part written takes memory.

    A block past 32 MiB gets fresh pages that return to the system when it is freed. Smaller ones come from
    the thread's heap, which soon holds on to all of them.
    """
    size = np.dtype(dtype).itemsize
    return np.empty(length if length * size < _SMALL else max(length, _MAPPED // size), dtype)
