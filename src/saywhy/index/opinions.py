"""What reviewers say of each item, by topic and context: how many, and in which sentences."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from saywhy.arrays import (
    Array,
    Stored,
    bounds_of,
    gather,
    index_type,
    owners,
    runs,
    stable_order,
    unpack_bits,
)
from saywhy.index.corpus import Corpus
from saywhy.index.passages import Passage
from saywhy.mapping import patched
from saywhy.mining.evidence import CLEAR, Evidence
from saywhy.spool import Column, chunks
from saywhy.workers import shuffle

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
        evidence, item = corpus.evidence, corpus.records.item
        # Each block of reviews sorts its opinions into runs of items, and then each run is indexed alone.
        sizes = np.bincount(item, minlength=max(corpus.n_items, 1))
        firsts = np.array([run[0] for run in runs(sizes, evidence.block_reviews)])
        edges = np.append(cell_keys(ANY, firsts, -1) * 2, np.iinfo(np.int64).max)
        rows_of = partial(_rows, evidence, item, quality, _recent(corpus), _row_type(evidence))

        def split(block: tuple[slice, slice]) -> list[tuple[Array, Array]]:
            return [(rows := rows_of(block), rows["key"].searchsorted(edges))]

        keys, counts = ([Column() for _ in range(ANY, len(evidence.contexts))] for _ in range(2))
        columns, lengths = [Column() for _ in fields(Postings)], Column()
        for parts in shuffle(split, evidence.blocks(), partial(_indexed, len(evidence.contexts))):
            for column, values in zip([*keys, *counts, *columns, lengths], parts, strict=True):
                column.add(values)
        postings = Postings(*(column.finish() for column in columns))
        return cls(
            _joined(keys),
            _joined(counts).reshape(-1, 3),
            bounds_of(lengths.finish()).astype(index_type(len(postings.review))),
            replace(postings, offsets=postings.offsets.reshape(-1, 5)),
        )

    def cells_of(self, items: Array, context: Array | int = ANY) -> tuple[Array, Array, Array]:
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


def _row_type(evidence: Evidence) -> np.dtype:
    """A posting with its key, which is twice that of its cell, plus its side."""
    start = np.min_scalar_type(evidence.sentences.start.max(initial=0))
    contexts = np.min_scalar_type((1 << len(evidence.contexts)) - 1)
    kinds = np.int32, start, (np.uint8, 5), np.uint8, np.int8, contexts, np.uint8
    return np.dtype([("key", np.int64), *zip((field.name for field in fields(Postings)), kinds, strict=True)])


def _rows(
    evidence: Evidence, item: Array, quality: Array, recent: Array, kind: np.dtype, block: tuple[slice, slice]
) -> Array:
    """A block's clear opinions by key, and then in the reviews' order."""
    found, sentences, own = evidence.opinions, evidence.sentences, block[1]
    clear = (np.abs(found.score[own]) >= CLEAR) & ((found.topic[own] >= 0) | (found.aspect[own] >= 0))
    taken = own.start + np.flatnonzero(clear)
    sentence, rows = found.sentence[taken], np.empty(len(taken), kind)
    review, start = sentences.review.take(sentence), sentences.start.take(sentence)
    rows["key"] = key = cell_keys(ANY, item.take(review), found.topic[taken]) * 2 + (found.score[taken] < 0)
    rows["review"], rows["start"], rows["quality"] = review, start.clip(0), quality[taken]
    ends = sentences.end.take(sentence), found.start[taken], found.end[taken]
    # A longer sentence is never quoted, so its offsets may wrap.
    for place, offset in enumerate(
        [*(end - start for end in ends), found.cue_start[taken], found.cue_end[taken]]
    ):
        rows["offsets"][:, place] = offset
    rows["aspect"], rows["contexts"] = found.aspect[taken], found.contexts[taken]
    rows["counted"] = (found.confidence[taken] >= COUNTED) * (recent.take(review) + np.uint8(1))
    return rows.take(stable_order(key))


def _indexed(contexts: int, rows: Array) -> list[Array]:
    """For a run of items: each context's keys, then its counts, the postings, and their number by side."""
    order = stable_order(rows["key"])
    key, review, counted, sets, quality = (
        rows[name].take(order) for name in ("key", "review", "counted", "contexts", "quality")
    )
    keys, counts = [], []
    for context in range(ANY, contexts):
        within = slice(None) if context == ANY else np.flatnonzero(sets >> context & 1 == 1)
        cells, count = _count_reviewers(key[within], review[within], counted[within])
        keys.append(cells + cell_keys(context, 0, -1))
        counts.append(count)
    lengths = np.diff(key.searchsorted((2 * keys[0][:, None] + [0, 1]).ravel()), append=len(key))
    rows = rows.take(order[stable_order(owners(bounds_of(lengths)).astype(np.int64) << 8 | 255 - quality)])
    return [*keys, *counts, *(np.ascontiguousarray(rows[field.name]) for field in fields(Postings)), lengths]


def _count_reviewers(key: Array, review: Array, counted: Array) -> tuple[Array, Array]:
    """The cells among sorted keys, and their counts. A review counts once on a side where it is sure."""
    sure = np.flatnonzero(counted)
    own, cell = key[sure], key >> 1
    first = sure[(np.diff(own, prepend=-1) != 0) | (np.diff(review[sure], prepend=-1) != 0)]
    opens = np.diff(cell, prepend=-1) != 0
    place, side = np.cumsum(opens)[first] - 1, key[first] & 1
    votes = np.append(
        3 * place + side, 3 * place[(side == COMPLAINT) & (counted[first] == 2)] + RECENT_COMPLAINT
    )
    return cell[opens], np.bincount(votes, minlength=3 * np.count_nonzero(opens)).astype(np.int32)


def _joined(columns: list[Column]) -> Array:
    for values in map(Column.finish, columns[1:]):
        for chunk in chunks(len(values)):
            columns[0].add(values[chunk])
    return columns[0].finish()


def _recent(corpus: Corpus) -> Array:
    """Whether each review is among its item's latest. One with no date is."""
    day = pl.col("day").fill_nan(None)
    table = pl.DataFrame({"item": corpus.records.item, "day": corpus.records.day})
    return table.select((day >= day.quantile(1 - RECENT).over("item")).fill_null(True)).to_series().to_numpy()
