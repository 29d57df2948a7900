"""Turn sentences × words into postings by word, with a counting sort."""

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of, runs
from saywhy.spool import Column, release
from saywhy.text.kernels import kernel

PASS_POSTINGS = 1 << 27  # About this many are sorted in memory at a time.
_TYPES = np.int32, np.uint8, np.uint8


def invert(cells: csr_array, by_review: Array, order: Array) -> tuple[Array, Array, Array, Array]:
    """Each word's bounds, and the postings' sentences, stances and positions.

    `by_review` bounds each review's sentences, which are numbered anew, with the reviews taken in `order`.
    """
    words = cells.shape[1]

    def run(reviews: Array, first: int, cursor: Array, size: int) -> list[Array]:
        postings = [np.empty(size, dtype) for dtype in _TYPES]
        source = cells.indptr, cells.indices, cells.data, by_review, reviews
        _scatter(*source, first, np.full(len(cursor), -1, np.int32), cursor, *postings)
        release()
        return postings

    counts = np.zeros(words, np.int64)
    run(np.arange(len(order)), 0, counts, 0)  # Any order will do for counting, and this reads memory in turn.
    columns = [Column(dtype) for dtype in _TYPES]
    for block in runs(counts, PASS_POSTINGS):
        bounds = bounds_of(counts[block])
        for column, values in zip(columns, run(order, block[0], bounds[:-1], bounds[-1]), strict=True):
            column.add(values)
    sentence, stance, position = (column.finish() for column in columns)
    return bounds_of(counts), sentence, stance, position


@kernel
def _scatter(
    indptr: Array, indices: Array, data: Array, by_review: Array, reviews: Array,
    first: int, latest: Array, cursor: Array, sentence: Array, stance: Array, position: Array,
) -> None:  # fmt: skip
    """Write the postings of the words from `first` on that have a cursor; with no room, only count them."""
    number = 0
    for review in reviews:
        for s in range(by_review[review], by_review[review + 1]):
            for cell in range(indptr[s], indptr[s + 1]):
                word = indices[cell] - first
                if not 0 <= word < len(cursor) or latest[word] == number:
                    continue
                if len(sentence):
                    at = cursor[word]
                    sentence[at], stance[at], position[at] = number, data[cell] >> 8, data[cell] & 255
                latest[word] = number
                cursor[word] += 1
            number += 1
