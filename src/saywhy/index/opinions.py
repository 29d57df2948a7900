"""What reviewers say of each item, by context and aspect: counts, and the best quotes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, stable_order
from saywhy.index.corpus import Corpus
from saywhy.index.passages import Passage
from saywhy.spool import Column, chunks

ANY = -1  # The context that holds every opinion.
PRAISE, COMPLAINT = 0, 1
QUOTES = 3
FAINT = 0.2  # A smaller score is a mere mention, and counts for neither side.


def cell_keys(context: Array | int, item: Array, aspect: Array) -> Array:
    return (np.asarray(context, np.int64) + 1) << 40 | item.astype(np.int64) << 8 | aspect


@dataclass(frozen=True)
class OpinionIndex(Stored):
    """A row per cell that has opinions. A last, empty row stands for every other cell."""

    keys: Array  # Sorted
    counts: Array  # cells × (PRAISE, COMPLAINT)
    quotes: Array  # cells × (PRAISE, COMPLAINT) × QUOTES: rows of `passages`, best first, then -1
    passages: (
        Array  # Columns: quote score, review, and the start and end of the sentence, the term and the cue
    )

    @classmethod
    def of(cls, corpus: Corpus, quote_score: Array) -> Self:
        """`quote_score` says how well each opinion would serve as a quote."""
        evidence = corpus.evidence
        opinions, sentences, aspects = evidence.opinions, evidence.sentences, len(evidence.aspects)
        order, cell = _ranked(corpus, quote_score)
        contexts = opinions.contexts[order]
        keys, counts, quotes = [], [], []
        for context in range(ANY, len(evidence.contexts)):
            within = slice(None) if context == ANY else np.flatnonzero(contexts >> context & 1)
            cells, rows = cell[within], order[within]
            pairs = cells[np.append(cells[:-1] >> 1 != cells[1:] >> 1, True)[: len(cells)]] >> 1
            sides = (pairs[:, None] * 2 + np.arange(2, dtype=pairs.dtype)).ravel()
            first = cells.searchsorted(sides)
            count = np.diff(first, append=len(cells))
            best = np.column_stack([rows.take(first + place, mode="clip") for place in range(QUOTES)])
            best[(np.arange(QUOTES) >= count[:, None]) | (quote_score[best] == 0)] = -1
            keys.append(cell_keys(context, *np.divmod(pairs, max(aspects, 1))))
            counts.append(count.astype(np.int32))
            quotes.append(best)
        del order, cell, contexts

        chosen = np.concatenate([*quotes, np.full((2, QUOTES), -1, np.int32)])
        is_used = np.zeros(len(quote_score) + 1, bool)
        is_used[chosen] = True
        used = np.flatnonzero(is_used[:-1])
        numbers = np.cumsum(is_used, dtype=np.int32) - 1
        numbers[-1] = -1
        passages = Column(np.int32)
        for rows in (used[chunk] for chunk in chunks(len(used))):
            sentence = opinions.sentence[rows]
            start, term = sentences.start[sentence], (opinions.start[rows], opinions.end[rows])
            cue = start + opinions.cue_start[rows], start + opinions.cue_end[rows]
            spans = start, sentences.end[sentence], *term, *cue
            passages.add(np.column_stack([quote_score[rows], sentences.review[sentence], *spans]))
        return cls(
            keys=np.concatenate([*keys, [np.iinfo(np.int64).max]]),
            counts=np.concatenate([*counts, np.zeros(2, np.int32)]).reshape(-1, 2),
            quotes=numbers[chosen].reshape(-1, 2, QUOTES),
            passages=passages.finish().reshape(-1, 8),
        )

    def cells(self, keys: Array) -> Array:
        """The row of each key."""
        rows = self.keys.searchsorted(keys)
        return np.where(self.keys[rows] == keys, rows, -1)

    def passage(self, row: int) -> Passage:
        """With the term and its cue marked in the order of the text, as one if they touch."""
        _, review, start, end, *spans = self.passages[row].tolist()
        term, cue = (spans[0], spans[1]), (spans[2], spans[3])
        first, second = sorted([term, cue if cue[0] < cue[1] else term])
        marks = (first, second) if first[1] + 1 < second[0] else ((first[0], max(first[1], second[1])),)
        return Passage(review, start, end, marks)

    def totals(self, n_items: int, aspects: int) -> Array:
        """Counts in all contexts: aspects × items × (PRAISE, COMPLAINT)."""
        return self.counts[self.cells(cell_keys(ANY, np.arange(n_items), np.arange(aspects)[:, None]))]

    def by_aspect(self, aspects: int, context: int) -> Array:
        """How many opinions each aspect has in one context."""
        zero = np.array(0)
        rows = slice(*self.keys.searchsorted(cell_keys(np.array([context, context + 1]), zero, zero)))
        return np.bincount(self.keys[rows] & 255, np.add(*self.counts[rows].T), aspects)


def _ranked(corpus: Corpus, quote_score: Array) -> tuple[Array, Array]:
    """The clear opinions by item, aspect, side and falling quote score; and a number for the first three."""
    evidence, opinions, keys = corpus.evidence, corpus.evidence.opinions, np.empty(len(quote_score), np.int64)
    for rows in chunks(len(quote_score)):
        item = corpus.records.item[evidence.sentences.review[opinions.sentence[rows]]].astype(np.int64)
        cell = (item * len(evidence.aspects) + opinions.aspect[rows]) * 2 + (opinions.score[rows] < 0)
        keys[rows] = np.where(
            np.abs(opinions.score[rows]) < FAINT, 0, cell + 1 << 8 | 255 - quote_score[rows]
        )
    order = stable_order(keys)[len(keys) - np.count_nonzero(keys) :]
    keys >>= 8
    keys -= 1
    return order, keys.astype(np.int32 if keys.max(initial=0) < 2**31 - 1 else np.int64)[order]
