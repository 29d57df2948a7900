"""One query's scores, and their parts for the chosen items."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim, Explanation, Spread
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState
from saywhy.ranking.steering import Steering


@dataclass(slots=True)
class Breakdown:
    """Some items' scores, in groups of parts that add up to `total`."""

    aspects: Array  # aspects × items
    topics: dict[int, Array]  # Per item, for each topic that the visitor cares about
    method: Array  # The method's other parts × items
    wishes: Array  # The request's wishes × items
    promotion: Array  # What `boost` adds, per item
    total: Array
    names: tuple[str, ...]  # Of the rows of `method`
    kinds: tuple[str, ...]  # Of those rows' claims, if the method declares them
    claim: Callable[[int, int], Claim | None]  # What a row of `method` says of a fitted item
    items: Array  # The item of each column


class Scores:
    """The total of each scored item. Only the chosen few are broken down."""

    def __init__(
        self,
        state: ModelState,
        explanation: Explanation,
        query: ResolvedQuery,
        steering: Steering | None = None,
    ) -> None:
        """A query that steers needs its `steering` given, if the explanation is of a shortlist."""
        self._state, self._explanation = state, explanation
        scores, self.items = explanation.total(), explanation.items  # None is the whole catalogue.
        self._fitted, later = len(scores), len(state.catalog) - state.fitted_items
        self._aspects = len(state.fitted.aspect_stats.scores)
        self._skipped = self._aspects if explanation.starts_with_aspects else 0
        self.total = scores
        if later:  # Items that came after the fit score as typical ones.
            self.total = np.append(scores, np.full(later, self._typical(scores), np.float32))
            if self.items is not None:
                self.items = np.append(self.items, state.fitted_items + np.arange(later))
        if query.steers:
            steering = steering or Steering.of(state, query, Spread.of(scores))
            self.total = self.total + steering.total(self.items)
        self._steering = steering

    def _typical(self, rows: Array) -> Array:
        """The mean over all items. A shortlist is far from that, but its method's typical part is 0."""
        return rows.mean(axis=-1, keepdims=True) * (self._explanation.items is None)

    def typical_parts(self, candidates: Array) -> Array:
        """Each row of `Breakdown.method`, for a typical one of the candidates."""
        parts = self._explanation.parts[self._skipped :]
        if self.items is not None:
            return np.zeros(len(parts), np.float32)
        return self._state.widen(parts) @ (candidates / np.float32(np.count_nonzero(candidates) or 1))

    def breakdown(self, columns: Array) -> Breakdown:
        explanation, skip, count = self._explanation, self._skipped, len(columns)
        if len(self.total) == self._fitted:
            parts = explanation.take(columns)
        else:
            parts = explanation.take(np.minimum(columns, self._fitted - 1))
            if (later := columns >= self._fitted).any():
                parts = np.where(later, self._typical(explanation.parts), parts)
        breakdown = Breakdown(
            aspects=parts[:skip] if skip else np.zeros((self._aspects, count), np.float32),
            topics={},
            method=parts[skip:],
            wishes=np.zeros((0, count), np.float32),
            promotion=np.zeros(count, np.float32),
            total=self.total.take(columns),
            names=explanation.names or tuple(f"part {part + 1}" for part in range(len(parts) - skip)),
            kinds=explanation.kinds,
            claim=lambda part, item: explanation.describe(skip + part, item),
            items=columns if self.items is None else self.items[columns],
        )
        if steering := self._steering:
            items = breakdown.items
            for aspect, row in steering.aspects.items():
                breakdown.aspects[aspect] += steering.unit * row[items]
            breakdown.topics = {topic: steering.unit * row[items] for topic, row in steering.topics.items()}
            breakdown.wishes = steering.wish_unit * steering.wishes.take(items, 1)
            if steering.promotion is not None:
                breakdown.promotion = steering.unit * steering.promotion[items]
        return breakdown
