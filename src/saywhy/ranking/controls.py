"""How a merchandiser steers a list: by distance, quotas, promotions and pages."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.ranking.diversity import POOL, diversify
from saywhy.ranking.query import Query
from saywhy.ranking.quotas import Quota, top_within_quotas
from saywhy.ranking.state import ModelState


def depth(query: Query) -> int:
    """How many of the best items a query's page is drawn from."""
    return (query.offset + query.n) * (POOL if query.diversity else 1)


@dataclass(slots=True)
class Controls:
    """A query's controls, checked against the model. Arrays have an entry per item."""

    allowed: Array  # By `where` and `within`. It may be shared, so it is never changed in place.
    notices: list[str]
    quotas: list[Quota]
    distances: Array | None = None  # Kilometres from `near`
    boosts: Array | None = None  # The summed strengths of the boosts that an item meets

    @classmethod
    def of(cls, state: ModelState, query: Query) -> Self:
        filters = state.filters
        allowed, notices = filters.allowed(query.where)
        controls = cls(allowed, [*notices], [])
        if query.at_most is not None:
            controls.quotas = [Quota(filters.values_of(field), most) for field, most in query.quotas]
        if query.near is not None:
            controls.distances = state.inventory.coordinates.distances(query.near)
            if query.within is None:
                controls.notices.append("near gives each item's distance; add within to leave out far ones.")
            else:
                controls.allowed = allowed & (controls.distances <= query.within)
        if query.boost is not None and (boosts := query.boosts):
            controls.boosts = np.zeros(len(allowed), np.float32)
            for condition, strength in boosts:
                meets, notices = filters.allowed(condition)
                controls.boosts += meets * np.float32(strength)
                controls.notices += notices
        return controls

    def choose(self, state: ModelState, scores: Array, query: Query, scored: Array | None = None) -> Array:
        """The page that a query asks for, of one list that is the same for every `n` and `offset`.

        It gives positions in `scores`, which are those of the items `scored`, or else of all. An item whose
        score is -inf is no candidate.
        """
        quotas = (
            self.quotas if scored is None else [Quota(values[scored], most) for values, most in self.quotas]
        )
        items = top_within_quotas(scores, depth(query), quotas)
        if query.diversity:
            vectors = state.fitted.embeddings.of_items(items if scored is None else scored[items])
            items = items[diversify(scores[items], vectors, query.offset + query.n, query.diversity)]
        return items[query.offset :]

    def distance(self, item: int) -> float | None:
        """In kilometres, if a place was given and the item has coordinates."""
        if self.distances is None or np.isnan(self.distances[item]):
            return None
        return self.distances.item(item)
