"""Turn one block of sentences × words into postings by word, with a counting sort."""

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of
from saywhy.index.postings import POSITION_MASK, POSITION_SHIFT, SENTENCE_SHIFT
from saywhy.text.kernels import kernel


def invert(cells: csr_array, rows: Array) -> tuple[Array, Array, Array]:
    """The words of these rows, how many of the rows have each, and their postings, end to end."""
    words, source = cells.shape[1], (cells.indptr, cells.indices, cells.data, rows)
    counts = np.zeros(words, np.int64)
    _scatter(*source, np.full(words, -1, np.int32), counts, np.empty(0, np.uint32))
    bounds = bounds_of(counts)
    postings = np.empty(bounds[-1], np.uint32)
    _scatter(*source, np.full(words, -1, np.int32), bounds, postings)
    used = np.flatnonzero(counts).astype(np.int32)
    return used, counts[used].astype(np.int32), postings


@kernel
def _scatter(
    indptr: Array, indices: Array, data: Array, rows: Array, latest: Array, cursor: Array, postings: Array
) -> None:
    """Write each word's postings from its cursor on; with no room, only count them."""
    for number, row in enumerate(rows):
        for cell in range(indptr[row], indptr[row + 1]):
            word = indices[cell]
            if latest[word] == number:
                continue
            if len(postings):
                position = (data[cell] & POSITION_MASK) << POSITION_SHIFT
                postings[cursor[word]] = number << SENTENCE_SHIFT | position | data[cell] >> 8
            latest[word] = number
            cursor[word] += 1
