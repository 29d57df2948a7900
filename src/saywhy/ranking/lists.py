"""Answering queries: retrieve the candidates, score them, choose the best."""

from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.index.embeddings import shared_terms
from saywhy.methods.base import Claim, Explanation
from saywhy.ranking.breakdown import Breakdown
from saywhy.ranking.histories import gather
from saywhy.ranking.query import Query
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState

SHARED_TERMS = 4


@dataclass(frozen=True)
class Ranking:
    """One query's chosen items, with all that is needed to explain them."""

    query: ResolvedQuery
    candidates: Array  # Boolean, per item
    breakdown: Breakdown
    items: Array  # Best first
    personal: bool  # Whether there was a history to go by


def rank(state: ModelState, query: Query) -> Ranking:
    """The best items for a query."""
    resolved = ResolvedQuery.of(state, query)
    queries, candidates = gather(state, [resolved])
    personal = len(queries.history) > 0
    if not personal:
        user = resolved.user
        who = "No user was given" if user is None else f"User {user!r} has no reviews here to go by"
        resolved.notices.append(f"{who}, so this list is not personal.")
    breakdown = Breakdown.of(state, state.fitted.scorer.explain(queries), resolved)
    return _choose(state, query, resolved, candidates[0], breakdown, personal)


def rank_similar(state: ModelState, item: int, query: Query) -> Ranking:
    """The items whose embeddings have the highest cosine with a fitted item's."""
    resolved, embeddings = ResolvedQuery.of(state, query), state.fitted.embeddings
    shared = shared_terms(embeddings.terms, item, SHARED_TERMS)

    def describe(part: int, other: int) -> Claim | None:
        best = shared(other)
        return Claim("terms", "reviewers describe both as {terms}", terms=best) if best else None

    cosines = Explanation((embeddings.vectors @ embeddings.vectors[item])[None], describe)
    breakdown = Breakdown.of(state, cosines, resolved)
    others = resolved.allowed & (np.arange(len(resolved.allowed)) != item)
    return _choose(state, query, resolved, others, breakdown, personal=False)


def _choose(
    state: ModelState,
    query: Query,
    resolved: ResolvedQuery,
    candidates: Array,
    breakdown: Breakdown,
    personal: bool,
) -> Ranking:
    items = resolved.controls.choose(state, np.where(candidates, breakdown.total, -np.inf), query)
    return Ranking(resolved, candidates, breakdown, items, personal)
