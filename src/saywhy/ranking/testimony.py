"""What reviewers say of each item, by context and aspect: counts, and the best quotes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.methods.corpus import Records
from saywhy.mining.evidence import Evidence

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
        merit = _merit(records, evidence)
        review = sentences.review[opinions.sentence]
        cell = (records.item[review].astype(np.int64) * aspects + opinions.aspect) * 2 + (opinions.score < 0)
        signed = np.flatnonzero(opinions.score)
        order = signed[np.argsort(cell[signed] << 8 | 255 - merit[signed], kind="stable")]
        contexts = opinions.contexts[order]

        keys, counts, quotes = [], [], []
        for context in range(ANY, len(evidence.contexts)):
            rows = order if context == ANY else order[contexts >> context & 1 > 0]
            pair, side = np.divmod(cell[rows], 2)
            pairs = pair[np.diff(pair, prepend=-1) > 0]
            count = np.bincount(np.searchsorted(pairs, pair) * 2 + side, minlength=2 * len(pairs))
            places = (np.cumsum(count) - count)[:, None] + np.arange(QUOTES)
            best = rows.take(places, mode="clip")
            keys.append(cell_keys(context, *np.divmod(pairs, max(aspects, 1))))
            counts.append(count)
            quotes.append(np.where((np.arange(QUOTES) < count[:, None]) & (merit[best] > 0), best, -1))

        # Numbering from the empty row's -1 keeps -1 for "no quote".
        used, numbers = np.unique(np.concatenate([*quotes, np.full((2, QUOTES), -1)]), return_inverse=True)
        used = used[1:]
        sentence = opinions.sentence[used]
        spans = sentences.start[sentence], sentences.end[sentence], opinions.start[used], opinions.end[used]
        return cls(
            keys=np.concatenate([*keys, [np.iinfo(np.int64).max]]),
            counts=np.concatenate([*counts, [0, 0]]).astype(np.int32).reshape(-1, 2),
            quotes=(numbers - 1).astype(np.int32).reshape(-1, 2, QUOTES),
            passages=np.column_stack([merit[used], review[used], *spans]),
        )

    def cells(self, keys: Array) -> Array:
        """The row of each key."""
        rows = self.keys.searchsorted(keys)
        return np.where(self.keys[rows] == keys, rows, -1)

    def totals(self, n_items: int, aspects: int, context: int = ANY) -> Array:
        """Counts in one context: aspects × items × (PRAISE, COMPLAINT)."""
        return self.counts[self.cells(cell_keys(context, np.arange(n_items), np.arange(aspects)[:, None]))]


def _merit(records: Records, evidence: Evidence) -> Array:
    """How well each opinion would serve as a quote, from 1 to 255; 0 if it must not be one.

    The opinion, its whole sentence and the review's stars should all agree, and newer is better.
    """
    opinions, sentences = evidence.opinions, evidence.sentences
    review, sign = sentences.review[opinions.sentence], np.sign(opinions.score)
    appeal = sentences.appeal[opinions.sentence]
    stars = np.nan_to_num((records.rating - 3) / 2)[review] * sign
    years = np.nan_to_num(np.nan_to_num(records.day).max(initial=0) - records.day) / 365
    merit = (
        (0.25 + 0.75 * appeal.astype(np.float32) / 255)
        * (0.25 + np.minimum(np.abs(opinions.score), 1.5) / 2)
        * (0.6 + 0.4 * sign * sentences.polarity[opinions.sentence])
        * (0.8 + 0.2 * stars)
        * (0.8 + 0.2 / (1 + years.clip(0)))[review]
    )
    return np.where(appeal > 0, (255 * merit).clip(1, 255), 0).astype(np.uint8)
