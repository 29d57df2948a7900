"""Sparse rows that are small to store and quick to take a few of."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike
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
    def of(cls, matrix: csr_array) -> Self:
        return cls(matrix.data, matrix.indices, matrix.indptr, matrix.shape)

    @classmethod
    def empty(cls, rows: int, like: "SparseRows") -> Self:
        return cls(like.data[:0], like.indices[:0], np.zeros(rows + 1, np.int32), (rows, like.shape[1]))

    @classmethod
    def stacked(cls, blocks: Iterable["SparseRows | csr_array"]) -> Self:
        """One or more blocks, one below the other, with the narrowest type for their columns."""
        data, indices, lengths, width = Column(), Column(), Column(), 0
        for block in blocks:
            width = block.shape[1]
            data.add(block.data)
            indices.add(block.indices.astype(np.uint16 if width <= 1 << 16 else np.int32, copy=False))
            lengths.add(np.diff(block.indptr).astype(np.int32))
        bounds = bounds_of(lengths.finish())
        bounds = bounds.astype(index_type(bounds.item(-1)))
        return cls(data.finish(), indices.finish(), bounds, (len(bounds) - 1, width))

    def tocsr(self, dtype: DTypeLike | None = None) -> csr_array:
        data = self.data if dtype is None else self.data.astype(dtype, copy=False)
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

    def keep(self, columns: Array) -> "SparseRows":
        """Only the entries in the columns where a Boolean array is true."""
        [cells] = columns.take(self.indices).nonzero()
        return SparseRows(self.data[cells], self.indices[cells], cells.searchsorted(self.indptr), self.shape)

    def without(self, rows: Array) -> Self:
        """A copy with zeros in these rows, all in the first column."""
        cells, _ = gather(self.indptr, rows)
        return replace(self, data=patched(self.data, cells, 0), indices=patched(self.indices, cells, 0))
