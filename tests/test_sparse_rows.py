import numpy as np
import pytest
from scipy.sparse import csr_array

from saywhy.sparse_rows import SparseRows

DENSE = np.random.default_rng(0).integers(3, size=(5, 7)).astype(np.uint8)
ROWS = SparseRows.stacked([csr_array(DENSE[:2]), SparseRows.of(csr_array(DENSE[2:]))])


def dense(rows):
    matrix = rows.tocsr()
    matrix.check_format()
    return matrix.toarray().tolist()


@pytest.mark.parametrize("rows", [[], [2], [3, 0, 3], slice(1, 3), slice(3, 99)])
def test_taken_rows_are_numpys(rows):
    rows = rows if isinstance(rows, slice) else np.array(rows, int)
    assert dense(ROWS.take(rows)) == DENSE[rows].tolist()


def test_rows_are_joined_and_columns_kept():
    assert dense(ROWS.take(slice(3, 5)).extend(ROWS)) == [*DENSE[3:].tolist(), *DENSE.tolist()]
    odd = np.arange(7) % 2 == 1
    assert dense(ROWS.keep(odd[ROWS.indices])) == (DENSE * odd).tolist()
    assert dense(ROWS.keep_rows(odd[:5])) == (DENSE * odd[:5, None]).tolist()


@pytest.mark.parametrize(("width", "size"), [(2**16, 2), (2**16 + 1, 4)])
def test_the_last_column_fits_the_narrow_type(width, size):
    rows = SparseRows.stacked([csr_array(([1], ([0], [width - 1])), (1, width))])
    assert (rows.indices.tolist(), rows.indices.itemsize) == ([width - 1], size)
