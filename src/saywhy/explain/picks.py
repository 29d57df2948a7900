"""Ranked lists with their reasons."""

from saywhy.explain.reasons import explain
from saywhy.explain.results import Pick, Picks, Reason
from saywhy.ranking.lists import Ranking, rank, rank_similar
from saywhy.ranking.query import Id, Query
from saywhy.ranking.state import ModelState


def recommend(state: ModelState, query: Query) -> Picks:
    ranking = rank(state, query)
    picks = Picks(picks_of(state, ranking), state.method, ranking.query.notices, query.offset)
    if len(picks) < query.n:
        picks.notices.append(f"Only {len(picks)} of the {query.n} items asked for could be found.")
    return picks


def similar(state: ModelState, item: Id, query: Query) -> Picks:
    code = state.code(item)
    if code >= state.fitted_items:
        return Picks([], "similar", ["This item is new; what it resembles is known after the next refit."])
    ranking = rank_similar(state, code, query)
    return Picks(picks_of(state, ranking), "similar", ranking.query.notices, query.offset)


def picks_of(state: ModelState, ranking: Ranking) -> list[Pick]:
    catalog, ratings = state.catalog, state.ratings
    return [
        Pick(
            item=catalog.ids[item],
            name=catalog.names[item],
            score=ranking.breakdown.total.item(item),
            reasons=reasons,
            summary=_summary(reasons),
            attributes=catalog.attributes(item),
            rating=ratings.rating(item),
            reviews=ratings.reviews.item(item),
            distance=ranking.query.controls.distance(item),
        )
        for item, reasons in zip(ranking.items.tolist(), explain(state, ranking), strict=True)
    ]


def _summary(reasons: list[Reason]) -> str:
    """The first reason of each kind, as one sentence."""
    told: dict[str, str] = {}
    for reason in [reason for reason in reasons if reason.kind != "other"] or reasons:
        told.setdefault(reason.kind, "but " * (reason.kind == "drawback" and bool(told)) + reason.text)
    sentence = "; ".join(told.values())
    return f"{sentence[0].upper()}{sentence[1:]}."
