"""What a visitor's priorities and wishes, and a merchandiser's boosts, add to any method's scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState


@dataclass(slots=True)
class Steering:
    """Each row has an entry for every item."""

    aspects: dict[int, Array]
    topics: dict[int, Array]
    wishes: Array | None  # wishes × items
    promotion: Array | None
    total: Array

    @classmethod
    def of(cls, state: ModelState, query: ResolvedQuery, scores: Array) -> Self:
        """A priority moves an item about as far as the method's `scores` differ."""
        fitted, spread, boosts = state.fitted, scores.std() or 1, query.controls.boosts

        def cared(praise: Array, strength: float) -> Array:
            return state.widen(spread * strength * praise[None])[0]

        aspects = {n: cared(fitted.aspect_stats.scores[n], care) for n, care in query.care.items()}
        topics = {n: cared(fitted.topic_stats.row(n), care) for n, care in query.care_topics.items()}
        wishes = query.request.parts(scores) if query.request and query.request.answers else None
        promotion = None if boosts is None else spread * boosts
        total = np.zeros(len(state.catalog), np.float32)
        for row in (*aspects.values(), *topics.values(), *(() if wishes is None else wishes), promotion):
            if row is not None:
                total += row
        return cls(aspects, topics, wishes, promotion, total)
