"""Answering queries: retrieve the candidates, score them, choose the best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.index.corpus import Records
from saywhy.methods.base import Claim, Explanation
from saywhy.ranking.breakdown import Breakdown, Scores
from saywhy.ranking.controls import depth
from saywhy.ranking.histories import gather
from saywhy.ranking.query import Query
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState
from saywhy.ranking.steering import Steering
from saywhy.sparse_rows import SparseRows


@dataclass(frozen=True)
class Settings:
    shared_fields: float = 0.5  # The cosine that agreeing with a new item in every field is worth
    # A list that draws on more of the best items than this is not taken from a shortlist.
    shortlist_depth: int = 250


SETTINGS = Settings()


@dataclass(slots=True)
class Ranking:
    """One query's chosen items, with all that is needed to explain them."""

    query: ResolvedQuery
    breakdown: Breakdown  # With a column for each of `items`
    items: Array  # Best first
    history: Records
    typical: Callable[[], Array]  # Gives each row of `breakdown.method` for a typical candidate.

    @property
    def personal(self) -> bool:
        return len(self.history) > 0


def rank(state: ModelState, query: Query) -> Ranking:
    """The best items for a query."""
    return rank_resolved(state, query, ResolvedQuery.of(state, query))


def rank_resolved(state: ModelState, query: Query, resolved: ResolvedQuery) -> Ranking:
    queries, candidates = gather(state, [resolved])
    if not len(queries.history):
        user = resolved.user
        who = "No user was given" if user is None else f"User {user!r} has no reviews here to go by"
        resolved.notices.append(f"{who}, so this list is not personal.")
    scorer, steering = state.fitted.scorer, None

    def choose(explanation: Explanation) -> Ranking:
        scores = Scores(state, explanation, resolved, steering)
        return _choose(state, query, resolved, candidates[0], scores, queries.history)

    if scorer.shortlists and resolved.steers:
        steering = Steering.of(state, resolved, scorer.spread(queries))
    if scorer.shortlists and depth(query) <= SETTINGS.shortlist_depth:
        lifts = steering.total()[: state.fitted_items] if steering else None
        ranking = choose(scorer.retrieve(queries, candidates[0, : state.fitted_items], lifts))
        if len(ranking.items) == query.n or not resolved.controls.quotas:  # Quotas may use up a shortlist.
            return ranking
    return choose(scorer.explain(queries))


def rank_similar(state: ModelState, item: int, query: Query) -> Ranking:
    """The items whose embeddings have the highest cosine with an item's. A new item's fields count too."""
    resolved, embeddings = ResolvedQuery.of(state, query), state.fitted.embeddings
    claim = Claim("similar", "reviewers describe it like {items}", (item,))
    if item < state.fitted_items:
        scores = embeddings.vectors @ embeddings.vectors[item]
    else:
        written = [s.records.terms.take(np.flatnonzero(s.records.item == item)) for s in state.segments]
        scores = embeddings.vectors @ embeddings.fold_in(SparseRows.stacked(written).tocsr())
        scores += SETTINGS.shared_fields * _shared_fields(state.catalog.table, item)[: len(scores)]
        resolved.notices.append("This item is new, so it is compared by its fields and its reviews so far.")
    cosines = Explanation(scores[None], lambda part, other: claim)
    others = resolved.allowed & (np.arange(len(resolved.allowed)) != item)
    return _choose(
        state,
        query,
        resolved,
        others,
        Scores(state, cosines, resolved),
        state.fitted.segment.records.rated([], 5),
    )


def _shared_fields(table: pl.DataFrame, item: int) -> Array:
    """Each item's share of the text fields in which it agrees with this one."""
    fields = [name for name, kind in table.drop("item", "name").schema.items() if kind == pl.String]
    same = [(table[name] == table[name][item]).fill_null(False) for name in fields if table[name][item]]
    return sum(map(pl.Series.to_numpy, same), np.zeros(len(table), np.float32)) / max(len(same), 1)


def _choose(
    state: ModelState,
    query: Query,
    resolved: ResolvedQuery,
    candidates: Array,
    scores: Scores,
    history: Records,
) -> Ranking:
    totals = np.where(candidates if scores.items is None else candidates[scores.items], scores.total, -np.inf)
    chosen = scores.breakdown(resolved.controls.choose(state, totals, query, scores.items))
    return Ranking(resolved, chosen, chosen.items, history, lambda: scores.typical_parts(candidates))
