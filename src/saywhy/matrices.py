"""Operations on sparse and dense matrices: counting, top-k, idf and SVD."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, column_counts, one_blas_thread, turns
from saywhy.sparse_rows import SparseRows
from saywhy.workers import map_in_order

CELLS = 8_000_000  # The most numbers in a table with a row per item, so that large catalogues stay quick.
WORTH_A_THREAD = 200_000  # Entries of a sparse matrix


def affordable(wanted: int, items: int) -> int:
    """How many columns a table with a row per item may have."""
    return max(min(wanted, CELLS // items), min(wanted, 16))


def tally(rows: Array, columns: Array, shape: tuple[int, int], values: Array | float = 1) -> csr_array:
    """The sum of the values in each cell. A row or column of -1, or a value of 0, is left out."""
    values = np.broadcast_to(values, rows.shape)
    kept = (rows >= 0) & (columns >= 0) & (values != 0)
    cells = rows[kept].astype(np.int32), columns[kept].astype(np.int32)
    return csr_array((values[kept].astype(np.float32), cells), shape=shape)


def with_values(matrix: csr_array, values: Array) -> csr_array:
    return csr_array(
        (values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape
    )


def norms(matrix: csr_array, power: int = 2) -> Array:
    """Each row's length, or with power 1, its sum."""
    return (with_values(matrix, matrix.data**power) @ np.ones(matrix.shape[1], np.float32)) ** (1 / power)


def unit_rows(matrix: csr_array, power: int = 2) -> csr_array:
    """Rows of length 1, or with power 1, rows that sum to 1."""
    return with_values(matrix, matrix.data / norms(matrix, power).repeat(np.diff(matrix.indptr)))


def largest(matrix: csr_array, keep: int | Array) -> csr_array:
    """`top` for a sparse matrix: each row's `keep` largest positive entries; ties go to the earlier."""
    data, bounds, sizes = matrix.data, matrix.indptr, np.diff(matrix.indptr)
    keep, least = np.broadcast_to(keep, len(sizes)), np.zeros(len(sizes), data.dtype)
    # A partition of each long row is several times quicker than one sort of all.
    for row in np.flatnonzero(sizes > keep).tolist():
        place = -keep.item(row) - 1
        least[row] = max(np.partition(data[bounds.item(row) : bounds.item(row + 1)], place)[place], 0)
    least = least.repeat(sizes)
    kept = data > least
    tied = np.flatnonzero((data == least) & (least > 0))
    rows = bounds.searchsorted(tied, "right") - 1
    room = keep - np.diff(np.flatnonzero(kept).searchsorted(bounds))
    kept[tied] = turns(rows) < room[rows]
    cells = np.flatnonzero(kept)
    starts = cells.searchsorted(bounds).astype(bounds.dtype)
    return csr_array((data[cells], matrix.indices[cells], starts), shape=matrix.shape)


def top(
    scores: Array, n: int, above: float = -np.inf, rng: np.random.Generator | None = None, ranked: bool = True
) -> tuple[Array, Array]:
    """The rows and columns of each dense row's n highest scores, of those that exceed `above`.

    Ties go to the lower column, or with `rng` fall at random. Each row comes best first, unless `ranked`
    is false, which saves a sort.
    """
    if not (n := min(n, scores.shape[1])):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    # Negated, since NumPy partitions a row of many ties far sooner from that end.
    negated = -scores
    negated.partition(n - 1, axis=1)
    if (
        len(scores) == 1 and ranked and not rng and (least := -negated.item(n - 1)) > above
    ):  # One query, in few calls
        [columns] = (scores[0] >= least).nonzero()
        return np.zeros(n, np.intp), columns[(-scores[0].take(columns)).argsort(kind="stable")[:n]]
    least = np.maximum(-negated[:, n - 1, None], np.nextafter(above, np.inf, dtype=scores.dtype))
    rows, columns = np.divmod(np.flatnonzero(scores >= least), scores.shape[1])
    if not ranked and np.bincount(rows).max(initial=0) <= n:
        return rows, columns
    order = np.lexsort((rng.random(len(rows)) if rng else columns, -scores[rows, columns], rows))
    kept = order[turns(rows) < n]
    return rows[kept], columns[kept]


def highest(values: Array, most: int) -> Array:
    """The places of so many of the highest values, or of all, in no order."""
    if len(values) <= most or not most:
        return np.arange(min(len(values), most))
    if len(values) < 8 * (groups := max(4 * most, 1_024)):
        return values.argpartition(-most)[-most:]
    # None is below the maxima of so many groups, which spares a partition of them all.
    maxima = values[: len(values) // groups * groups].reshape(-1, groups).max(axis=0)
    [places] = (values >= np.partition(maxima, -most)[-most]).nonzero()
    return places.take((-values.take(places)).argpartition(most - 1)[:most])


def idf(matrix: csr_array) -> Array:
    """Each column's inverse document frequency: ln((rows + 1) / the rows that have it)."""
    return np.log((matrix.shape[0] + 1) / column_counts(matrix).clip(1)).astype(np.float32)


def entries(matrix: csr_array | SparseRows, row: int) -> tuple[Array, Array]:
    """One row's columns and values."""
    cells = slice(matrix.indptr.item(row), matrix.indptr.item(row + 1))
    return matrix.indices[cells], matrix.data[cells]


def lengths(matrix: csr_array, rows: Array) -> Array:
    """The number of entries in each of these rows."""
    return matrix.indptr[rows + 1] - matrix.indptr[rows]


@dataclass(frozen=True)
class Quantised(Stored):
    """A table in a byte for each number, with a scale for each row."""

    codes: Array
    scales: Array

    @classmethod
    def of(cls, table: Array) -> Self:
        scales = np.abs(table).max(axis=1, keepdims=True, initial=1e-20) / 127
        return cls(to_bytes(table / scales), scales)

    @cached_property
    def values(self) -> Array:
        return self.codes * self.scales


def to_bytes(numbers: Array) -> Array:
    """The nearest int8 of each. It overwrites `numbers`."""
    return np.rint(numbers, out=numbers).clip(-127, 127, out=numbers).astype(np.int8)


class Svd(NamedTuple):
    points: Array  # rows × dimensions: U·Σ
    strengths: Array  # The singular values
    loadings: Array  # rows × dimensions. The matrix's transpose times this is V, which may be far larger.


def truncated_svd(matrix: csr_array, count: int) -> Svd:
    """At most `count` leading dimensions.

    By randomised subspace iteration (Halko et al. 2011). scikit-learn's is as accurate, but takes a third
    longer on one thread, and its import alone takes longer than that.
    """
    if not matrix.data.any():
        zeros = np.zeros((matrix.shape[0], 1), np.float32)
        return Svd(zeros, np.ones(1, np.float32), zeros)
    width = min(count + 16, *matrix.shape)
    columns = matrix.T.tocsr()  # Column by column, only the table with a row per row is read out of order.

    def gram_times(tall: Array) -> Array:
        halves = np.array_split(tall, 2, axis=1) if matrix.nnz > WORTH_A_THREAD else [tall]
        return np.hstack([*map_in_order(lambda half: columns.T @ (columns @ half), halves)])

    with one_blas_thread():
        product = gram_times(np.random.default_rng(0).standard_normal((matrix.shape[0], width), np.float32))
        for _ in range(2):
            basis = product @ _whitening(product, product, width)[0]  # Far quicker than QR
            product = gram_times(basis)
        rotation, strengths = _whitening(basis, product, count)
        return Svd(product @ rotation, strengths, basis @ rotation)


def _whitening(left: Array, right: Array, count: int) -> tuple[Array, Array]:
    """The leading eigenvectors of leftᵀ·right, each over the root of its eigenvalue; and those roots."""
    energy, rotation = np.linalg.eigh(left.T.astype(np.float64) @ right.astype(np.float64))
    roots = np.sqrt(energy[::-1][:count].clip(1e-4 + 1e-9 * energy[-1]))
    return (rotation[:, ::-1][:, :count] / roots).astype(np.float32), roots.astype(np.float32)
