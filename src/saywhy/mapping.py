"""Arrays that are mapped from files, and changed copies of them whose cost follows the change."""

import ctypes
import mmap
import os
import sys
import weakref
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class Origin(NamedTuple):
    """The file that an array is all of."""

    path: str
    size: int
    changed: NDArray[Any]  # The rows in which the array differs from the file


# Without it, Linux refuses a writable private map of a file that is larger than memory.
_NO_RESERVE = 0x4000 if sys.platform == "linux" else 0
_origins: dict[int, Origin] = {}  # By address


def map_file(path: str | os.PathLike[str], changed: NDArray[Any] | None = None) -> NDArray[np.uint8]:
    """A file's bytes, read-only. For rows to be `changed`, they are writable, and the file stays as it is."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if not (size := os.fstat(descriptor).st_size):
            return np.zeros(0, np.uint8)
        buffer = _map(descriptor, size, private=changed is not None)
    finally:
        os.close(descriptor)
    content = np.asarray(buffer)
    if changed is None:
        content.flags.writeable = False
    address = content.ctypes.data
    _origins[address] = Origin(os.fspath(path), size, np.zeros(0, np.int64) if changed is None else changed)
    weakref.finalize(buffer, _origins.pop, address, None)
    return content


def typed(content: NDArray[np.uint8], dtype: DTypeLike) -> NDArray[Any]:
    """Bytes as numbers. Not by `view`: SciPy copies an array whose base has many more elements than it."""
    return np.frombuffer(content.data, dtype)


def origin_of(array: NDArray[Any]) -> Origin | None:
    origin = _origins.get(array.ctypes.data)
    return origin if origin and origin.size == array.nbytes and array.flags.c_contiguous else None


def patched(array: NDArray[Any], rows: NDArray[Any], values: ArrayLike) -> NDArray[Any]:
    """A copy with new values in some rows. That of a mapped file shares all its other pages."""
    if not len(rows):
        return array
    copy = None
    if origin := origin_of(array):
        with suppress(FileNotFoundError):  # A writer has removed it.
            content = map_file(origin.path, np.concatenate([origin.changed, rows]))
            copy = typed(content, array.dtype).reshape(array.shape)
            copy[origin.changed] = array[origin.changed]
    copy = array.copy() if copy is None else copy
    copy[rows] = values
    if not array.flags.writeable:
        copy.flags.writeable = False
    return copy


def _map(descriptor: int, size: int, private: bool) -> Any:
    if os.name != "posix":
        return mmap.mmap(descriptor, size, access=mmap.ACCESS_COPY if private else mmap.ACCESS_READ)
    # Before Python 3.13, each `mmap.mmap` holds a descriptor, and a large model has more files than a
    # process may have open.
    protection, sharing = (
        (mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _NO_RESERVE)
        if private
        else (mmap.PROT_READ, mmap.MAP_SHARED)
    )
    address = _libc().mmap(None, size, protection, sharing, descriptor, 0)
    if address == ctypes.c_void_p(-1).value:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return _Mapped(address, size)


class _Mapped:
    """Memory that NumPy can view, and that is unmapped when the last view goes."""

    def __init__(self, address: int, size: int) -> None:
        self.__array_interface__ = {"data": (address, False), "shape": (size,), "typestr": "u1", "version": 3}
        weakref.finalize(self, _libc().munmap, address, size).atexit = False


@cache
def _libc() -> ctypes.CDLL:
    libc, number = ctypes.CDLL(None, use_errno=True), ctypes.c_int
    libc.mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, number, number, number, ctypes.c_long
    libc.mmap.restype, libc.munmap.argtypes = ctypes.c_void_p, (ctypes.c_void_p, ctypes.c_size_t)
    return libc
