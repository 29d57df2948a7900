"""One query's scores in parts: the method's, and those that a visitor's wishes add to any method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim, Explanation
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class Breakdown:
    """Every item's score, in groups of parts that add up to `total`."""

    aspects: Array  # aspects × items
    topics: dict[int, Array]  # Per item, for each topic that the visitor cares about
    method: Array  # The method's other parts × items
    wishes: Array  # The request's wishes × items
    promotion: Array  # What `boost` adds, per item
    total: Array
    names: list[str]  # Of the rows of `method`
    claim: Callable[[int, int], Claim | None]  # What a row of `method` says of a fitted item

    @classmethod
    def of(cls, state: ModelState, explanation: Explanation, query: ResolvedQuery) -> Self:
        parts, praise = explanation.parts, state.fitted.aspect_stats.scores
        skip = len(praise) if explanation.starts_with_aspects else 0
        aspects = parts[:skip] if skip else np.zeros(praise.shape, np.float32)
        scores = parts.sum(axis=0)
        total = state.widen(scores[None])[0]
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
        promotion = np.zeros_like(total)
        if query.controls.boosts is not None:
            promotion = (scores.std() or 1) * query.controls.boosts
            total = total + promotion
        return cls(
            aspects=state.widen(aspects),
            topics=topics,
            names=[*explanation.names] or [f"part {part + 1}" for part in range(len(parts) - skip)],
            method=state.widen(parts[skip:]),
            wishes=wishes,
            promotion=promotion,
            total=total,
            claim=lambda part, item: explanation.describe(skip + part, item),
        )
