"""Answering queries: retrieve the candidates, score them, choose the best."""

from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.index.corpus import Records
from saywhy.methods.base import Claim, Explanation
from saywhy.ranking.breakdown import Breakdown
from saywhy.ranking.histories import gather
from saywhy.ranking.query import Query
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class Ranking:
    """One query's chosen items, with all that is needed to explain them."""

    query: ResolvedQuery
    candidates: Array  # Boolean, per item
    breakdown: Breakdown
    items: Array  # Best first
    history: Records

    @property
    def personal(self) -> bool:
        return len(self.history) > 0


def rank(state: ModelState, query: Query) -> Ranking:
    """The best items for a query."""
    resolved = ResolvedQuery.of(state, query)
    queries, candidates = gather(state, [resolved])
    if not len(queries.history):
        user = resolved.user
        who = "No user was given" if user is None else f"User {user!r} has no reviews here to go by"
        resolved.notices.append(f"{who}, so this list is not personal.")
    breakdown = Breakdown.of(state, state.fitted.scorer.explain(queries), resolved)
    return _choose(state, query, resolved, candidates[0], breakdown, queries.history)


def rank_similar(state: ModelState, item: int, query: Query) -> Ranking:
    """The items whose embeddings have the highest cosine with a fitted item's."""
    resolved, embeddings = ResolvedQuery.of(state, query), state.fitted.embeddings
    claim = Claim("similar", "reviewers describe it like {items}", (item,))
    cosines = Explanation((embeddings.vectors @ embeddings.vectors[item])[None], lambda part, other: claim)
    breakdown = Breakdown.of(state, cosines, resolved)
    others = resolved.allowed & (np.arange(len(resolved.allowed)) != item)
    return _choose(state, query, resolved, others, breakdown, state.fitted.segment.records.rated([], 5))


def _choose(
    state: ModelState,
    query: Query,
    resolved: ResolvedQuery,
    candidates: Array,
    breakdown: Breakdown,
    history: Records,
) -> Ranking:
    items = resolved.controls.choose(state, np.where(candidates, breakdown.total, -np.inf), query)
    return Ranking(resolved, candidates, breakdown, items, history)
