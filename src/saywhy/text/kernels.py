"""What Numba kernels are made with."""

import os
import stat
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from saywhy.arrays import Array

F = TypeVar("F", bound=Callable)

_unregistered: list[Callable] = []
_registering = threading.Lock()
_SMALL, _MAPPED = 1 << 20, 33 << 20  # bytes
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
}  # A check for zero stops a loop from vectorising.


def kernel(function: Callable) -> Callable:
    """Compile a function that releases the GIL, and cache its code wherever this user can write."""
    import numba

    _register_helpers()
    with suppress(RuntimeError):  # Numba can write neither beside the source nor in the user's home.
        return numba.njit(cache=True, **_OPTIONS)(function)
    with suppress(OSError, RuntimeError):
        numba.config.CACHE_DIR = _private_temporary_folder()  # type: ignore[attr-defined]
        return numba.njit(cache=True, **_OPTIONS)(function)
    return numba.njit(**_OPTIONS)(function)


def _private_temporary_folder() -> str:
    """The same folder at each run, unless someone else could have written to it: a cache holds code."""
    if os.name != "posix":
        return os.path.join(tempfile.gettempdir(), "saywhy-numba")  # Each user has a TEMP of their own.
    folder = Path(tempfile.gettempdir(), f"saywhy-numba-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077 or not stat.S_ISDIR(status.st_mode):
        raise PermissionError(folder)
    return str(folder)


def helper(function: F) -> F:
    """Let kernels call a function that allocates nothing, and so can do without slow reference counts."""
    _unregistered.append(function)
    if "numba" in sys.modules:  # Otherwise it is a plain function until a kernel is defined.
        _register_helpers()
    return function


def _register_helpers() -> None:
    from numba.extending import register_jitable

    with _registering:
        while _unregistered:
            register_jitable(_nrt=False, error_model="numpy")(_unregistered.pop())


def scratch(length: int, dtype: type) -> Array:
    """At least this much room for a kernel's output, of which only the part written takes memory.

    A block past 32 MiB gets fresh pages that return to the system when it is freed. Smaller ones come from
    the thread's heap, which soon holds on to all of them.
    """
    size = np.dtype(dtype).itemsize
    return np.empty(length if length * size < _SMALL else max(length, _MAPPED // size), dtype)
