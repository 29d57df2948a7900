"""Turn sentences × words into postings by word."""

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.index.postings import POSITION_MASK, POSITION_SHIFT, SENTENCE_SHIFT
from saywhy.text.kernels import kernel


def keyed_postings(cells: csr_array, words: Array, rows: Array, numbers: Array) -> tuple[Array, Array]:
    """These rows' postings, and their bounds. The rows get `numbers`, and the columns `words`.

    A posting's word is in its high 32 bits.
    """
    size = cells.indptr[rows.max(initial=-1) + 1] - cells.indptr[rows.min(initial=cells.shape[0])]
    keyed, bounds = np.empty(max(size, 0), np.int64), np.zeros(len(rows) + 1, np.int64)
    _write(cells.indptr, cells.indices, cells.data, words, rows, numbers, keyed, bounds)
    return keyed[: bounds[-1]], bounds


def invert(keyed: Array) -> tuple[Array, Array, Array]:
    """The words of one block, how many sentences have each, and their postings, end to end. Sorts `keyed`."""
    keyed.sort()
    starts = np.append(0, np.flatnonzero(keyed[1:] ^ keyed[:-1] >= 1 << 32) + 1)[: len(keyed)]
    words, lengths = keyed.take(starts) >> 32, np.diff(starts, append=len(keyed))
    return words.astype(np.int32), lengths.astype(np.int32), keyed.astype(np.uint32)


@kernel
def _write(
    indptr: Array, indices: Array, data: Array, words: Array, rows: Array, numbers: Array,
    keyed: Array, bounds: Array,
) -> None:  # fmt: skip
    count, latest = 0, np.full(1024, -1, np.int64)  # The last sentence with a word that has these low bits
    for place, row in enumerate(rows):
        for cell in range(indptr[row], indptr[row + 1]):
            word, is_repeat = np.int64(words[indices[cell]]), False
            if latest[word & 1023] == place:
                for earlier in range(indptr[row], cell):
                    is_repeat |= words[indices[earlier]] == word
            latest[word & 1023] = place
            position = (data[cell] & POSITION_MASK) << POSITION_SHIFT
            keyed[count] = word << 32 | numbers[place] << SENTENCE_SHIFT | position | data[cell] >> 8
            count += not is_repeat
        bounds[place + 1] = count
