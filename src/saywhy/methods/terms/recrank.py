"""RecRank: an item's weight in a walk from the visitor, less its weight in anyone's (Section 3.3)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import largest, tally
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.terms.authority import references
from saywhy.methods.terms.claims import ClaimSource
from saywhy.methods.terms.graph import FixedPoint, transitions
from saywhy.methods.terms.profiles import Profiles, TermSet
from saywhy.methods.terms.reranking import Reranker
from saywhy.methods.terms.settings import SETTINGS

RATING_VALUES = 5


def graph_terms(n_items: int) -> int:
    """The most terms that the graph can take."""
    return min(SETTINGS.graph_terms, max(SETTINGS.graph_cells // n_items, 1))


def _rating_value(profiles: Profiles) -> Array:
    return np.floor(profiles.records.stars + 0.5).clip(1, RATING_VALUES).astype(np.int32) - 1


def _blocks(profiles: Profiles, terms: TermSet) -> tuple[csr_array, csr_array, csr_array]:
    """These owners' rows of M: their reviews by item and by rating value, and their uses of each term."""
    by_rating = tally(profiles.owner, _rating_value(profiles), (profiles.count, RATING_VALUES))
    return profiles.items(), by_rating, terms.counts(profiles)


@dataclass(frozen=True)
class RecRankScorer(Scorer, Reranker):
    """RecRank's scores. A visitor is a new user node, whose edges come from the history."""

    fixed_point: FixedPoint
    baseline: Array  # 2 × 1 × items: the weights when p is uniform
    claims: ClaimSource

    @classmethod
    def of(cls, corpus: Corpus, terms: TermSet, damping: float) -> Self:
        by_user = Profiles.of_users(corpus)
        user_item, user_rating, user_term = _blocks(by_user, terms)
        _, item_rating, item_term = _blocks(Profiles.of_items(corpus), terms)
        rating_term = terms.counts(
            Profiles(corpus.records, _rating_value(by_user), RATING_VALUES, corpus.n_items)
        )
        no_ratings, no_terms = (csr_array((n, n), dtype=np.float32) for n in rating_term.shape)
        items = transitions(references(corpus), item_rating, item_term, user_item.T)
        ratings = transitions(item_rating.T, no_ratings, rating_term, user_rating.T)
        words = transitions(item_term.T, rating_term.T, no_terms, user_term.T)
        hubs, users = vstack([ratings, words], format="csr"), transitions(user_item, user_rating, user_term)
        fixed_point = FixedPoint.of(items, hubs, users, damping)

        # A node with no edges, such as an item with no reviews, is no part of the graph.
        present = np.append(np.diff(items.indptr), np.diff(hubs.indptr)) > 0
        uniform = (present + damping * users.sum(axis=0, dtype=float)) / max(
            present.sum() + corpus.n_users, 1
        )
        baseline = fixed_point.weights(csr_array(uniform[None].astype(np.float32)))
        return cls(fixed_point, baseline, ClaimSource.of(corpus, terms))

    def _history(self, queries: Queries) -> Profiles:
        return Profiles.of_queries(queries, self.baseline.shape[-1])

    def _parts(self, history: Profiles) -> Array:
        """2 × queries × items: w_p − w, and 0 for an empty history."""
        items, ratings, terms = _blocks(history, self.claims.terms)
        frequent = largest(terms, (np.diff(terms.indptr) + 1) // 2).sign()
        chosen = hstack(
            [history.above_mean(), csr_array(ratings.shape, dtype=np.float32), frequent], format="csr"
        )
        preferences = chosen + self.fixed_point.damping * transitions(items, ratings, terms)
        ones = np.diff(chosen.indptr).astype(np.float32)[:, None] + 1  # The visitor's own node is one.
        return (self.fixed_point.weights(preferences) / ones - self.baseline) * (ones > 1)

    def score(self, queries: Queries) -> Array:
        return self._parts(self._history(queries)).sum(axis=0)

    def explain(self, query: Queries) -> Explanation:
        history = self._history(query)
        parts, claim = self._parts(history)[:, 0], self._claim_maker(history)
        return Explanation(parts, lambda part, item: claim(part, item) if parts[part, item] > 0 else None)

    def factors(self, queries: Queries) -> Array:
        """w_p − w, squashed to between 0 and 1 on the scale of the mean item's weight."""
        scores, unit = self.score(queries), self.baseline.sum(axis=0).mean()
        return (1 + scores / (np.abs(scores) + unit)) / 2

    def describer(self, query: Queries) -> Callable[[int], Claim | None]:
        claim = self._claim_maker(self._history(query))
        return lambda item: claim(1, item)

    def _claim_maker(self, history: Profiles) -> Callable[[int, int], Claim | None]:
        claims, written = self.claims, self.claims.terms.counts(history)
        ratings, liked = history.ratings(), history.liked().indices
        seen = ratings.indices[np.argsort(-ratings.data, kind="stable")]

        def claim(through_hubs: int, item: int) -> Claim | None:
            if not through_hubs:
                near = Claim("history", "a few reviews away from {items}", tuple(seen[:2].tolist()))
                return claims.liked_with(item, liked) or near
            if terms := claims.shared_terms(item, written.indices, written.data):
                return Claim("terms", "its reviewers write of {terms}, as you do", terms=terms)
            alike = Claim("history", "rated and described like what you reviewed")
            return claims.described_like(item, seen) or alike

        return claim
