"""Join the batches' results, as they arrive, without ever holding two copies of them."""

from dataclasses import fields
from typing import Any, Generic, TypeVar

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from saywhy.arrays import Array

T = TypeVar("T")


class Column:
    """An array that grows in place: the system moves a large buffer's pages rather than its bytes."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def add(self, values: Array) -> None:
        self._dtype = values.dtype
        self._bytes += np.ascontiguousarray(values).data

    def array(self) -> Array:
        return np.frombuffer(self._bytes, self._dtype)

    def truncate(self, length: int) -> None:
        del self._bytes[length * self._dtype.itemsize :]


class Table(Generic[T]):
    """A dataclass of arrays that grows."""

    def __init__(self, kind: type[T]) -> None:
        self._kind: Any = kind
        self._columns = {field.name: Column() for field in fields(self._kind)}
        self.length = 0

    def add(self, rows: T) -> None:
        for name, column in self._columns.items():
            column.add(getattr(rows, name))
        self.length += len(getattr(rows, name))

    def whole(self) -> T:
        return self._kind(**{name: column.array() for name, column in self._columns.items()})


class Matrix:
    """A sparse matrix that grows by rows, and learns its columns' final numbers at the end."""

    def __init__(self) -> None:
        self._data, self._indices, self._lengths = Column(), Column(), Column()
        self._lengths.add(np.zeros(1, np.int32))

    def add(self, rows: csr_array, provisional: Array) -> None:
        self._data.add(rows.data)
        self._indices.add(provisional.take(rows.indices))
        self._lengths.add(np.diff(rows.indptr).astype(np.int32, copy=False))

    def whole(self, final: Array, width: int) -> csr_array:
        """Cells whose final column is -1 are dropped."""
        lengths = self._lengths.array()
        cells = _renumber(final, self._data.array(), self._indices.array(), lengths)
        self._data.truncate(cells)
        self._indices.truncate(cells)
        bounds = np.cumsum(lengths, out=lengths) if cells < 2**31 else np.cumsum(lengths, dtype=np.int64)
        return csr_array((self._data.array(), self._indices.array(), bounds), shape=(len(bounds) - 1, width))


@njit(cache=True, nogil=True)
def _renumber(final: Array, data: Array, indices: Array, lengths: Array) -> int:
    read = written = 0
    for row in range(len(lengths)):
        first = written
        for cell in range(read, read + lengths[row]):
            column = final[indices[cell]]
            indices[written], data[written] = column, data[cell]
            written += column >= 0
        read += lengths[row]
        lengths[row] = written - first
    return written
