"""Ranked lists with their reasons."""

from saywhy.explain.reasons import explain
from saywhy.explain.results import Pick, Picks
from saywhy.explain.wording import Wording
from saywhy.ranking.lists import Ranking, rank, rank_similar
from saywhy.ranking.query import Id, Query
from saywhy.ranking.state import ModelState


def recommend(state: ModelState, query: Query) -> Picks:
    ranking = rank(state, query)
    picks = Picks(
        picks_of(state, ranking), state.method, ranking.query.notices, query.offset, ranking.query.reading
    )
    if len(picks) < query.n:
        picks.notices.append(f"Only {len(picks)} of the {query.n} items asked for could be found.")
    return picks


def similar(state: ModelState, item: Id, query: Query) -> Picks:
    ranking = rank_similar(state, state.code(item), query)
    return Picks(picks_of(state, ranking), "similar", ranking.query.notices, query.offset)


def picks_of(state: ModelState, ranking: Ranking) -> list[Pick]:
    catalog, ratings, request = state.catalog, state.ratings, ranking.query.request
    wording = Wording.of(state, ranking.query.language)
    wishes = tuple(wish.text for wish in ranking.query.reading.wishes)
    items, distance = ranking.items.tolist(), ranking.query.controls.distance
    entries = zip(items, ranking.breakdown.total.tolist(), explain(state, ranking, wording), strict=True)
    return [
        Pick(
            catalog.ids[item],
            catalog.names[item],
            score,
            reasons,
            wording.summary(reasons, wishes),
            request.unmet(item) if request else [],
            catalog.attributes(item),
            ratings.rating(item),
            ratings.reviews.item(item),
            distance(item),
            parts,
        )
        for item, score, (reasons, parts) in entries
    ]
