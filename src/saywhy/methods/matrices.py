"""Small operations on the rows of sparse matrices."""

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of, owners


def tally(rows: Array, columns: Array, shape: tuple[int, int], values: Array | float = 1) -> csr_array:
    """The sum of the values in each cell. A row or column of -1, or a value of 0, is left out."""
    values = np.broadcast_to(values, rows.shape)
    kept = (rows >= 0) & (columns >= 0) & (values != 0)
    cells = rows[kept].astype(np.int32), columns[kept].astype(np.int32)
    return csr_array((values[kept].astype(np.float32), cells), shape=shape)


def with_values(matrix: csr_array, values: Array) -> csr_array:
    return csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: csr_array, power: int = 2) -> csr_array:
    """Rows of length 1, or with power 1, rows that sum to 1."""
    row = owners(matrix.indptr)
    norms = np.bincount(row, matrix.data**power, matrix.shape[0]) ** (1 / power)
    return with_values(matrix, matrix.data / norms[row])


def largest(matrix: csr_array, keep: int | Array) -> csr_array:
    """The largest entries of each row, largest first; ties go to the lower column."""
    row, sizes = owners(matrix.indptr), np.minimum(np.diff(matrix.indptr), keep)
    order = np.lexsort((matrix.indices, -matrix.data, row))
    kept = order[np.arange(len(row)) - matrix.indptr[row] < sizes[row]]
    bounds = bounds_of(sizes).astype(matrix.indices.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], bounds), shape=matrix.shape)


def nearest(similarity: Array, keep: int) -> tuple[Array, Array]:
    """The rows and columns of each dense row's highest positive values, at most `keep` of them."""
    # Negated, since NumPy partitions a row of many ties far sooner from that end.
    keep = min(keep, similarity.shape[1])
    columns = np.argpartition(-similarity, keep - 1, axis=1)[:, :keep]
    rows, places = np.nonzero(np.take_along_axis(similarity, columns, axis=1) > 0)
    return rows, columns[rows, places]


def entries(matrix: csr_array, row: int) -> tuple[Array, Array]:
    """One row's columns and values."""
    cells = slice(matrix.indptr.item(row), matrix.indptr.item(row + 1))
    return matrix.indices[cells], matrix.data[cells]


def lengths(matrix: csr_array, rows: Array) -> Array:
    """The number of entries in each of these rows."""
    return matrix.indptr[rows + 1] - matrix.indptr[rows]
