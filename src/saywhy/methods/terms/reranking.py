"""A first list, re-ranked by a factor for each item (Section 3.2), and filled up with popular items."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.index.corpus import Queries
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.popular import PopularScorer

_TIE_BREAK = 1e-6


class Reranker(Stored, ABC):
    @abstractmethod
    def factors(self, queries: Queries) -> Array:
        """The re-ranking factors, from 0 to 1, in a shape that broadcasts to queries × items."""

    @abstractmethod
    def describer(self, query: Queries) -> Callable[[int], Claim | None]:
        """A function that gives the claim for an item with a high factor."""


@dataclass(frozen=True)
class Reranked(Scorer):
    first: Scorer  # Its scores are never negative.
    reranker: Reranker

    def score(self, queries: Queries) -> Array:
        return self.first.score(queries) * self.reranker.factors(queries)

    def explain(self, query: Queries) -> Explanation:
        first, factors = self.first.explain(query), self.reranker.factors(query).ravel()
        describe_factor = self.reranker.describer(query)
        # What a factor adds above the usual one needs both it and the first score, so they share it equally.
        lift = (factors - np.median(factors)).clip(0) / 2
        parts = np.vstack([first.parts * (factors - lift), first.parts.sum(axis=0) * lift])

        def describe(part: int, item: int) -> Claim | None:
            if part < len(first.parts):
                return first.describe(part, item)
            return describe_factor(item) if parts[part, item] > 0 else None

        return Explanation(parts, describe)


@dataclass(frozen=True)
class PopularityFallback(Scorer):
    """Orders by popularity the items that a method scores 0, and so all items in a cold start."""

    method: Scorer
    popular: PopularScorer

    def _fallback(self, scores: Array) -> Array:
        highest = np.abs(scores).max(axis=1, keepdims=True)
        weight = np.where(highest > 0, _TIE_BREAK * highest, 1)
        return weight * (self.popular.likes / max(self.popular.likes.max(), 1)) * (scores == 0)

    def score(self, queries: Queries) -> Array:
        scores = self.method.score(queries)
        return scores + self._fallback(scores)

    def explain(self, query: Queries) -> Explanation:
        own, popular = self.method.explain(query), self.popular.explain(query)
        fallback = self._fallback(own.parts.sum(axis=0, keepdims=True))

        def describe(part: int, item: int) -> Claim | None:
            if part < len(own.parts):
                return own.describe(part, item)
            return popular.describe(0, item) if fallback[0, item] else None

        return Explanation(np.vstack([own.parts, fallback]), describe)
