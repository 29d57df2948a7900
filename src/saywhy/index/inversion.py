"""Turn sentences × terms into postings by stem, in one counting sort."""

import numpy as np
import polars as pl
from numba import njit

from saywhy.arrays import Array, bounds_of
from saywhy.index.words import NEGATED, SENTENCE_BITS
from saywhy.mining.evidence import Evidence
from saywhy.spool import spooled


def invert(
    evidence: Evidence, first: Array, count: Array, first_cell: Array, polarity: Array
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The bounds, sentence, stance, offset, head and uses of a WordIndex.

    `first` and `count` give each slot's sentences, and the other two have a row per sentence.
    """
    cells, vocabulary = evidence.sentence_terms, evidence.vocabulary
    head = pl.Series(vocabulary.stems.tolist(), dtype=pl.String).rank("min").to_numpy().astype(np.int32) - 1
    uses = np.zeros(len(head), np.int64)

    def run(slots: Array | slice, cursor: Array, size: int) -> tuple[Array, Array, Array]:
        source = first_cell, cells.indices, cells.data, head, first[slots], count[slots], polarity
        postings = np.empty(size, np.uint32), np.empty(size, np.uint8), np.empty(size, np.uint8)
        _scatter(*source, np.full(len(head), -1), uses, cursor, *postings)
        return postings

    counts = np.zeros(len(head), np.int64)
    run(first.argsort(), counts, 0)  # Any order will do for counting, and this one reads memory in turn.
    bounds = bounds_of(counts)
    sentence, stance, offset = map(spooled, run(slice(None), bounds[:-1].copy(), int(bounds[-1])))
    return bounds, sentence, stance, offset, head, uses


@njit(cache=True, nogil=True)
def _scatter(
    first_cell: Array, indices: Array, places: Array, head: Array, firsts: Array, counts: Array,
    polarity: Array, latest: Array, uses: Array, cursor: Array, sentence: Array, stance: Array, offset: Array,
) -> None:  # fmt: skip
    """With no room for postings, it only counts them. A stem has one posting in a sentence: its first."""
    for slot in range(len(firsts)):
        first = firsts[slot]
        for s in range(first, first + min(counts[slot], 1 << SENTENCE_BITS)):
            for cell in range(first_cell[s], first_cell[s + 1]):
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
