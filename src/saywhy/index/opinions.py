"""What reviewers say of each item, by topic and context: how many, and in which sentences."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, Stored, gather, owners, stable_order, unpack_bits
from saywhy.index.corpus import Corpus
from saywhy.index.passages import Passage
from saywhy.mapping import patched
from saywhy.mining.evidence import CLEAR
from saywhy.spool import Column, chunks

ANY = -1  # The context that holds every opinion
PRAISE, COMPLAINT, RECENT_COMPLAINT = range(3)
RECENT = 1 / 3  # The share of an item's reviews that are recent
COUNTED = 0.45  # The least confidence of an opinion whose reviewer is counted for a topic
_TOPIC_BITS, _ITEM_BITS = 16, 32


def cell_keys(context: Array | int, item: Array | int, topic: Array | int) -> Array:
    """Topic -1 holds the opinions that have only an aspect."""
    return ((np.asarray(context, np.int64) + 1 << _ITEM_BITS) + item << _TOPIC_BITS) + topic + 1


@dataclass(frozen=True)
class Postings(Stored):
    """A row per clear opinion, by item, topic and side, the best quote first."""

    review: Array
    start: Array  # The sentence's first byte in the review
    offsets: Array  # uint8, from there: the sentence's end, and the start and end of the target and the cue
    quality: Array  # uint8: its quote score
    aspect: Array
    contexts: Array
    counted: Array  # uint8: 0 if it is too unsure to count, 1 if it counts, and 2 if its review is recent too

    def passage(self, row: int) -> Passage:
        """With the target and its cue marked in the order of the text, as one if they touch."""
        start = self.start.item(row)
        end, *spans = (start + offset for offset in self.offsets[row].tolist())
        first, second = sorted([(spans[0], spans[1]), (spans[2], spans[3])])
        marks = (first, second) if first[1] + 1 < second[0] else ((first[0], max(first[1], second[1])),)
        return Passage(self.review.item(row), start, end, marks)


@dataclass(frozen=True)
class OpinionIndex(Stored):
    """A row per cell (context, item, topic) that has opinions. Those of context ANY come first."""

    keys: Array  # Sorted
    counts: Array  # cells × (PRAISE, COMPLAINT, RECENT_COMPLAINT), in reviewers
    bounds: Array  # The postings of side s of cell c, in context ANY, start at bounds[2c + s].
    postings: Postings

    @classmethod
    def of(cls, corpus: Corpus, quality: Array) -> Self:
        """`quality` says how well each opinion would serve as a quote."""
        evidence, found = corpus.evidence, corpus.evidence.opinions
        rows, side_key = _by_cell_and_side(corpus)
        review, contexts = evidence.sentences.review[found.sentence[rows]], found.contexts[rows]
        recent, width = _recent(corpus), len(evidence.topics) + 1
        keys, counts, sure = [], [], found.confidence[rows] >= COUNTED
        for context in range(ANY, len(evidence.contexts)):
            within = slice(None) if context == ANY else np.flatnonzero(contexts & np.uint32(1 << context))
            cells, count = _count_reviewers(side_key[within], review[within], sure[within], recent)
            keys.append(cell_keys(context, cells // width, cells % width - 1))
            counts.append(count)
            if context == ANY:
                bounds = side_key.searchsorted(np.append(2 * cells[:, None] + [0, 1], np.iinfo(np.int64).max))
        del review, contexts
        rows = rows[stable_order(side_key << 8 | 255 - quality[rows])]
        postings = _postings(corpus, quality, recent, rows)
        return cls(np.concatenate(keys), np.concatenate(counts), bounds.astype(np.int32), postings)

    def cells_of(self, items: Array, context: int = ANY) -> tuple[Array, Array, Array]:
        """These items' cells: each one's row, its item's place in `items`, and its topic."""
        edges = self.keys.searchsorted(cell_keys(context, items[:, None] + np.arange(2), -1)).ravel()
        rows, bounds = gather(edges, np.arange(0, len(edges), 2))
        return rows, owners(bounds), (self.keys[rows] & (1 << _TOPIC_BITS) - 1) - 1

    def cells_in(self, context: int) -> tuple[Array, Array, Array]:
        """The item, topic and counts of every cell of a context."""
        rows = slice(*self.keys.searchsorted(cell_keys(np.array([context, context + 1]), 0, -1)))
        item, topic = np.divmod(self.keys[rows] - cell_keys(context, 0, -1), 1 << _TOPIC_BITS)
        return item, topic - 1, self.counts[rows]

    def postings_of(self, item: int, topic: int, side: int) -> range:
        key = (item << _TOPIC_BITS) + topic + 1
        cell = int(self.keys.searchsorted(key))
        if cell == len(self.keys) or self.keys.item(cell) != key:
            return range(0)
        return range(self.bounds.item(2 * cell + side), self.bounds.item(2 * cell + side + 1))

    def all_postings_of(self, item: int) -> tuple[Array, Array]:
        """The rows of an item's postings, and the side of each."""
        first, last = self.keys.searchsorted(cell_keys(ANY, np.array([item, item + 1]), -1))
        bounds = self.bounds[2 * first : 2 * last + 1]
        return np.arange(bounds[0], bounds[-1]), owners(bounds) % 2

    def counts_of(self, reviews: Array, items: Array) -> tuple[Array, Array]:
        """The cells in which these reviews, of these items, are counted, and what they add to each."""
        postings, items = self.postings, np.unique(items)
        edges = self.keys.searchsorted(cell_keys(ANY, items[:, None] + np.arange(2), -1)).ravel()
        rows, _ = gather(self.bounds[2 * edges], np.arange(0, len(edges), 2))
        rows = rows[np.isin(postings.review[rows], reviews)]
        rows = rows[postings.counted[rows] > 0]
        cell, side = np.divmod(self.bounds.searchsorted(rows.astype(self.bounds.dtype), "right") - 1, 2)
        # Column 0 stands for the context ANY.
        own, context = np.insert(unpack_bits(postings.contexts[rows], 32), 0, True, axis=1).nonzero()
        cell = self.keys.searchsorted(self.keys[cell[own]] + cell_keys(context - 1, 0, -1))
        votes = np.column_stack([cell, side[own], postings.review[rows[own]], postings.counted[rows[own]]])
        cell, side, _, counted = np.unique(votes, axis=0).T
        cells, places = np.unique(cell, return_inverse=True)
        amounts = np.zeros((len(cells), 3), self.counts.dtype)
        np.add.at(amounts, places, np.column_stack([side == 0, side == 1, (side == 1) & (counted == 2)]))
        return cells, amounts

    def without(self, cells: Array, amounts: Array) -> Self:
        """A copy less what `counts_of` gave."""
        counts = self.counts[cells]
        return replace(self, counts=patched(self.counts, cells, counts - np.minimum(counts, amounts)))


def _by_cell_and_side(corpus: Corpus) -> tuple[Array, Array]:
    """The clear opinions by item, topic and side, and then in the reviews' order; and a key for the three."""
    evidence, found = corpus.evidence, corpus.evidence.opinions
    rows = np.flatnonzero((np.abs(found.score) >= CLEAR) & ((found.topic >= 0) | (found.aspect >= 0)))
    keys = corpus.records.item[evidence.sentences.review[found.sentence[rows]]].astype(np.int64)
    keys = (keys * (len(evidence.topics) + 1) + found.topic[rows] + 1) * 2 + (found.score[rows] < 0)
    order = stable_order(keys)
    return rows.astype(np.int32)[order], keys[order]


def _count_reviewers(side_key: Array, review: Array, sure: Array, recent: Array) -> tuple[Array, Array]:
    """The cells among sorted keys, and their counts. A review counts once on a side where it is sure."""
    first = np.flatnonzero((np.diff(side_key, prepend=-1) != 0) | (np.diff(review, prepend=-1) != 0))
    cell, complaint = side_key[first] >> 1, side_key[first] & 1 == 1
    starts = np.flatnonzero(np.diff(cell, prepend=-1))
    counted = np.logical_or.reduceat(sure, first)
    columns = counted & ~complaint, counted & complaint, counted & complaint & recent[review[first]]
    return cell[starts], np.column_stack([np.add.reduceat(said, starts, dtype=np.int32) for said in columns])


def _recent(corpus: Corpus) -> Array:
    """Whether each review is among its item's latest. One with no date is."""
    day = pl.col("day").fill_nan(None)
    table = pl.DataFrame({"item": corpus.records.item, "day": corpus.records.day})
    return table.select((day >= day.quantile(1 - RECENT).over("item")).fill_null(True)).to_series().to_numpy()


def _postings(corpus: Corpus, quality: Array, recent: Array, order: Array) -> Postings:
    found, sentences = corpus.evidence.opinions, corpus.evidence.sentences
    columns = {field.name: Column() for field in fields(Postings)}
    for chunk in chunks(max(len(order), 1)):
        rows = order[chunk]
        sentence = found.sentence[rows]
        start = sentences.start[sentence]
        ends = sentences.end[sentence], found.start[rows], found.end[rows]
        # A longer sentence is never quoted, so its offsets may wrap.
        offsets = [
            *((end - start).astype(np.uint8) for end in ends),
            found.cue_start[rows],
            found.cue_end[rows],
        ]
        values = sentences.review[sentence], start, np.column_stack(offsets), quality[rows]
        counted = (found.confidence[rows] >= COUNTED) * (recent[values[0]] + np.uint8(1))
        for column, value in zip(
            columns.values(), (*values, found.aspect[rows], found.contexts[rows], counted), strict=True
        ):
            column.add(value)
    postings = Postings(*(column.finish() for column in columns.values()))
    return replace(postings, offsets=postings.offsets.reshape(-1, 5))
