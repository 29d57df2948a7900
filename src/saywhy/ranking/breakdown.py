"""One query's scores in parts: the method's, and those that a visitor's wishes add to any method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim, Explanation
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState


@dataclass(slots=True)
class Breakdown:
    """Items' scores, in groups of parts that add up to `total`."""

    aspects: Array  # aspects × items
    topics: dict[int, Array]  # Per item, for each topic that the visitor cares about
    method: Array  # The method's other parts × items
    wishes: Array  # The request's wishes × items
    promotion: Array  # What `boost` adds, per item
    total: Array
    names: list[str]  # Of the rows of `method`
    claim: Callable[[int, int], Claim | None]  # What a row of `method` says of a fitted item
    items: Array | None  # The item of each column; None is the whole catalogue.

    @classmethod
    def of(cls, state: ModelState, explanation: Explanation, query: ResolvedQuery) -> Self:
        parts, praise = explanation.parts, state.fitted.aspect_stats.scores
        skip = len(praise) if explanation.starts_with_aspects else 0
        scores, items = parts.sum(axis=0), explanation.items
        widen = state.widen
        if items is not None:  # Items that came after the fit join a shortlist as typical ones.
            later = np.arange(state.fitted_items, len(state.catalog))
            widen, items = partial(_padded, len(later)), np.append(items, later)
        aspects = parts[:skip] if skip else np.zeros((len(praise), len(scores)), np.float32)
        total = widen(scores[None])[0]
        if query.care:
            # A priority moves an item about as far as the method's scores differ.
            cared = np.zeros_like(aspects)
            for aspect, strength in query.care.items():
                cared[aspect] = (scores.std() or 1) * strength * praise[aspect]
            aspects, total = aspects + cared, total + state.widen(cared).sum(axis=0)
        topics = {
            topic: state.widen((scores.std() or 1) * strength * state.fitted.topic_stats.row(topic)[None])[0]
            for topic, strength in query.care_topics.items()
        }
        total = sum(topics.values(), total)
        wishes = np.zeros((0, len(total)), np.float32)
        if query.request and query.request.answers:
            wishes = query.request.parts(scores)
            total = total + wishes.sum(axis=0)
        promotion = np.zeros(len(total), np.float32)
        if query.controls.boosts is not None:
            promotion = (scores.std() or 1) * query.controls.boosts
            total = total + promotion
        return cls(
            aspects=widen(aspects),
            topics=topics,
            names=[*explanation.names] or [f"part {part + 1}" for part in range(len(parts) - skip)],
            method=widen(parts[skip:]),
            wishes=wishes,
            promotion=promotion,
            total=total,
            claim=lambda part, item: explanation.describe(skip + part, item),
            items=items,
        )

    def take(self, columns: Array) -> "Breakdown":
        """Only these columns, in this order."""
        return Breakdown(
            aspects=self.aspects.take(columns, 1),
            topics={topic: row[columns] for topic, row in self.topics.items()},
            method=self.method.take(columns, 1),
            wishes=self.wishes.take(columns, 1),
            promotion=self.promotion[columns],
            total=self.total[columns],
            names=self.names,
            claim=self.claim,
            items=columns if self.items is None else self.items[columns],
        )


def _padded(count: int, rows: Array) -> Array:
    return np.pad(rows, ((0, 0), (0, count))) if count else rows
