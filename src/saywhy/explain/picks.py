"""Ranked lists with their reasons."""

from saywhy.explain.reasons import explain
from saywhy.explain.results import Pick, Picks
from saywhy.ranking.lists import Ranking, rank, rank_similar
from saywhy.ranking.query import Id, Query
from saywhy.ranking.state import ModelState


def recommend(state: ModelState, query: Query) -> Picks:
    ranking = rank(state, query)
    picks = Picks(_picks(state, ranking), state.method, ranking.query.notices)
    if len(picks) < query.n:
        picks.notices.append(f"Only {len(picks)} of the {query.n} items asked for could be found.")
    return picks


def similar(state: ModelState, item: Id, query: Query) -> Picks:
    code = state.code(item)
    if code >= state.fitted_items:
        return Picks([], "similar", ["This item is new; what it resembles is known after the next refit."])
    ranking = rank_similar(state, code, query)
    return Picks(_picks(state, ranking), "similar", ranking.query.notices)


def _picks(state: ModelState, ranking: Ranking) -> list[Pick]:
    ids, names, items = state.catalog.ids, state.catalog.names, ranking.items
    entries = zip(
        items.tolist(), ranking.breakdown.total[items].tolist(), explain(state, ranking), strict=True
    )
    return [Pick(ids[item], names[item], score, reasons) for item, score, reasons in entries]
