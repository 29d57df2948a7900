"""What reviewers say of each item, by topic and context: how many, and in which sentences."""

from bisect import bisect_left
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
from saywhy.index.quote_scores import PASSABLE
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
    """A row per clear opinion, by item, topic and side."""

    bounds: Array  # The rows of side s of cell c, in context ANY, start at bounds[2c + s].
    review: Array
    aspect: Array
    contexts: Array
    counted: Array  # uint8: 0 if it is too unsure to count, 1 if it counts, and 2 if its review is recent too

    def votes(self, edges: Array, reviews: Array) -> list[Array]:
        """The cell, side, review, `counted` and contexts of these reviews' counted opinions.

        They are looked for in the runs of cells whose starts and ends alternate in `edges`.
        """
        rows, _ = gather(self.bounds[2 * edges], np.arange(0, len(edges), 2))
        rows = rows[np.isin(self.review[rows], reviews)]
        rows = rows[self.counted[rows] > 0]
        cell, side = np.divmod(self.bounds.searchsorted(rows.astype(self.bounds.dtype), "right") - 1, 2)
        return [cell, side, self.review[rows], self.counted[rows], self.contexts[rows]]


@dataclass(frozen=True)
class QuotablePostings(Postings):
    """Those whose quote is at least PASSABLE, the best first."""

    start: Array  # The sentence's first byte in the review
    offsets: Array  # uint8, from there: the sentence's end, and the start and end of the target and the cue
    quality: Array  # uint8: its quote score

    def passage(self, row: int) -> Passage:
        """With the target and its cue marked in the order of the text, as one if they touch."""
        start = self.start.item(row)
        end, target, target_end, cue, cue_end = self.offsets[row].tolist()
        first, second = sorted([(start + target, start + target_end), (start + cue, start + cue_end)])
        marks = (first, second) if first[1] + 1 < second[0] else ((first[0], max(first[1], second[1])),)
        return Passage(self.review.item(row), start, start + end, marks)


@dataclass(frozen=True)
class OpinionIndex(Stored):
    """A row per cell (context, item, topic) that has opinions. Those of context ANY come first."""

    keys: Array  # Sorted
    counts: Array  # cells × (PRAISE, COMPLAINT, RECENT_COMPLAINT), in reviewers
    postings: QuotablePostings
    unquotable: Postings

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
        quotable, others = ([Column() for _ in fields(kind)] for kind in (QuotablePostings, Postings))
        index_run = partial(_indexed, len(evidence.contexts), np.min_scalar_type(sizes.max()))
        for parts in shuffle(split, evidence.blocks(), index_run):
            for column, values in zip([*keys, *counts, *quotable, *others], parts, strict=True):
                column.add(values)
        postings = QuotablePostings(*_finished(quotable))
        return cls(
            _joined(keys),
            _joined(counts).reshape(-1, 3),
            replace(postings, offsets=postings.offsets.reshape(-1, 5)),
            Postings(*_finished(others)),
        )

    def cells_of(self, items: Array, contexts: Array) -> tuple[Array, Array, Array]:
        """The cells of each item in each context: their rows, the number of that pair, and their topics."""
        edges = self._edges(items[:, None], contexts[:, None])
        rows, bounds = gather(edges, np.arange(0, len(edges), 2))
        return rows, owners(bounds), (self.keys.take(rows) & (1 << _TOPIC_BITS) - 1) - 1

    def cells_in(self, context: int) -> tuple[Array, Array, Array]:
        """The item, topic and counts of every cell of a context."""
        rows = slice(*self.keys.searchsorted(cell_keys(np.array([context, context + 1]), 0, -1)))
        item, topic = np.divmod(self.keys[rows] - cell_keys(context, 0, -1), 1 << _TOPIC_BITS)
        return item, topic - 1, self.counts[rows]

    def postings_of(self, item: int, topic: int, side: int) -> range:
        keys, bounds, key = self.keys.data, self.postings.bounds.data, (item << _TOPIC_BITS) + topic + 1
        if (cell := bisect_left(keys, key)) == len(keys) or keys[cell] != key:
            return range(0)
        return range(bounds[2 * cell + side], bounds[2 * cell + side + 1])

    def all_postings_of(self, item: int, postings: Postings) -> tuple[Array, Array]:
        """An item's rows in one of the two tables, and the side of each."""
        first, last = self._edges(np.array([item]))
        bounds = postings.bounds[2 * first : 2 * last + 1]
        return np.arange(bounds[0], bounds[-1]), owners(bounds) % 2

    def _edges(self, items: Array, contexts: Array | int = ANY) -> Array:
        """For each item, where its cells start and end."""
        return self.keys.searchsorted(cell_keys(contexts, items[..., None] + np.arange(2), -1)).ravel()

    def counts_of(self, reviews: Array, items: Array) -> tuple[Array, Array]:
        """The cells in which these reviews, of these items, are counted, and what they add to each."""
        edges = self._edges(np.unique(items))
        found = [postings.votes(edges, reviews) for postings in (self.postings, self.unquotable)]
        cell, side, review, counted, contexts = np.hstack(found)
        # Column 0 stands for the context ANY.
        own, context = np.insert(unpack_bits(contexts, 32), 0, True, axis=1).nonzero()
        cell = self.keys.searchsorted(self.keys[cell[own]] + cell_keys(context - 1, 0, -1))
        votes = np.column_stack([cell, side[own], review[own], counted[own]])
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
    kinds = np.int64, np.int32, np.int8, contexts, np.uint8, start, (np.uint8, 5), np.uint8
    return np.dtype([*zip(["key", *_columns(QuotablePostings)], kinds, strict=True)])


def _columns(kind: type[Postings]) -> list[str]:
    return [field.name for field in fields(kind)[1:]]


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


def _indexed(contexts: int, count_type: np.dtype, rows: Array) -> list[Array]:
    """For a run of items: each context's keys, then its counts, and the columns of both kinds of postings."""
    order = stable_order(rows["key"])
    key, review, counted, sets, quality = (
        rows[name].take(order) for name in ("key", "review", "counted", "contexts", "quality")
    )
    keys, counts = [], []
    for context in range(ANY, contexts):
        within = slice(None) if context == ANY else np.flatnonzero(sets >> context & 1 == 1)
        cells, count = _count_reviewers(key[within], review[within], counted[within])
        keys.append(cells + cell_keys(context, 0, -1))
        counts.append(count.astype(count_type))
    sides, is_quotable = (2 * keys[0][:, None] + [0, 1]).ravel(), quality >= PASSABLE
    best = np.flatnonzero(is_quotable)
    best = best[stable_order((key[best] - key[:1]) << 8 | 255 - quality[best])]
    tables = []
    for kind, own in (QuotablePostings, best), (Postings, np.flatnonzero(~is_quotable)):
        taken = rows.take(order.take(own))
        tables.append(np.diff(key.take(own).searchsorted(sides), append=len(own)))
        tables += [np.ascontiguousarray(taken[name]) for name in _columns(kind)]
    return [*keys, *counts, *tables]


def _finished(columns: list[Column]) -> list[Array]:
    """The fields of a table of postings, from the number in each side of each cell and the other columns."""
    lengths, *others = map(Column.finish, columns)
    return [bounds_of(lengths).astype(index_type(len(others[0]))), *others]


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
    return cell[opens], np.bincount(votes, minlength=3 * np.count_nonzero(opens))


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
