"""Turn sentences × terms into postings by stem, in one counting sort."""

import numpy as np
import polars as pl
from numba import njit
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of
from saywhy.mining.evidence import Vocabulary
from saywhy.ranking.words.index import NEGATED, SENTENCE_BITS


def invert(
    cells: csr_array, vocabulary: Vocabulary, rows: Array, first_sentence: Array, polarity: Array
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The bounds, sentence, stance, offset, head and uses of a WordIndex. `rows` are the slots' sentences."""
    head = pl.Series(vocabulary.stems.tolist(), dtype=pl.String).rank("min").to_numpy().astype(np.int32) - 1
    uses = np.zeros(len(head), np.int64)
    source = cells.indptr, cells.indices, cells.data, head, rows, first_sentence, polarity

    def run(cursor: Array, size: int) -> tuple[Array, Array, Array]:
        postings = np.empty(size, np.uint32), np.empty(size, np.uint8), np.empty(size, np.uint8)
        _scatter(*source, np.full(len(head), -1), uses, cursor, *postings)
        return postings

    counts = np.zeros(len(head), np.int64)
    run(counts, 0)
    bounds = bounds_of(counts)
    return bounds, *run(bounds[:-1].copy(), int(bounds[-1])), head, uses


@njit(cache=True, nogil=True)
def _scatter(
    indptr: Array, indices: Array, places: Array, head: Array, rows: Array, first_sentence: Array,
    polarity: Array, latest: Array, uses: Array, cursor: Array, sentence: Array, stance: Array, offset: Array,
) -> None:  # fmt: skip
    """With no room for postings, it only counts them. A stem has one posting in a sentence: its first."""
    for slot in range(len(first_sentence) - 1):
        first = first_sentence[slot]
        for s in range(first, min(first_sentence[slot + 1], first + (1 << SENTENCE_BITS))):
            for cell in range(indptr[rows[s]], indptr[rows[s] + 1]):
                stem = head[indices[cell]]
                if latest[stem] == s:
                    continue
                if len(sentence):
                    sentence[cursor[stem]] = slot << SENTENCE_BITS | s - first
                    stance[cursor[stem]] = polarity[s] + NEGATED * (places[cell] >> 8)  # Both flags
                    offset[cursor[stem]] = places[cell] & 255
                else:
                    uses[indices[cell]] += 1
                latest[stem] = s
                cursor[stem] += 1
