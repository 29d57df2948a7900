"""Answering queries: filter, score, choose, explain."""

from collections.abc import Iterator, Sequence

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Explanation
from saywhy.progress import log
from saywhy.ranking.ask import Ask
from saywhy.ranking.breakdown import Breakdown
from saywhy.ranking.diversity import POOL, diversify
from saywhy.ranking.histories import gather
from saywhy.ranking.holdings import Holdings
from saywhy.ranking.query import Id, Query
from saywhy.ranking.reasons import explain
from saywhy.ranking.results import Pick, Picks
from saywhy.ranking.top import top
from saywhy.workers import map_in_order

BATCH_CELLS = 1 << 20  # Queries are scored this many scores at a time.


def recommend(held: Holdings, query: Query) -> Picks:
    ask = Ask.of(held, query)
    queries, candidates = gather(held, [ask])
    if not len(queries.history):
        who = "No user was given" if ask.user is None else f"User {ask.user!r} has no reviews here to go by"
        ask.notices.append(f"{who}, so this list is not personal.")
    picks = _picks(held, held.knowledge.scorer.explain(queries), ask, candidates[0], query)
    if len(picks) < query.n:
        ask.notices.append(f"Only {len(picks)} of the {query.n} items asked for could be found.")
    return Picks(picks, held.method, ask.notices)


def similar(held: Holdings, item: Id, query: Query) -> Picks:
    code, ask = held.code(item), Ask.of(held, query)
    if code >= held.fitted_items:
        return Picks([], "similar", ["This item is new; what it resembles is known after the next refit."])
    others = ask.allowed & (np.arange(len(ask.allowed)) != code)
    return Picks(
        _picks(held, held.knowledge.likeness.explain(code), ask, others, query), "similar", ask.notices
    )


def rank(held: Holdings, queries: Sequence[Query], n: int) -> Iterator[tuple[Array, Array, Array]]:
    """Lists with no reasons, a block at a time: each entry's query, item and score."""
    size, strangers = max(BATCH_CELLS // len(held.catalog), 1), 0

    def block(first: int) -> tuple[Array, Array, Array, int]:
        asks = [Ask.of(held, query) for query in queries[first : first + size]]
        batch, candidates = gather(held, asks)
        scores = held.widen(held.knowledge.scorer.score(batch))
        for row, ask in enumerate(asks):
            if ask.care or ask.request:
                whole = Explanation(scores[row, None, : held.fitted_items], lambda part, item: None)
                scores[row] = Breakdown.of(held, whole, ask).total
        np.copyto(scores, -np.inf, where=~candidates)
        rows, items = top(scores, n)
        return rows + first, items, scores[rows, items], np.diff(batch.bounds).tolist().count(0)

    for rows, items, scores, unknown in map_in_order(block, range(0, len(queries), size)):
        strangers += unknown
        yield rows, items, scores
    if strangers:
        log.info(f"Queries with no known user or history, whose lists are not personal: {strangers:,}.")


def _picks(held: Holdings, explanation: Explanation, ask: Ask, candidates: Array, query: Query) -> list[Pick]:
    breakdown = Breakdown.of(held, explanation, ask)
    scores, n = breakdown.total, query.n
    _, items = top(np.where(candidates, scores, -np.inf)[None], n * POOL if query.diversity else n)
    if query.diversity:
        items = diversify(items, scores, held.widen(held.knowledge.likeness.vectors.T).T, n, query.diversity)
    ids, names = held.catalog.ids, held.catalog.names
    entries = zip(
        items.tolist(), scores[items].tolist(), explain(held, breakdown, ask, items, candidates), strict=True
    )
    return [Pick(ids[item], names[item], score, reasons) for item, score, reasons in entries]
