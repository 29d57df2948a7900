"""Answering queries: retrieve the candidates, score them, choose the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.index.embeddings import shared_terms
from saywhy.matrices import top
from saywhy.methods.base import Claim, Explanation
from saywhy.progress import log
from saywhy.ranking.breakdown import Breakdown
from saywhy.ranking.diversity import POOL, diversify
from saywhy.ranking.histories import gather
from saywhy.ranking.query import Query
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState
from saywhy.workers import map_in_order

BATCH_CELLS = 1 << 20  # Queries are scored this many scores at a time.
SHARED_TERMS = 4


@dataclass(frozen=True)
class Ranking:
    """One query's chosen items, with all that is needed to explain them."""

    query: ResolvedQuery
    candidates: Array  # Boolean, per item
    breakdown: Breakdown
    items: Array  # Best first


def rank(state: ModelState, query: Query) -> Ranking:
    """The best items for a query."""
    resolved = ResolvedQuery.of(state, query)
    queries, candidates = gather(state, [resolved])
    if not len(queries.history):
        user = resolved.user
        who = "No user was given" if user is None else f"User {user!r} has no reviews here to go by"
        resolved.notices.append(f"{who}, so this list is not personal.")
    breakdown = Breakdown.of(state, state.fitted.scorer.explain(queries), resolved)
    return Ranking(resolved, candidates[0], breakdown, _choose(state, breakdown.total, candidates[0], query))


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
    return Ranking(resolved, others, breakdown, _choose(state, breakdown.total, others, query))


def rank_batch(state: ModelState, queries: Sequence[Query], n: int) -> Iterator[tuple[Array, Array, Array]]:
    """Lists with no reasons, a block at a time: each entry's query, item and score."""
    size, cold_starts = max(BATCH_CELLS // len(state.catalog), 1), 0

    def block(first: int) -> tuple[Array, Array, Array, int]:
        resolved_queries = [ResolvedQuery.of(state, query) for query in queries[first : first + size]]
        batch, candidates = gather(state, resolved_queries)
        scores = state.widen(state.fitted.scorer.score(batch))
        for row, resolved in enumerate(resolved_queries):
            if resolved.care or resolved.request:
                whole = Explanation(scores[row, None, : state.fitted_items], lambda part, item: None)
                scores[row] = Breakdown.of(state, whole, resolved).total
        np.copyto(scores, -np.inf, where=~candidates)
        rows, items = top(scores, n)
        return rows + first, items, scores[rows, items], np.diff(batch.bounds).tolist().count(0)

    for rows, items, scores, unknown in map_in_order(block, range(0, len(queries), size)):
        cold_starts += unknown
        yield rows, items, scores
    if cold_starts:
        log.info(f"Queries with no known user or history, whose lists are not personal: {cold_starts:,}.")


def _choose(state: ModelState, scores: Array, candidates: Array, query: Query) -> Array:
    n = query.n
    _, items = top(np.where(candidates, scores, -np.inf)[None], n * POOL if query.diversity else n)
    if query.diversity:
        items = diversify(items, scores, state.widen(state.fitted.embeddings.vectors.T).T, n, query.diversity)
    return items
