"""How each item's aspects and topics compare with other items'."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, unpack_bits
from saywhy.index.corpus import Corpus
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE, OpinionIndex
from saywhy.mining.evidence import CLEAR

DAMPING = 10  # An item starts with this many typical opinions, so that a few of its own move it little.


@dataclass(frozen=True)
class AspectStats(Stored):
    scores: Array  # aspects × items: see `praise_scores`
    counts: Array  # (1 + contexts) × aspects: the opinions in all contexts, and in each

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        evidence, found, items = corpus.evidence, corpus.evidence.opinions, corpus.n_items
        aspects, contexts = len(evidence.aspects), len(evidence.contexts)

        def count(block: tuple[slice, slice]) -> tuple[tuple[Array, Array], ...]:
            rows = block[1]
            rows = rows.start + np.flatnonzero(
                (np.abs(found.score[rows]) >= CLEAR) & (found.aspect[rows] >= 0)
            )
            aspect, item = found.aspect[rows].astype(np.int64), corpus.records.item[evidence.review_of(rows)]
            keys = (aspect * items + item) * 2 + (found.score[rows] < 0), aspect << 32 | found.contexts[rows]
            return tuple(np.unique(key, return_counts=True) for key in keys)

        sides, counts = np.zeros(aspects * items * 2), np.zeros((1 + contexts, aspects))
        for (side, said), (cells, sizes) in evidence.each_block(count):
            sides[side] += said
            members = np.column_stack([np.ones(len(cells)), unpack_bits(cells.astype(np.uint32), contexts)])
            np.add.at(counts.T, cells >> 32, members * sizes[:, None])
        subject = np.arange(aspects).repeat(items)
        return cls(praise_scores(subject, sides.reshape(-1, 2), aspects).reshape(aspects, items), counts)


@dataclass(frozen=True)
class TopicStats(Stored):
    rates: Array  # (1 + contexts) × topics × (PRAISE, COMPLAINT): the share of reviews that say so
    scores: csr_array  # topics × items: see `praise_scores`
    aspect: Array  # The aspect of most of each topic's opinions, or -1

    @classmethod
    def of(cls, corpus: Corpus, index: OpinionIndex) -> Self:
        evidence, found = corpus.evidence, corpus.evidence.opinions
        topics, aspects = len(evidence.topics), len(evidence.aspects)
        rates = np.zeros((1 + len(evidence.contexts), topics, 2), np.float32)
        for context in range(ANY, len(evidence.contexts)):
            _, topic, counts = index.cells_in(context)
            reviews = (
                len(corpus.records)
                if context == ANY
                else np.count_nonzero(corpus.records.contexts & 1 << context)
            )
            for side in PRAISE, COMPLAINT:
                rates[context + 1, :, side] = np.bincount(topic + 1, counts[:, side], topics + 1)[1:] / max(
                    reviews, 1
                )
        item, topic, counts = index.cells_in(ANY)
        item, topic, counts = item[topic >= 0], topic[topic >= 0], counts[topic >= 0, :2]
        scores = csr_array((praise_scores(topic, counts, topics), (topic, item)), (topics, corpus.n_items))
        pairs = np.zeros((topics + 1, aspects + 1))
        np.add.at(pairs, (found.topic[: 1 << 20], found.aspect[: 1 << 20]), 1)
        best = pairs[:-1].argmax(1)
        return cls(rates, scores, np.where(best < aspects, best, -1).astype(np.int8))

    @cached_property
    def usual(self) -> list[float]:
        """The share of all reviews that judge each topic."""
        return self.rates[0].sum(1).tolist()

    @cached_property
    def said(self) -> Array:
        """How many topics a review judges: in all contexts, and in each."""
        return self.rates.sum((1, 2)) + 1e-9

    def row(self, topic: int) -> Array:
        """Every item's score for one topic."""
        row, cells = np.zeros(self.scores.shape[1], np.float32), slice(*self.scores.indptr[topic : topic + 2])
        row[self.scores.indices[cells]] = self.scores.data[cells]
        return row


def praise_scores(subject: Array, counts: Array, subjects: int) -> Array:
    """Each item's share of praise for an aspect or a topic, in standard deviations above the typical."""

    def sums(values: Array) -> Array:
        return np.bincount(subject, values, subjects)[subject]

    praise, total = counts[:, PRAISE], counts.sum(axis=1)
    excess = (praise - (sums(praise) + 1) / (sums(total) + 2) * total) / (total + DAMPING)
    spread = np.sqrt(sums(excess**2) / np.maximum(sums(total > 0), 1))
    return (excess / np.maximum(spread, 0.01)).astype(np.float32)
