"""Sparse rows that are small to store and quick to take a few of."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, bounds_of, gather, index_type
from saywhy.mapping import patched
from saywhy.spool import Column


@dataclass(frozen=True)
class SparseRows(Stored):
    """A `csr_array`'s parts. SciPy allows no types as narrow, and its checks take longer than a query."""

    data: Array
    indices: Array
    indptr: Array
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: "csr_array | SparseRows") -> Self:
        return cls(matrix.data, matrix.indices, matrix.indptr, matrix.shape)

    @classmethod
    def empty(cls, rows: int, like: "SparseRows") -> Self:
        return cls(like.data[:0], like.indices[:0], np.zeros(rows + 1, np.int32), (rows, like.shape[1]))

    @classmethod
    def stacked(cls, blocks: Iterable["SparseRows | csr_array"]) -> "SparseRows":
        """One or more blocks, one below the other."""
        stack = RowStack()
        for block in blocks:
            stack.add(block)
        return stack.finish()

    @classmethod
    def halved(cls, matrix: csr_array) -> "SparseRows":
        """With values in half precision, and the narrowest type for the columns."""
        return cls.stacked([replace(cls.of(matrix), data=matrix.data.astype(np.float16))])

    def tocsr(self) -> csr_array:
        data = self.data.astype(np.float32) if self.data.dtype == np.float16 else self.data
        return csr_array((data, self.indices, self.indptr.astype(index_type(len(data)))), shape=self.shape)

    def take(self, rows: Array | slice) -> "SparseRows":
        """These rows. Those of a slice are not copied."""
        cells: Array | slice
        if isinstance(rows, slice):
            bounds = self.indptr[rows.start : rows.stop + 1]
            cells = slice(start := bounds.item(0), bounds.item(-1))
            bounds = bounds - start
        else:
            cells, bounds = gather(self.indptr, rows)
        return SparseRows(self.data[cells], self.indices[cells], bounds, (len(bounds) - 1, self.shape[1]))

    def extend(self, later: "SparseRows") -> "SparseRows":
        bounds = np.concatenate([self.indptr, later.indptr[1:] + np.int64(len(self.data))])
        data, indices = np.concatenate([self.data, later.data]), np.concatenate([self.indices, later.indices])
        return SparseRows(data, indices, bounds, (len(bounds) - 1, self.shape[1]))

    def keep(self, entries: Array) -> "SparseRows":
        """Only the entries where a Boolean array is true."""
        [cells] = entries.nonzero()
        return SparseRows(self.data[cells], self.indices[cells], cells.searchsorted(self.indptr), self.shape)

    def keep_rows(self, rows: Array) -> "SparseRows":
        """Empty rows where a Boolean array is false."""
        return self if rows.all() else self.keep(rows.repeat(np.diff(self.indptr)))

    def without(self, rows: Array) -> Self:
        """A copy with zeros in these rows, all in the first column."""
        cells, _ = gather(self.indptr, rows)
        return replace(self, data=patched(self.data, cells, 0), indices=patched(self.indices, cells, 0))


class RowStack:
    """Sparse rows that grow as a `Column` does, with the narrowest type for their columns."""

    def __init__(self, width: int = 0) -> None:
        self._data, self._indices, self._lengths = Column(), Column(np.int32), Column(np.int32)
        self._width = width

    def add(self, block: SparseRows | csr_array) -> None:
        self._width = block.shape[1]
        self._data.add(block.data)
        self._indices.add(block.indices.astype(np.uint16 if self._width <= 1 << 16 else np.int32, copy=False))
        self._lengths.add(np.diff(block.indptr).astype(np.int32))

    def finish(self) -> SparseRows:
        bounds = bounds_of(self._lengths.finish())
        bounds, shape = bounds.astype(index_type(bounds.item(-1))), (len(bounds) - 1, self._width)
        return SparseRows(self._data.finish(), self._indices.finish(), bounds, shape)
