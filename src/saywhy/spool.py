"""Arrays that need not fit in memory: large ones live in files, and are mapped."""

import mmap
import threading
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any, TypeVar
from weakref import WeakSet

import numpy as np
from numpy.typing import DTypeLike, NDArray

from saywhy.errors import StorageError

T = TypeVar("T")

SPILL_BYTES = 4 << 20
CHUNK = 1 << 20

# Where other processes can map large arrays. Whoever sets it removes it.
shared_folder: ContextVar[Path | None] = ContextVar("shared_folder", default=None)

_maps: WeakSet[mmap.mmap] = WeakSet()
_lock = threading.Lock()


class Column:
    """An array that grows in place, and in a temporary file once it is large."""

    def __init__(self, dtype: DTypeLike = np.uint8) -> None:
        self._dtype = dtype
        self._bytes = bytearray()
        self._file: IO[bytes] | None = None

    def add(self, values: NDArray[Any]) -> None:
        self._dtype = values.dtype
        data = values.ravel().view(np.uint8).data  # Times have no buffer of their own.
        if self._file is None and len(self._bytes) + data.nbytes <= SPILL_BYTES:
            self._bytes += data
            return
        try:
            self._file = self._file or _new_file()
            self._file.writelines([self._bytes, data])
            self._file.flush()
        except OSError as error:
            raise no_room(error) from None
        self._bytes.clear()

    def finish(self) -> NDArray[Any]:
        if self._file is None:
            return np.frombuffer(self._bytes, self._dtype)
        with self._file:  # The map outlives it, and the system frees the disk when that goes too.
            return mapped(np.memmap(self._file, self._dtype, "r+"))


def spooled(values: NDArray[Any]) -> NDArray[Any]:
    """The same values, in a temporary file if they are many: for what a fit makes early and reads little."""
    column = Column()
    column.add(values)
    return column.finish()


def no_room(error: Exception) -> StorageError:
    return StorageError(f"cannot write a temporary file ({error}); set TMPDIR to a disk with room")


def _new_file() -> IO[bytes]:
    folder = shared_folder.get()
    return NamedTemporaryFile(dir=folder, delete=False) if folder else TemporaryFile()


def mapped(array: np.memmap) -> NDArray[Any]:
    """A plain array, which is quicker to index, whose pages `release` can give back."""
    if isinstance(array.base, mmap.mmap):
        with _lock:
            _maps.add(array.base)
    return np.asarray(array)


def release() -> None:
    """Give the mapped pages back to the system. They are read again when they are next used."""
    if hasattr(mmap, "MADV_DONTNEED"):
        with _lock:
            for mapping in _maps:
                mapping.madvise(mmap.MADV_DONTNEED)


def releasing(steps: Iterable[T]) -> Iterator[T]:
    """The steps of a pass over long arrays, during which little of them stays in memory."""
    for number, step in enumerate(steps):
        if number:  # A visitor's few reviews must not cost a loaded model its pages.
            release()
        yield step


def chunks(length: int, size: int = CHUNK) -> Iterator[slice]:
    """Slices for such a pass."""
    return releasing(slice(start, start + size) for start in range(0, length, size))
