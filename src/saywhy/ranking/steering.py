"""What a visitor's priorities and wishes, and a merchandiser's boosts, add to any method's scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Spread
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState


@dataclass(slots=True)
class Steering:
    """Rows with an entry for every item, and the unit that each counts in."""

    aspects: dict[int, Array]
    topics: dict[int, Array]
    promotion: Array | None
    unit: float  # Of those: a priority moves an item about as far as the method's scores differ.
    wishes: Array  # wishes × items
    wish_unit: float

    @classmethod
    def of(cls, state: ModelState, query: ResolvedQuery, spread: Spread) -> Self:
        fitted, request = state.fitted, query.request

        def cared(praise: Array, strength: float) -> Array:
            return state.widen(strength * praise[None])[0]

        return cls(
            {n: cared(fitted.aspect_stats.scores[n], care) for n, care in query.care.items()},
            {n: cared(fitted.topic_stats.row(n), care) for n, care in query.care_topics.items()},
            query.controls.boosts,
            spread.deviation,
            request.scores if request else np.zeros((0, len(state.catalog)), np.float32),
            request.weight(spread) if request else 0,
        )

    def total(self, items: Array | None = None) -> Array:
        """What it adds to these items, or to all."""
        columns = slice(None) if items is None else items
        total = np.full(len(self.wishes), self.wish_unit, np.float32).dot(self.wishes[:, columns])
        for row in (*self.aspects.values(), *self.topics.values(), self.promotion):
            if row is not None:
                total += self.unit * row[columns]
        return total
