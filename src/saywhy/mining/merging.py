"""Join the batches' results, as they arrive, without ever holding two copies of them."""

from dataclasses import fields
from typing import Any, Generic, TypeVar, cast

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, index_type
from saywhy.spool import Column, chunks
from saywhy.text.kernels import kernel

T = TypeVar("T")


class Table(Generic[T]):
    """A dataclass of arrays that grows."""

    def __init__(self, kind: type[T]) -> None:
        self._kind = kind
        self._columns = {field.name: Column() for field in fields(cast(Any, kind))}
        self.length = 0

    def add(self, rows: T) -> None:
        for name, column in self._columns.items():
            column.add(getattr(rows, name))
        self.length += len(getattr(rows, name))

    def finish(self) -> T:
        return self._kind(**{name: column.finish() for name, column in self._columns.items()})


class Matrix:
    """A sparse matrix that grows by rows, and may learn its columns' final numbers at the end."""

    def __init__(self) -> None:
        self._data, self._indices, self._lengths = Column(), Column(), Column()
        self._lengths.add(np.zeros(1, np.int32))

    def add(self, rows: csr_array, provisional: Array) -> None:
        self._data.add(rows.data)
        self._indices.add(provisional.take(rows.indices))
        self._lengths.add(np.diff(rows.indptr).astype(np.int32, copy=False))

    def finish(self, width: int, final: Array | None = None) -> csr_array:
        """The whole matrix. Given each column's `final` number, it drops the cells of those with -1."""
        data, indices, lengths = self._data.finish(), self._indices.finish(), self._lengths.finish()
        if final is not None:
            read = kept = 0
            for rows in chunks(len(lengths)):
                read, kept = _renumber(final, data, indices, lengths[rows], read, kept)
            data, indices = data[:kept], indices[:kept]
        if index_type(max(len(data), len(lengths))) is np.int64:  # SciPy would widen them in memory.
            indices, lengths = _widened(indices), _widened(lengths)
        bounds = np.cumsum(lengths, out=lengths)
        return csr_array((data, indices, bounds), shape=(len(bounds) - 1, width))


def _widened(numbers: Array) -> Array:
    column = Column(np.int64)
    for chunk in chunks(len(numbers)):
        column.add(numbers[chunk].astype(np.int64))
    return column.finish()


@kernel
def _renumber(
    final: Array, data: Array, indices: Array, lengths: Array, read: int, written: int
) -> tuple[int, int]:
    for row in range(len(lengths)):
        first = written
        for cell in range(read, read + lengths[row]):
            column = final[indices[cell]]
            indices[written], data[written] = column, data[cell]
            written += column >= 0
        read += lengths[row]
        lengths[row] = written - first
    return read, written
