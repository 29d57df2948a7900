"""What reviewers say of each item, by context and aspect: counts, and the best quotes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.methods.corpus import Records
from saywhy.mining.evidence import Evidence
from saywhy.spool import Column, chunks

ANY = -1  # The context that holds every opinion.
PRAISE, COMPLAINT = 0, 1
QUOTES = 3


def cell_keys(context: Array | int, item: Array, aspect: Array) -> Array:
    return (np.asarray(context, np.int64) + 1) << 40 | item.astype(np.int64) << 8 | aspect


@dataclass(frozen=True)
class Testimony(Stored):
    """A row per cell that has opinions. A last, empty row stands for every other cell."""

    keys: Array  # Sorted
    counts: Array  # cells × (PRAISE, COMPLAINT)
    quotes: Array  # cells × (PRAISE, COMPLAINT) × QUOTES: rows of `passages`, best first, then -1
    passages: Array  # Columns: merit, review, the sentence's start and end, the term's start and end

    @classmethod
    def of(cls, records: Records, evidence: Evidence) -> Self:
        opinions, sentences, aspects = evidence.opinions, evidence.sentences, len(evidence.aspects)
        order, cell, merit = _ranked(records, evidence)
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
            best[(np.arange(QUOTES) >= count[:, None]) | (merit[best] == 0)] = -1
            keys.append(cell_keys(context, *np.divmod(pairs, max(aspects, 1))))
            counts.append(count.astype(np.int32))
            quotes.append(best)
        del order, cell, contexts

        chosen = np.concatenate([*quotes, np.full((2, QUOTES), -1, np.int32)])
        is_used = np.zeros(len(merit) + 1, bool)
        is_used[chosen] = True
        used = np.flatnonzero(is_used[:-1])
        numbers = np.cumsum(is_used, dtype=np.int32) - 1
        numbers[-1] = -1
        passages = Column(np.int32)
        for rows in (used[chunk] for chunk in chunks(len(used), 1 << 20)):
            sentence = opinions.sentence[rows]
            spans = (
                sentences.start[sentence],
                sentences.end[sentence],
                opinions.start[rows],
                opinions.end[rows],
            )
            passages.add(np.column_stack([merit[rows], sentences.review[sentence], *spans]))
        return cls(
            keys=np.concatenate([*keys, [np.iinfo(np.int64).max]]),
            counts=np.concatenate([*counts, np.zeros(2, np.int32)]).reshape(-1, 2),
            quotes=numbers[chosen].reshape(-1, 2, QUOTES),
            passages=passages.finish().reshape(-1, 6),
        )

    def cells(self, keys: Array) -> Array:
        """The row of each key."""
        rows = self.keys.searchsorted(keys)
        return np.where(self.keys[rows] == keys, rows, -1)

    def totals(self, n_items: int, aspects: int, context: int = ANY) -> Array:
        """Counts in one context: aspects × items × (PRAISE, COMPLAINT)."""
        return self.counts[self.cells(cell_keys(context, np.arange(n_items), np.arange(aspects)[:, None]))]


def _ranked(records: Records, evidence: Evidence) -> tuple[Array, Array, Array]:
    """The signed opinions by item, aspect, side and falling merit; the cell of each; and every merit."""
    opinions, sentences = evidence.opinions, evidence.sentences
    stars = np.nan_to_num((records.rating - 3) / 2)
    years = np.nan_to_num(np.nan_to_num(records.day).max(initial=0) - records.day).clip(0) / 365
    merit, keys = np.empty(len(opinions.score), np.uint8), np.empty(len(opinions.score), np.int64)
    for rows in chunks(len(merit)):
        sentence, score = opinions.sentence[rows], opinions.score[rows]
        review, sign, appeal = sentences.review[sentence], np.sign(score), sentences.appeal[sentence]
        # In a good quote the opinion, its whole sentence and the stars all agree, and newer is better.
        worth = (
            (0.25 + 0.75 * appeal.astype(np.float32) / 255)
            * (0.25 + np.minimum(np.abs(score), 1.5) / 2)
            * (0.6 + 0.4 * sign * sentences.polarity[sentence])
            * (0.8 + 0.2 * sign * stars[review])
            * (0.8 + 0.2 / (1 + years[review]))
        )
        merit[rows] = np.where(appeal > 0, (255 * worth).clip(1, 255), 0)
        cell = (records.item[review].astype(np.int64) * len(evidence.aspects) + opinions.aspect[rows]) * 2
        keys[rows] = np.where(score == 0, -1, (cell + (score < 0)) << 8 | 255 - merit[rows])
    order = keys.argsort(kind="stable")[np.count_nonzero(keys < 0) :].astype(np.int32)
    keys >>= 8
    return order, keys.astype(np.int32 if keys.max(initial=0) < 2**31 - 1 else np.int64)[order], merit
